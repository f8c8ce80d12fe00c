/* The fast arithmetic against its definitions. */
#include "suite.h"

#include "falcon/expand.h"
#include "falcon/generate.h"
#include "falcon/ring.h"
#include "falcon/solve.h"
#include "schemes/properties.h"

void schoolbook_multiply(int64_t *product, const int16_t *a, const int16_t *b, size_t degree)
{
    memset(product, 0, degree * sizeof *product);
    for (size_t i = 0; i < degree; i++)
        for (size_t j = 0; j < degree; j++)
            product[(i + j) & (degree - 1)] += (i + j < degree ? 1 : -1) * (int64_t)a[i] * b[j];
}

int16_t centred(int64_t value)
{
    return (int16_t)((value % FALCON_Q + FALCON_Q + FALCON_Q / 2) % FALCON_Q - FALCON_Q / 2);
}

FalconTrapdoor trapdoor_of(const Set *set, const uint8_t *secret_key)
{
    FalconTrapdoor trapdoor = {0};
    g_assert_true(falcon_read_secret(set->parameters, &trapdoor, secret_key));
    return trapdoor;
}

static void test_ring(const Set *set)
{
    static const int16_t extremes[] = {INT16_MIN, INT16_MAX, FALCON_Q - 1, -FALCON_Q / 2};
    size_t degree = set->parameters->degree;
    TestRandom source = random_from_number(1);
    for (size_t trial = 0; trial < 8; trial++) {
        int16_t factors[2][FALCON_MAX_DEGREE];
        int64_t expected[FALCON_MAX_DEGREE];
        random_bytes(&source, factors, sizeof factors);
        for (size_t i = 0; trial < 6 && i < degree; i++)
            for (size_t side = 0; side < 2; side++)
                factors[side][i] = extremes[trial < 4 ? trial : factors[side][i] & 1];
        schoolbook_multiply(expected, factors[0], factors[1], degree);
        falcon_ring_transform(factors[1], set->parameters->log_degree);
        falcon_ring_multiply(factors[0], factors[1], set->parameters->log_degree);
        for (size_t i = 0; i < degree; i++)
            g_assert_cmpint(factors[0][i], ==, centred(expected[i]));
    }
}

static void test_fft(const Set *set)
{
    size_t degree = set->parameters->degree, count = degree / 2;
    TestRandom source = random_from_number(2);
    int16_t polynomial[FALCON_MAX_DEGREE];
    double values[FALCON_MAX_DEGREE];
    random_bytes(&source, polynomial, sizeof polynomial);
    falcon_fft_of_integers(values, polynomial, degree);
    for (size_t k = 0; k < count; k += 7) {
        long double real = 0, imaginary = 0;
        for (size_t i = 0; i < degree; i++) {
            long double angle = M_PIl * ((4 * k + 1) * i % (2 * degree)) / degree;
            real += polynomial[i] * cosl(angle);
            imaginary += polynomial[i] * sinl(angle);
        }
        g_assert_cmpfloat_with_epsilon(values[k], real, 2e-9);
        g_assert_cmpfloat_with_epsilon(values[count + k], imaginary, 2e-9);
    }
    falcon_inverse_fft(values, degree);
    for (size_t i = 0; i < degree; i++)
        g_assert_cmpfloat_with_epsilon(values[i], polynomial[i], 1e-10);
}

static void test_logarithm(void)
{
    TestRandom source = random_from_number(3);
    for (int trial = 0; trial < 100000; trial++) {
        double mantissa = 1 + random_below(&source, 1 << 30) * 0x1p-30 + random_below(&source, 1 << 22) * 0x1p-52;
        double value = ldexp(trial % 100 < 2 ? 1 : mantissa, -(int)random_below(&source, trial % 2 ? 66 : 3));
        g_assert_cmpfloat(fabsl(falcon_logarithm(value) - logl(value)), <=, 0x1p-51 * fmax(1, fabs(log(value))));
    }
}

/* f G - g F = q over the integers, with G = h F modulo q. */
static void test_generated_keys(const Set *set)
{
    size_t degree = set->parameters->degree;
    TestRandom source = random_from_number(4);
    for (int trial = 0; trial < 5; trial++) {
        g_autoptr(Keys) keys = keys_generate(set->plain, &source);
        FalconTrapdoor trapdoor = trapdoor_of(set, keys->secret_bytes);
        int16_t h[FALCON_MAX_DEGREE], big_g[FALCON_MAX_DEGREE];
        int64_t first[FALCON_MAX_DEGREE], second[FALCON_MAX_DEGREE];
        g_assert_true(falcon_read_public(set->parameters, h, keys->public_bytes));
        schoolbook_multiply(first, h, trapdoor.f, degree);
        schoolbook_multiply(second, h, trapdoor.big_f, degree);
        for (size_t i = 0; i < degree; i++) {
            g_assert_cmpint(centred(first[i]), ==, trapdoor.g[i]);
            big_g[i] = centred(second[i]);
        }
        schoolbook_multiply(first, trapdoor.f, big_g, degree);
        schoolbook_multiply(second, trapdoor.g, trapdoor.big_f, degree);
        for (size_t i = 0; i < degree; i++)
            g_assert_cmpint(first[i] - second[i], ==, i == 0 ? FALCON_Q : 0);
    }
}

/* The solver's fixed schedule may give up on a pair that has a solution. That must stay rare, or it would skew keys. */
static void test_solver_rarely_fails(const Set *set)
{
    static FalconSolver solver;
    static FalconExpanded expanded;
    const FalconParameters *parameters = set->parameters;
    ChaCha stream = {.key = {5}};
    unsigned wanted = scheme_slow_tests() ? 1000 : 50, failed = 0;
    for (unsigned solvable = 0; solvable < wanted;) {
        FalconTrapdoor trapdoor;
        falcon_draw_candidate(parameters, &stream, &trapdoor);
        FalconOutcome outcome = falcon_solve(&solver, &trapdoor, parameters->log_degree);
        if (outcome == FALCON_NO_SOLUTION)
            continue;
        solvable++;
        failed += outcome != FALCON_SOLVED || !falcon_expand(parameters, &expanded, &trapdoor);
    }
    g_test_message("%u of %u solvable pairs failed", failed, wanted);
    g_assert_cmpuint(failed, <=, wanted / 50);
}

void add_arithmetic_tests(void)
{
    g_test_add_func("/logarithm", test_logarithm);
    suite_add_for_levels("ring", test_ring);
    suite_add_for_levels("fft", test_fft);
    suite_add("generated-keys", test_generated_keys);
    suite_add("solver-rarely-fails", test_solver_rarely_fails);
}
