#include "formats/spz.h"

#include "formats/unpack.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>
#include <zstd.h>

#define MAX_UNPACKED_BYTES (16ULL << 30)

enum {
    HEADER_BYTES = 16,
    V4_HEADER_BYTES = 32,
    MAX_EXTENSION_BYTES = 1 << 20,
    /* No stream of either kind can unpack to more than this many times its size. */
    GZIP_RATIO = 1032,
    ZSTD_RATIO = 32768
};

static bool is_gzip(sl_bytes file) { return sl_bytes_start_with(file, "\x1f\x8b"); }

/* libdeflate is the faster, but only zlib can stop part of the way. */
static bool peek_header(sl_bytes file, uint8_t header[HEADER_BYTES], sl_error *error) {
    z_stream stream = {.next_in = file.data,
                       .avail_in = (uInt)MIN(file.size, UINT_MAX),
                       .avail_out = HEADER_BYTES};
    stream.next_out = header;
    int status = inflateInit2(&stream, 16 + MAX_WBITS);
    if (status == Z_OK) {
        status = inflate(&stream, Z_SYNC_FLUSH);
        (void)inflateEnd(&stream);
    }
    return status == Z_MEM_ERROR ? SL_NO_MEMORY(error)
                                 : stream.avail_out == 0 || SL_FAIL(error, "is cut off or damaged");
}

static bool check_claim(const sl_spz *spz, sl_error *error) {
    const uint64_t size = spz->file.size;
    const uint64_t most = is_gzip(spz->file)  ? size * GZIP_RATIO
                          : spz->version == 4 ? size * ZSTD_RATIO
                                              : size - HEADER_BYTES;
    if (spz->unpacked_bytes > most) {
        return SL_FAIL(error, "is cut off: it cannot hold the %u splats that its header promises",
                       spz->count);
    }
    return spz->unpacked_bytes <= MAX_UNPACKED_BYTES ||
           SL_FAIL(error, "unpacks to more than the limit of 16 GiB");
}

bool sl_spz_open(sl_spz *spz, sl_bytes file, sl_error *error) {
    uint8_t header[HEADER_BYTES];
    if (is_gzip(file)) {
        if (!peek_header(file, header, error)) {
            return false;
        }
    } else if (file.size >= HEADER_BYTES) {
        memcpy(header, file.data, HEADER_BYTES);
    } else {
        return SL_FAIL(error, "is cut off in its header");
    }
    if (memcmp(header, "NGSP", 4) != 0) {
        return SL_FAIL(error, "%s",
                       is_gzip(file) ? "is compressed with gzip, but is no SPZ; unpack it first"
                                     : "is not an SPZ");
    }
    const uint32_t version = sl_u32_at(header + 4);
    if (version < 1 || version > (is_gzip(file) ? 3 : 4)) {
        return SL_FAIL(error, "is SPZ version %u%s, and only versions 1 to 4 can be read", version,
                       version == 4 ? " inside gzip" : "");
    }
    if (header[12] > 4 || header[13] > 24) {
        return SL_FAIL(error, "is damaged: it claims SH degree %u and %u fractional bits",
                       header[12], header[13]);
    }
    *spz = (sl_spz){.file = file,
                    .version = version,
                    .count = sl_u32_at(header + 8),
                    .sh_degree = header[12],
                    .antialiased = header[14] & 1,
                    .has_extensions = header[14] & 2,
                    .unit = ldexpf(1, -header[13]),
                    .widths = {version == 1 ? 6 : 9, 1, 3, 3, version < 3 ? 3 : 4,
                               3 * sl_sh_coefficients(header[12])}};
    for (uint32_t i = 0; i < SL_SPZ_STREAMS; i++) {
        spz->unpacked_bytes += (uint64_t)spz->count * spz->widths[i];
    }
    return check_claim(spz, error);
}

static uint64_t stream_bytes(const sl_spz *spz, uint32_t stream) {
    return (uint64_t)spz->count * spz->widths[stream];
}

static void place_streams(sl_spz *spz, const uint8_t *start) {
    for (uint32_t i = 0; i < SL_SPZ_STREAMS; i++) {
        spz->streams[i] = start;
        start += stream_bytes(spz, i);
    }
}

