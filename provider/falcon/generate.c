#include "falcon/generate.h"

#include "falcon/expand.h"
#include "falcon/ring.h"
#include "falcon/solve.h"

/* Entry i is 2^63 P(|z| > i) for the discrete Gaussian of equation 2.12, cut off at the largest coefficient that a key
 * can store. That equals drawing from the whole Gaussian and rejecting the keys that cannot be stored. */
static const int64_t tails_512[] = {
    0x7366bb52120e500c, 0x5af5903f82e02f7e, 0x44a66907d9b4102e, 0x317d782f3ea6718d, 0x2201b4c5899c2c58,
    0x163bb0832b455db4, 0x0dcf32ee81884314, 0x0823606d698dfe6c, 0x048baec53980d4d2, 0x02677c28e89f5f47,
    0x0134053bbfbdb006, 0x0091c2279c5c60ed, 0x00412ed739e575b2, 0x001b88b7a02e75fb, 0x000afb4036c01cb6,
    0x0004223e034ad6d7, 0x000177dceda629ea, 0x00007dece8f917fd, 0x000027c940ac52b2, 0x00000bda1e3c8638,
    0x000003540737bf09, 0x000000e18253690b, 0x000000383f33c4ef, 0x0000000d3812ac78, 0x00000002ed4cbe8d,
    0x000000009c4a97d4, 0x000000001eb47c9a, 0x0000000005ade187, 0x0000000000fc9e94, 0x000000000028ae2a,
    0x0000000000057efd,
};
static const int64_t tails_1024[] = {
    0x6e2ec81773820a97, 0x4ca7134aa4259558, 0x30b8133302e0039e, 0x1c1d825501a85282, 0x0ea8f13ac78d1ac8,
    0x06e14dd2893813e5, 0x02e5bd8df46329cb, 0x0117a132251f9dc7, 0x005e3049f3f30d57, 0x001c4d748cc718b6,
    0x000793accab8379f, 0x0001cdf3ca173c8a, 0x000061905a293fbb, 0x000012026d40da36, 0x000002a1bb6e455c,
};

typedef struct {
    FalconSolver solver;
    FalconExpanded expanded;
} Workspace;

CPU_INLINE void draw_from(const int64_t *tails, size_t steps, ChaCha *stream, int16_t *polynomial, size_t degree)
{
    FALCON_ALIGNED uint32_t words[2 * FALCON_MAX_DEGREE];
    chacha_fill(stream, words, 2 * degree);
    for (size_t i = 0; i < degree; i++) {
        int64_t uniform = (int64_t)((uint64_t)(words[i] & INT32_MAX) << 32 | words[degree + i]);
        uint64_t magnitude = 0;
#pragma GCC unroll 31
        for (size_t step = 0; step < steps; step++)
            magnitude += (uint64_t)(uniform - tails[step]) >> 63;
        int32_t sign = (int32_t)words[i] >> 31;
        polynomial[i] = (int16_t)(((int32_t)magnitude ^ sign) - sign);
    }
}

CPU_INLINE void draw_small(const FalconParameters *parameters, ChaCha *stream, int16_t *polynomial)
{
    if (parameters->degree == 512)
        draw_from(tails_512, sizeof tails_512 / sizeof *tails_512, stream, polynomial, 512);
    else
        draw_from(tails_1024, sizeof tails_1024 / sizeof *tails_1024, stream, polynomial, 1024);
}
CPU_KERNEL_WIDE(falcon_draw_small, draw_small,
                (const FalconParameters *parameters, ChaCha *stream, int16_t *polynomial),
                (parameters, stream, polynomial))

/* The first half of equation 3.28. Also, a resultant has the parity of the sum of coefficients, and two even ones would
 * fail only after much work. */
static bool is_short_and_odd(const FalconTrapdoor *trapdoor, size_t degree)
{
    int norm = 0, sum_f = 0, sum_g = 0;
    for (size_t i = 0; i < degree; i++) {
        norm += trapdoor->f[i] * trapdoor->f[i] + trapdoor->g[i] * trapdoor->g[i];
        sum_f += trapdoor->f[i];
        sum_g += trapdoor->g[i];
    }
    return (norm <= (int)FALCON_MAX_SQUARED_LENGTH) & (sum_f | sum_g);
}

/* The second half of equation 3.28, by equation 3.8. */
static bool has_short_complement(const FalconTrapdoor *trapdoor, size_t degree)
{
    FALCON_ALIGNED double f[FALCON_MAX_DEGREE], g[FALCON_MAX_DEGREE];
    falcon_fft_of_integers(f, trapdoor->f, degree);
    falcon_fft_of_integers(g, trapdoor->g, degree);
    size_t count = degree / 2;
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += 1 / (complex_norm(complex_load(f, count, k)) + complex_norm(complex_load(g, count, k)));
    return sum * FALCON_Q * FALCON_Q <= FALCON_MAX_SQUARED_LENGTH * (double)count;
}

void falcon_draw_candidate(const FalconParameters *parameters, ChaCha *stream, FalconTrapdoor *trapdoor)
{
    FALCON_ALIGNED int16_t h[FALCON_MAX_DEGREE];
    do {
        falcon_draw_small(parameters, stream, trapdoor->f);
        falcon_draw_small(parameters, stream, trapdoor->g);
    } while (!secret_reveal(is_short_and_odd(trapdoor, parameters->degree)) ||
             !secret_reveal(has_short_complement(trapdoor, parameters->degree)) ||
             !secret_reveal(falcon_ring_divide(h, trapdoor->g, trapdoor->f, parameters->log_degree)));
}

bool falcon_generate(const FalconParameters *parameters, ChaCha *stream, FalconTrapdoor *trapdoor, int16_t *h)
{
    Workspace *work = secret_allocate(sizeof *work);
    if (!work)
        return false;
    /* The solver works with approximations. Expanding its result proves the equation, and that the key will open. */
    do {
        falcon_draw_candidate(parameters, stream, trapdoor);
    } while (falcon_solve(&work->solver, trapdoor, parameters->log_degree) != FALCON_SOLVED ||
             !falcon_expand(parameters, &work->expanded, trapdoor));
    memcpy(h, work->expanded.h, parameters->degree * sizeof *h);
    secret_free(work, sizeof *work);
    return true;
}
