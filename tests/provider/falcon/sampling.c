/* SamplerZ and the tree against the official trace of a signature, and against table 3.1. */
#include "suite.h"

#include "falcon/expand.h"
#include "falcon/hash.h"
#include "schemes/rsp.h"

typedef unsigned __int128 Uniform72;

static GStrv official_trace(const Set *set)
{
    g_autofree char *name = g_strdup_printf("falcon/sampler-falcon%zu-first200.txt", set->parameters->degree);
    return vector_lines(name);
}

/* Moves to the next line that begins with the label, and gives the rest of it; NULL at the end. */
static const char *next(char ***line, const char *label)
{
    for (; **line; ++*line)
        if (g_str_has_prefix(g_strchug(**line), label))
            return *(*line)++ + strlen(label);
    return NULL;
}

static const char *field(char ***line, const char *label)
{
    const char *rest = next(line, label);
    g_assert_nonnull(rest);
    return rest;
}

static void read_polynomial(int16_t *polynomial, size_t degree, const char *text)
{
    char *rest = (char *)text;
    for (size_t i = 0; i < degree; i++)
        polynomial[i] = (int16_t)strtol(rest, &rest, 10);
}

static Uniform72 read_wide(const char *digits, unsigned base)
{
    Uniform72 value = 0;
    for (; g_ascii_isxdigit(*digits); digits++)
        value = value * base + g_ascii_xdigit_value(*digits);
    return value;
}

/* Loads a trial, and after it only trials that any centre accepts. */
static void load_trial(FalconSampler *sampler, Uniform72 u, bool b, uint64_t uniform)
{
    FalconTrialWords words = {0};
    memset(words.base, 0x7f, sizeof words.base);
    for (int part = 0; part < 3; part++)
        words.base[part][0] = (uint32_t)(u >> (48 - 24 * part)) & 0xffffff;
    words.base[0][0] |= (uint32_t)b << 31;
    words.uniform[0][0] = uniform >> 32;
    words.uniform[1][0] = (uint32_t)uniform;
    falcon_sampler_load(sampler, &words);
}

static bool accepts(FalconSampler *sampler, double centre, const FalconLeaf *leaf)
{
    falcon_sample(sampler, centre, leaf);
    return sampler->left == FALCON_TRIALS - 1;
}

/* Replays each trial. The trace also has BerExp's threshold, which must be ours within ApproxExp's own error. */
static void test_official_samples(const Set *set)
{
    g_auto(GStrv) trace = official_trace(set);
    if (!trace)
        return;
    static FalconSampler sampler;
    unsigned samples = 0;
    for (char **line = trace; next(&line, "SamplerZ:"); samples++) {
        double centre = strtod(field(&line, "mu      = "), NULL), inverse = strtod(field(&line, "1/sigma = "), NULL);
        FalconLeaf leaf = falcon_leaf(inverse * inverse, set->parameters->sigma_min);
        Uniform72 u = 0;
        uint64_t uniform = 0;
        bool b = false;
        for (bool accepted = false; !accepted;) {
            u = read_wide(field(&line, "BaseSampler: u = 0x"), 16);
            b = *field(&line, "b       = ") == '1';
            double z = strtod(field(&line, "z       = "), NULL);
            uint64_t threshold = read_wide(field(&line, "z   = 0x"), 16), margin = (threshold >> 45) + 2;
            uniform = 0;
            for (int shift = 56; strstr(*line, "random byte"); shift -= 8, line++)
                uniform |= (uint64_t)read_wide(strstr(*line, "0x") + 2, 16) << shift;
            accepted = *field(&line, "ret: ") == '1';

            load_trial(&sampler, u, b, uniform);
            g_assert_cmpfloat(sampler.candidate[0], ==, z);
            g_assert_cmpint(accepts(&sampler, centre, &leaf), ==, accepted);
            load_trial(&sampler, u, b, threshold - margin);
            g_assert_true(accepts(&sampler, centre, &leaf));
            load_trial(&sampler, u, b, threshold + margin);
            g_assert_false(accepts(&sampler, centre, &leaf));
        }
        load_trial(&sampler, u, b, uniform);
        double drawn = centre - falcon_sample(&sampler, centre, &leaf);
        g_assert_cmpfloat_with_epsilon(drawn, strtod(field(&line, "Accepted, ret = "), NULL), 1e-9);
    }
    g_assert_cmpuint(samples, ==, 200);
}

static void test_official_hash_and_tree(const Set *set)
{
    g_auto(GStrv) trace = official_trace(set);
    if (!trace)
        return;
    char **line = trace;
    size_t degree = set->parameters->degree;
    g_autoptr(GByteArray) nonce = bytes_from_hex(field(&line, "nonce = "));
    g_autoptr(GByteArray) message = bytes_from_hex(field(&line, "data = "));
    FalconTrapdoor trapdoor;
    int16_t expected[FALCON_MAX_DEGREE], point[FALCON_MAX_DEGREE];
    read_polynomial(trapdoor.f, degree, field(&line, "f = "));
    read_polynomial(trapdoor.g, degree, field(&line, "g = "));
    read_polynomial(trapdoor.big_f, degree, field(&line, "F = "));
    read_polynomial(expected, degree, field(&line, "hashed message = "));
    falcon_hash_to_point(point, degree, nonce->data, message->data, message->len);
    g_assert_cmpmem(point, degree * sizeof *point, expected, degree * sizeof *expected);

    static FalconExpanded expanded;
    g_assert_true(falcon_expand(set->parameters, &expanded, &trapdoor));
    for (size_t sample = 0; sample < 200; sample++) {
        const FalconLeaf *leaf = &expanded.leaves[degree - 1 - sample / 2];
        g_assert_cmpfloat_with_epsilon(sqrt(2 * leaf->exponent_scale), strtod(field(&line, "1/sigma = "), NULL), 1e-13);
        g_assert_cmpfloat_with_epsilon(exp(-leaf->penalty), strtod(field(&line, "ccs     = "), NULL), 1e-13);
    }
}

/* Most steps of the table are too rare for any sample to reach. These are the probabilities that it sums. */
static void test_base_table(__attribute__((unused)) const Set *set)
{
    static const char *const probabilities[] = {
        "1697680241746640300030",
        "1459943456642912959616",
        "928488355018011056515",
        "436693944817054414619",
        "151893140790369201013",
        "39071441848292237840",
        "7432604049020375675",
        "1045641569992574730",
        "108788995549429682",
        "8370422445201343",
        "476288472308334",
        "20042553305308",
        "623729532807",
        "14354889437",
        "244322621",
        "3075302",
        "28626",
        "197",
        "1",
    };
    static FalconSampler sampler;
    Uniform72 above = (Uniform72)1 << 72;
    for (size_t z0 = 0; z0 < G_N_ELEMENTS(probabilities); z0++) {
        load_trial(&sampler, above - 1, false, 0);
        g_assert_cmpfloat(sampler.candidate[0], ==, -(double)z0);
        above -= read_wide(probabilities[z0], 10);
        load_trial(&sampler, above, true, 0);
        g_assert_cmpfloat(sampler.candidate[0], ==, z0 + 1);
    }
    g_assert_true(above == 0);
}

void add_sampling_tests(void)
{
    suite_add_for_levels("official-samples", test_official_samples);
    suite_add_for_levels("official-hash-and-tree", test_official_hash_and_tree);
    suite_add_for_levels("base-table", test_base_table);
}