static bool load_gzip(sl_spz *spz, const sl_host *host, sl_error *error) {
    const size_t needed = HEADER_BYTES + spz->unpacked_bytes;
    const size_t room = needed + (spz->has_extensions ? MAX_EXTENSION_BYTES : 0);
    spz->memory = sl_allocate(host, room, error);
    struct libdeflate_decompressor *inflater = spz->memory ? libdeflate_alloc_decompressor() : NULL;
    if (!inflater) {
        return SL_NO_MEMORY(error);
    }
    size_t size = 0;
    const enum libdeflate_result result = libdeflate_gzip_decompress(
        inflater, spz->file.data, spz->file.size, spz->memory, room, &size);
    libdeflate_free_decompressor(inflater);
    place_streams(spz, spz->memory + HEADER_BYTES);
    return (result == LIBDEFLATE_SUCCESS && size >= needed) ||
           SL_FAIL(error, "is cut off or damaged");
}

typedef struct zstd_job {
    const sl_spz *spz;
    sl_bytes packed[SL_SPZ_STREAMS];
    size_t results[SL_SPZ_STREAMS];
} zstd_job;

/* The last stream is the largest, so it starts first. */
static void zstd_task(void *context, uint32_t task) {
    zstd_job *job = context;
    const uint32_t i = SL_SPZ_STREAMS - 1 - task;
    if (stream_bytes(job->spz, i) > 0) {
        job->results[i] = ZSTD_decompress((void *)job->spz->streams[i], stream_bytes(job->spz, i),
                                          job->packed[i].data, job->packed[i].size);
    }
}

/* The table has the packed and the unpacked size of each stream that is not empty. */
static bool find_streams(zstd_job *job, sl_error *error) {
    const sl_spz *spz = job->spz;
    sl_bytes rest = spz->file;
    const uint8_t *header = spz->file.data;
    sl_bytes table = {0};
    if (rest.size >= V4_HEADER_BYTES && sl_bytes_take(&rest, sl_u32_at(header + 16))) {
        table.size = (size_t)header[15] * 16;
        table.data = sl_bytes_take(&rest, table.size);
    }
    if (!table.data) {
        return SL_FAIL(error, "is cut off in its header");
    }
    for (uint32_t i = 0; i < SL_SPZ_STREAMS; i++) {
        if (stream_bytes(spz, i) == 0) {
            continue;
        }
        const uint8_t *entry = sl_bytes_take(&table, 16);
        if (!entry || sl_u64_at(entry + 8) != stream_bytes(spz, i)) {
            return SL_FAIL(error, "is damaged: its streams do not fit its %u splats", spz->count);
        }
        job->packed[i] = (sl_bytes){sl_bytes_take(&rest, sl_u64_at(entry)), sl_u64_at(entry)};
        if (!job->packed[i].data || stream_bytes(spz, i) > job->packed[i].size * ZSTD_RATIO) {
            return SL_FAIL(error, "is cut off in stream %u", i);
        }
    }
    return true;
}

static bool load_zstd(sl_spz *spz, const sl_host *host, sl_error *error) {
    zstd_job job = {spz};
    spz->memory = find_streams(&job, error) ? sl_allocate(host, spz->unpacked_bytes, error) : NULL;
    if (!spz->memory) {
        return false;
    }
    place_streams(spz, spz->memory);
    host->parallel_for(host, SL_SPZ_STREAMS, zstd_task, &job);
    for (uint32_t i = 0; i < SL_SPZ_STREAMS; i++) {
        if (job.results[i] != stream_bytes(spz, i)) {
            return SL_FAIL(error, "cannot unpack stream %u: %s", i,
                           ZSTD_isError(job.results[i]) ? ZSTD_getErrorName(job.results[i])
                                                        : "it is cut off");
        }
    }
    return true;
}

bool sl_spz_load(sl_spz *spz, const sl_host *host, sl_error *error) {
    if (is_gzip(spz->file)) {
        return load_gzip(spz, host, error);
    }
    if (spz->version == 4) {
        return load_zstd(spz, host, error);
    }
    place_streams(spz, spz->file.data + HEADER_BYTES);
    return true;
}

