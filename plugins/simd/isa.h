/* Choosing at run time among the builds of a kernel. */
#ifndef SL_SIMD_ISA_H
#define SL_SIMD_ISA_H

#include <splatloom/plugin.h>

typedef enum sl_isa {
    SL_ISA_AUTO,
    SL_ISA_AVX512,
    SL_ISA_AVX2,
    SL_ISA_NEON,
    SL_ISA_PORTABLE
} sl_isa;

static const char *const sl_isa_names[] = {"auto", "avx512", "avx2", "neon", "portable", NULL};

#define SL_ISA_PARAM                                                                               \
    {                                                                                              \
        "isa", SL_PARAM_CHOICE, "auto", .choices = sl_isa_names,                                   \
                                        .help = "The instruction set; auto takes the widest."      \
    }

/* SL_KERNEL_DECLARE names the builds of a kernel, and SL_KERNEL_FOR is the one for an sl_isa. */
#ifdef __x86_64__
#define SL_KERNEL_DECLARE(type, name) extern const type name##_avx512, name##_avx2, name##_portable
#define SL_KERNEL_FOR(name, isa)                                                                   \
    ((isa) == SL_ISA_AVX512 ? &name##_avx512                                                       \
     : (isa) == SL_ISA_AVX2 ? &name##_avx2                                                         \
                            : &name##_portable)
#elif defined(__aarch64__)
#define SL_KERNEL_DECLARE(type, name) extern const type name##_neon, name##_portable
#define SL_KERNEL_FOR(name, isa) ((isa) == SL_ISA_NEON ? &name##_neon : &name##_portable)
#else
#define SL_KERNEL_DECLARE(type, name) extern const type name##_portable
#define SL_KERNEL_FOR(name, isa) (&name##_portable)
#endif

static inline bool sl_isa_supported(sl_isa isa) {
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                      __builtin_cpu_supports("fma");
    if (isa == SL_ISA_AVX512) {
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    }
    if (isa == SL_ISA_AVX2) {
        return avx2;
    }
#elif defined(__aarch64__)
    if (isa == SL_ISA_NEON) {
        return true;
    }
#endif
    return isa == SL_ISA_PORTABLE;
}

/* Resolves the value of SL_ISA_PARAM. */
static inline bool sl_isa_choose(const sl_value *value, sl_isa *isa, sl_error *error) {
    *isa = (sl_isa)value->integer;
    while (value->integer == SL_ISA_AUTO && !sl_isa_supported(*isa)) {
        (*isa)++;
    }
    return sl_isa_supported(*isa) ||
           SL_REFUSE(error, "this processor has no %s; set isa to \"auto\"", sl_isa_names[*isa]);
}

#endif
