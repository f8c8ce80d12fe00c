/* Chooses between portable and AVX2 code at run time. Both give the same bytes. PQTOLL_CPU=portable in the environment
 * forces the portable code. */
#pragma once

#include <stdbool.h>

/* Set when the library is loaded. Only a single-threaded test may change it, and only between false and that value. */
extern bool cpu_use_avx2 __attribute__((visibility("hidden")));

/* For what a kernel calls: only inlined code is compiled for the kernel's processor. */
#define CPU_INLINE static inline __attribute__((always_inline))

/* Before a loop whose iterations touch no memory in common. */
#ifdef __clang__
#define CPU_INDEPENDENT
#else
#define CPU_INDEPENDENT _Pragma("GCC ivdep")
#endif

#ifdef __x86_64__
#define CPU_HAS_AVX2_CODE 1
#define CPU_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define CPU_CHOOSE(portable, avx2) (cpu_use_avx2 ? (avx2) : (portable))
#else
#define CPU_AVX2
#define CPU_CHOOSE(portable, avx2) (portable)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
/* Defines the function `name`, which runs the CPU_INLINE function `body` as compiled for the processor at hand. */
#define CPU_KERNEL(name, body, parameters, arguments)                                                                  \
    static __attribute__((noinline)) void name##_portable parameters                                                   \
    {                                                                                                                  \
        body arguments;                                                                                                \
    }                                                                                                                  \
    static __attribute__((unused)) CPU_AVX2 void name##_avx2 parameters                                                \
    {                                                                                                                  \
        body arguments;                                                                                                \
    }                                                                                                                  \
    void name parameters                                                                                               \
    {                                                                                                                  \
        CPU_CHOOSE(name##_portable, name##_avx2) arguments;                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)