void sl_spz_unload(sl_spz *spz, const sl_host *host) {
    host->deallocate(host, spz->memory);
    spz->memory = NULL;
}

static const uint8_t *entry_of(const sl_spz *spz, uint32_t stream, uint64_t index) {
    return spz->streams[stream] + index * spz->widths[stream];
}

static float decode_coordinate(const sl_spz *spz, const uint8_t *centre, uint32_t axis) {
    if (spz->version == 1) {
        return sl_f16_at(centre + 2 * axis);
    }
    const uint8_t *bytes = centre + 3 * axis;
    return (float)(sl_u16_at(bytes) + (int8_t)bytes[2] * 65536) * spz->unit;
}

/* Before version 3, w is the part left out. From then on the largest is, and each of the others
 * has a sign bit and nine bits of size. */
static void decode_rotation(const sl_spz *spz, const uint8_t *bytes, float wxyz[4]) {
    const bool smallest_three = spz->version >= 3;
    const uint32_t bits = smallest_three ? sl_u32_at(bytes) : 0;
    float parts[3];
    for (uint32_t k = 0; k < 3; k++) {
        const uint32_t field = bits >> (20 - 10 * k);
        const int32_t steps = (int32_t)(field & 511) * (1 - (int32_t)(field >> 8 & 2));
        parts[k] =
            smallest_three ? (float)steps * (0.70710678F / 511) : (float)bytes[k] / 127.5F - 1;
    }
    float xyzw[4];
    sl_quaternion_complete(parts, smallest_three ? bits >> 30 : 3, xyzw);
    sl_wxyz_from_xyzw(xyzw, wxyz);
}

void sl_spz_decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    const sl_spz *spz = context;
    const uint32_t sh_count = MIN(spz->widths[SL_SPZ_SH], 45);
    for (uint64_t index = first; index < first + count; index++) {
        sl_splat *splat = &splats[index - first];
        const uint8_t *centre = entry_of(spz, SL_SPZ_CENTRES, index);
        const uint8_t *scale = entry_of(spz, SL_SPZ_SCALES, index);
        const uint8_t *colour = entry_of(spz, SL_SPZ_COLOURS, index);
        for (uint32_t k = 0; k < 3; k++) {
            splat->centre[k] = decode_coordinate(spz, centre, k);
            splat->log_scale[k] = (float)scale[k] / 16 - 10;
            splat->colour[k] = 0.5F + ((float)colour[k] - 127.5F) * (SL_SH_C0 / (255 * 0.15F));
        }
        splat->opacity = (float)*entry_of(spz, SL_SPZ_OPACITIES, index) / 255;
        decode_rotation(spz, entry_of(spz, SL_SPZ_ROTATIONS, index), splat->rotation);
        const uint8_t *restrict sh = entry_of(spz, SL_SPZ_SH, index);
        memset(splat->sh, 0, sizeof splat->sh);
        for (uint32_t i = 0; i < sh_count; i++) {
            splat->sh[i] = (float)(sh[i] - 128) / 128;
        }
    }
}

bool sl_read_spz(sl_bytes file, sl_sink *sink, sl_error *error) {
    sl_spz spz;
    if (!sl_spz_open(&spz, file, error)) {
        return false;
    }
    /* Niantic's apps wrote the early versions, with +y up as specified. Later ones mostly come from
     * converters that keep the trainer's axes. */
    const sl_scene_info header = {.format = "spz",
                                  .up = {0, spz.version < 3, 0},
                                  .splats = spz.count,
                                  .sh_degree = spz.sh_degree,
                                  .antialiased = spz.antialiased};
    sink->host->progress(sink->host, "unpacking", 0);
    const bool ok = sl_spz_load(&spz, sink->host, error) && sl_sink_begin(sink, &header, error) &&
                    sl_sink_fill(sink, 0, sl_spz_decode, &spz, spz.count, error);
    sl_spz_unload(&spz, sink->host);
    return ok;
}
