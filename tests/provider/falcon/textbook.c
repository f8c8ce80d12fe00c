/* Algorithms 8 to 11 as the specification prints them, with all n values of each polynomial and no stored tree. From
 * the same trials they must give the very signature that the fast code gives. */
#include "suite.h"

#include "falcon/hash.h"
#include "falcon/sign.h"

#include <complex.h>

/* Value k belongs to root(k, n). */
typedef double complex Values[FALCON_MAX_DEGREE];

typedef struct {
    const FalconParameters *parameters;
    FalconSampler sampler;
} Textbook;

static double complex root(size_t k, size_t n)
{
    return cexp(I * M_PI * (double)(2 * k + 1) / (double)n);
}

static void evaluate(Values values, const int16_t *polynomial, size_t n)
{
    for (size_t k = 0; k < n; k++) {
        double complex x = root(k, n);
        values[k] = 0;
        for (size_t i = n; i-- > 0;)
            values[k] = values[k] * x + polynomial[i];
    }
}

static void sample_polynomial(Textbook *book, Values z, const Values t, const Values diagonal, size_t n);

/* The Gram matrix is (g00, g01; g01*, g11). */
static void sample_pair(Textbook *book, Values z[2], Values t[2], const Values g00, const Values g01, const Values g11,
                        size_t n)
{
    Values l10, d11 = {0}, moved = {0};
    for (size_t k = 0; k < n; k++) {
        l10[k] = conj(g01[k]) / g00[k];
        d11[k] = g11[k] - l10[k] * conj(l10[k]) * g00[k];
    }
    sample_polynomial(book, z[1], t[1], d11, n);
    for (size_t k = 0; k < n; k++)
        moved[k] = t[0][k] + (t[1][k] - z[1][k]) * l10[k];
    sample_polynomial(book, z[0], moved, g00, n);
}

static void split(Values parts[2], const Values whole, size_t n)
{
    for (size_t k = 0; k < n / 2; k++) {
        parts[0][k] = (whole[k] + whole[k + n / 2]) / 2;
        parts[1][k] = (whole[k] - whole[k + n / 2]) / (2 * root(k, n));
    }
}

static void sample_polynomial(Textbook *book, Values z, const Values t, const Values diagonal, size_t n)
{
    /* The two coefficients are independent, and are drawn in the order of the official trace. */
    if (n <= 2) {
        FalconLeaf leaf =
            falcon_leaf(creal(diagonal[0]) / pow(book->parameters->sigma, 2), book->parameters->sigma_min);
        double first = round(creal(t[0]) - falcon_sample(&book->sampler, creal(t[0]), &leaf));
        z[0] = first + I * round(cimag(t[0]) - falcon_sample(&book->sampler, cimag(t[0]), &leaf));
        z[1] = conj(z[0]);
        return;
    }
    Values targets[2], gram[2], drawn[2];
    split(targets, t, n);
    split(gram, diagonal, n);
    sample_pair(book, drawn, targets, gram[0], gram[1], gram[0], n / 2);
    for (size_t k = 0; k < n / 2; k++) {
        z[k] = drawn[0][k] + root(k, n) * drawn[1][k];
        z[k + n / 2] = drawn[0][k] - root(k, n) * drawn[1][k];
    }
}

static void check_signature(const Set *set, uint64_t seed)
{
    static FalconExpanded expanded;
    size_t n = set->parameters->degree;
    TestRandom source = random_from_number(seed);
    g_autoptr(Keys) keys = keys_generate(set->plain, &source);
    FalconTrapdoor trapdoor = trapdoor_of(set, keys->secret_bytes);
    g_assert_true(falcon_expand(set->parameters, &expanded, &trapdoor));
    FalconSampler sampler = {.stream.key = {seed}};
    FalconSignature signature = {0};
    falcon_sign(set->parameters, &expanded, &sampler, NULL, 0, set->plain->output_bytes, &signature);

    int16_t point[FALCON_MAX_DEGREE];
    falcon_hash_to_point(point, n, signature.nonce, NULL, 0);
    Values c, f, g, big_f, s2, g00 = {0}, g01 = {0}, g11 = {0}, t[2], z[2];
    evaluate(c, point, n);
    evaluate(f, trapdoor.f, n);
    evaluate(g, trapdoor.g, n);
    evaluate(big_f, trapdoor.big_f, n);
    evaluate(s2, signature.s2, n);
    for (size_t k = 0; k < n; k++) {
        double complex big_g = (FALCON_Q + g[k] * big_f[k]) / f[k];
        g00[k] = g[k] * conj(g[k]) + f[k] * conj(f[k]);
        g01[k] = g[k] * conj(big_g) + f[k] * conj(big_f[k]);
        g11[k] = big_g * conj(big_g) + big_f[k] * conj(big_f[k]);
        t[0][k] = -c[k] * big_f[k] / FALCON_Q;
        t[1][k] = c[k] * f[k] / FALCON_Q;
    }
    Textbook book = {set->parameters, {.stream.key = {seed}}};
    sample_pair(&book, z, t, g00, g01, g11, n);
    for (size_t k = 0; k < n; k++)
        g_assert_cmpfloat(cabs(s2[k] + (t[0][k] - z[0][k]) * f[k] + (t[1][k] - z[1][k]) * big_f[k]), <, 0.01);
}

/* Neighbouring leaves are so alike that mixing them up changes only some signatures. */
static void test_same_signature(const Set *set)
{
    for (uint64_t seed = 0; seed < 20; seed++)
        check_signature(set, seed);
}

void add_textbook_tests(void)
{
    suite_add("same-as-textbook", test_same_signature);
}
