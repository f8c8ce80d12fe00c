/* A signature that verifies may still give the key away. These tests look at how samples, keys and signatures are
 * distributed. Seeds are fixed, so they cannot fail by chance. */
#include "suite.h"

#include "falcon/generate.h"
#include "falcon/hash.h"
#include "falcon/ring.h"
#include "falcon/sampler.h"
#include "schemes/properties.h"

/* Within five standard deviations, by the cube root, which is close to normal (Wilson and Hilferty). */
static void assert_chi_square(double statistic, size_t freedom)
{
    double variance = 2 / (9 * (double)freedom);
    double deviations = (cbrt(statistic / (double)freedom) - 1 + variance) / sqrt(variance);
    g_assert_cmpfloat(fabs(deviations), <, 5);
}

/* Pearson's test of counts of the integers from `lowest` on against a discrete Gaussian. */
static void assert_gaussian(const unsigned *counts, size_t size, int lowest, double centre, double sigma)
{
    double total = 0, statistic = 0, rare_seen = 0, rare_expected = 0;
    size_t freedom = 0;
    for (size_t i = 0; i < size; i++)
        total += counts[i];
    for (size_t i = 0; i < size; i++) {
        double expected = total * exp(-0.5 * pow((lowest + (int)i - centre) / sigma, 2)) / (sigma * sqrt(2 * M_PI));
        if (expected < 20) {
            rare_seen += counts[i];
            rare_expected += expected;
        } else {
            statistic += pow(counts[i] - expected, 2) / expected;
            freedom++;
        }
    }
    g_assert_cmpfloat(fabs(rare_seen - rare_expected), <, 5 * sqrt(rare_expected) + 3);
    assert_chi_square(statistic, freedom - 1);
}

/* The number of trials shows in the time taken, so it must not depend on centre or deviation. */
static void test_sampler(const Set *set)
{
    enum { SAMPLES = 200000, REACH = 20 };
    static const double centres[] = {0, 1, -0.25, 0.5, 0.999};
    const double sigma_min = set->parameters->sigma_min, sigmas[] = {sigma_min, 1.5, 1.75};
    const double rate = sigma_min * sqrt(2 * M_PI) / (FALCON_SIGMA_MAX * sqrt(2 * M_PI) + 1);
    for (unsigned i = 0; i < G_N_ELEMENTS(centres) * G_N_ELEMENTS(sigmas); i++) {
        double centre = centres[i / G_N_ELEMENTS(sigmas)], sigma = sigmas[i % G_N_ELEMENTS(sigmas)];
        FalconLeaf leaf = falcon_leaf(1 / (sigma * sigma), sigma_min);
        FalconSampler sampler = {.stream.key = {i, set->parameters->log_degree}};
        unsigned counts[2 * REACH + 1] = {0};
        for (int sample = 0; sample < SAMPLES; sample++)
            counts[REACH + lround(centre - falcon_sample(&sampler, centre, &leaf))]++;
        assert_gaussian(counts, G_N_ELEMENTS(counts), -REACH, centre, sigma);
        size_t trials = sampler.stream.counter * 16 / (sizeof(FalconTrialWords) / 4) * FALCON_TRIALS - sampler.left;
        g_assert_cmpfloat_with_epsilon(trials, SAMPLES / rate, 5 * sqrt(SAMPLES * (1 - rate)) / rate);
    }
}

static void test_small_polynomials(const Set *set)
{
    enum { REACH = 31 };
    size_t degree = set->parameters->degree;
    ChaCha stream = {.key = {1}};
    unsigned counts[2 * REACH + 1] = {0};
    for (int trial = 0; trial < 2000; trial++) {
        int16_t polynomial[FALCON_MAX_DEGREE];
        falcon_draw_small(set->parameters, &stream, polynomial);
        for (size_t i = 0; i < degree; i++)
            counts[REACH + polynomial[i]]++;
    }
    assert_gaussian(counts, G_N_ELEMENTS(counts), -REACH, 0, 1.17 * sqrt(FALCON_Q / (2.0 * (double)degree)));
}

/* Sums over signatures of 2n orthonormal coordinates, in units of sigma. */
typedef struct {
    double sums[2][FALCON_MAX_DEGREE], squares[2][FALCON_MAX_DEGREE];
} Moments;

static void moments_add(Moments *moments, double coordinates[2][FALCON_MAX_DEGREE], size_t degree, double unit)
{
    for (size_t half = 0; half < 2; half++) {
        for (size_t i = 0; i < degree; i++) {
            double value = coordinates[half][i] / unit;
            moments->sums[half][i] += value;
            moments->squares[half][i] += value * value;
        }
    }
}

