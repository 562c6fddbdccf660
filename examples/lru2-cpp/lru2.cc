// LRU-2 in C++: it evicts the tile whose last visit but one is longest ago, so a tile that the
// camera passed once goes before one that it keeps coming back to.
#include <splatloom/eviction.h>

#include <algorithm>
#include <memory_resource>
#include <span>
#include <tuple>
#include <vector>

namespace {

// Memory from the host counts in the results' scratch_bytes.
class HostMemory final : public std::pmr::memory_resource {
  public:
    explicit HostMemory(const sl_host *source) : host(source) {}
    const sl_host *get_host() const { return host; }

  private:
    const sl_host *host;

    void *do_allocate(size_t bytes, size_t /*alignment*/) override {
        void *memory = host->allocate(host, bytes);
        return memory ? memory : throw std::bad_alloc();
    }
    void do_deallocate(void *memory, size_t /*bytes*/, size_t /*alignment*/) override {
        host->deallocate(host, memory);
    }
    bool do_is_equal(const memory_resource &other) const noexcept override {
        return this == &other;
    }
};

// The frames in which they ended, or 0.
struct Visits {
    uint64_t before_last, last;
};

struct Policy {
    HostMemory memory;
    std::pmr::vector<Visits> visits{&memory}; // by tile
};

void *create(const sl_host *host, const sl_value * /*values*/, sl_error *error) noexcept {
    void *place = sl_allocate(host, sizeof(Policy), error);
    return place ? new (place) Policy{HostMemory(host)} : nullptr;
}

void destroy(void *self) noexcept {
    const sl_host *host = static_cast<Policy *>(self)->memory.get_host();
    std::destroy_at(static_cast<Policy *>(self));
    host->deallocate(host, self);
}

// No exception may reach the core, which is C.
bool begin(void *self, const sl_eviction_scene *scene, sl_error *error) noexcept try {
    static_cast<Policy *>(self)->visits.resize(scene->tile_count);
    return true;
} catch (const std::bad_alloc &) {
    return SL_NO_MEMORY(error);
}

void observe(void *self, const sl_event *events, uint32_t count) noexcept {
    for (const sl_event &event : std::span(events, count)) {
        if (event.type == SL_EVENT_LEFT) {
            Visits &visits = static_cast<Policy *>(self)->visits[event.tile];
            visits = {visits.last, event.frame};
        }
    }
}

// It ranks them all: the core stops when it has enough.
uint32_t choose(void *self, const sl_eviction_request *request, uint32_t *victims) noexcept {
    const auto &visits = static_cast<const Policy *>(self)->visits;
    const auto rank = [&](uint32_t tile) {
        return std::tuple(visits[tile].before_last, visits[tile].last, tile);
    };
    const uint32_t count = request->candidate_count;
    std::transform(request->candidates, request->candidates + count, victims,
                   [](const sl_candidate &candidate) { return candidate.tile; });
    std::sort(victims, victims + count, [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });
    return count;
}

constexpr sl_eviction vtable = {.begin = begin, .observe = observe, .choose = choose};

} // namespace

// C++ wants the fields in their order, so SL_PLUGIN is written out.
const sl_plugin sl_plugin_descriptor = {
    .abi_version = SL_ABI_VERSION,
    .struct_size = sizeof(sl_plugin),
    .kind = SL_EVICTION,
    .name = "lru2-cpp",
    .summary = "Evicts the tile whose last visit but one is longest ago.",
    .create = create,
    .destroy = destroy,
    .vtable = &vtable,
    .vtable_size = sizeof vtable,
};
