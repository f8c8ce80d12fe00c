/* Kernels for AVX2 and PCLMULQDQ. */
#include "aimer/kernels.h"

#ifdef CPU_HAS_AVX2_CODE
#include <immintrin.h>

#define TARGET CPU_AVX2
typedef uint64_t Plane __attribute__((vector_size(32), may_alias));
typedef uint64_t Pairs __attribute__((vector_size(16), may_alias));

#define multiply_first(a, b) ((Pairs)_mm_clmulepi64_si128((__m128i)(a), (__m128i)(b), 0))
#define multiply_second(a, b) ((Pairs)_mm_clmulepi64_si128((__m128i)(a), (__m128i)(b), 1))
#define firsts(a, b) ((Pairs)_mm_unpacklo_epi64((__m128i)(a), (__m128i)(b)))
#define seconds(a, b) ((Pairs)_mm_unpackhi_epi64((__m128i)(a), (__m128i)(b)))

typedef Pairs Word;
#define multiply_words multiply_first

#include "aimer/kernel_map.h"
#include "aimer/kernel_multiply.h"
#include "aimer/kernel_terms.h"

const AimerKernels aimer_kernels_avx2 = {.multiply = multiply, .map = map, .add_terms = add_terms};
#endif