/* Each coordinate has mean 0 and variance 1, and so have all together. */
static void moments_check(const Moments *moments, size_t degree, unsigned signatures)
{
    for (size_t half = 0; half < 2; half++) {
        double means = 0, variances = 0, total = 0;
        for (size_t i = 0; i < degree; i++) {
            means += pow(moments->sums[half][i], 2) / signatures;
            variances += pow(moments->squares[half][i] - signatures, 2) / (2 * signatures);
            total += moments->squares[half][i];
        }
        assert_chi_square(means, degree);
        assert_chi_square(variances, degree);
        assert_chi_square(total, degree * signatures);
    }
}

/* Turns (s1, s2) at each root into its parts along (g, -f) and across it. */
static void turn_to_key(double s[2][FALCON_MAX_DEGREE], const double *f, const double *g, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        Complex at_f = complex_load(f, count, k), at_g = complex_load(g, count, k);
        Complex s1 = complex_load(s[0], count, k), s2 = complex_load(s[1], count, k);
        double scale = 1 / sqrt(complex_norm(at_f) + complex_norm(at_g));
        Complex along = complex_subtract(complex_multiply_adjoint(s1, at_g), complex_multiply_adjoint(s2, at_f));
        Complex across = complex_add(complex_multiply(s1, at_f), complex_multiply(s2, at_g));
        complex_store(s[0], count, k, complex_scale(along, scale));
        complex_store(s[1], count, k, complex_scale(across, scale));
    }
}

/* (s1, s2) must be a spherical Gaussian. A wrong tree shows in the two bases that follow the key, not in the plain one.
 */
static void test_signatures(const Set *set)
{
    enum { REACH = 2047 };
    const FalconParameters *parameters = set->parameters;
    size_t degree = parameters->degree, count = degree / 2;
    unsigned signatures = scheme_slow_tests() ? 40000 : 4000, counts[2 * REACH + 1] = {0};
    TestRandom source = random_from_number(1);
    g_autoptr(Keys) keys = keys_generate(set->plain, &source);
    FalconTrapdoor trapdoor = trapdoor_of(set, keys->secret_bytes);
    double f[FALCON_MAX_DEGREE], g[FALCON_MAX_DEGREE], s[2][FALCON_MAX_DEGREE];
    int16_t h[FALCON_MAX_DEGREE], point[FALCON_MAX_DEGREE], product[FALCON_MAX_DEGREE];
    falcon_fft_of_integers(f, trapdoor.f, degree);
    falcon_fft_of_integers(g, trapdoor.g, degree);
    g_assert_true(falcon_read_public(parameters, h, keys->public_bytes));
    falcon_ring_transform(h, parameters->log_degree);

    Moments plain = {0}, by_root = {0}, by_rotation = {0};
    for (unsigned done = 0; done < signatures; done++) {
        g_autoptr(GByteArray) bytes = keys_sign(keys, &source, NULL, 0);
        FalconSignature signature;
        g_assert_true(falcon_read_signature(parameters, &signature, bytes->data, bytes->len));
        falcon_hash_to_point(point, degree, signature.nonce, NULL, 0);
        memcpy(product, signature.s2, sizeof product);
        falcon_ring_multiply(product, h, parameters->log_degree);
        for (size_t i = 0; i < degree; i++) {
            int s1 = centred(point[i] - product[i]);
            g_assert_cmpint(abs(s1), <=, REACH);
            counts[REACH + s1]++;
            counts[REACH + signature.s2[i]]++;
            s[0][i] = s1;
            s[1][i] = signature.s2[i];
        }
        moments_add(&plain, s, degree, parameters->sigma);
        falcon_fft(s[0], degree);
        falcon_fft(s[1], degree);
        turn_to_key(s, f, g, count);
        moments_add(&by_root, s, degree, parameters->sigma * sqrt((double)count));
        falcon_inverse_fft(s[0], degree);
        falcon_inverse_fft(s[1], degree);
        moments_add(&by_rotation, s, degree, parameters->sigma);
    }
    assert_gaussian(counts, G_N_ELEMENTS(counts), -REACH, 0, parameters->sigma);
    moments_check(&plain, degree, signatures);
    moments_check(&by_root, degree, signatures);
    moments_check(&by_rotation, degree, signatures);
}

void add_distribution_tests(void)
{
    suite_add("sampler-distribution", test_sampler);
    suite_add("small-polynomial-distribution", test_small_polynomials);
    suite_add("signature-distribution", test_signatures);
}
