/* Keys and signatures at and past the edge of what is valid. */
#include "suite.h"

#include "falcon/generate.h"
#include "falcon/hash.h"
#include "falcon/sign.h"
#include "falcon/solve.h"

enum { PREFIX_BYTES = 1 + FALCON_NONCE_BYTES, ROOM_BYTES = 4096 };

/* A signature whose s2 begins with one coefficient spelt in 0s and 1s, and goes on with zeros. */
static GByteArray *spell(const Set *set, const char *first)
{
    g_autoptr(GString) bits = g_string_new(first);
    g_string_replace(bits, " ", "", 0);
    for (size_t i = 1; i < set->parameters->degree; i++)
        g_string_append(bits, "000000001");
    size_t size = PREFIX_BYTES + (bits->len + 7) / 8;
    uint8_t *bytes = g_malloc0(size);
    bytes[0] = 0x30 + set->parameters->log_degree;
    for (size_t i = 0; i < bits->len; i++)
        bytes[PREFIX_BYTES + i / 8] |= (bits->str[i] - '0') << (7 - i % 8);
    return g_byte_array_new_take(bytes, size);
}

static void test_coefficients(const Set *set)
{
    static const struct {
        const char *bits;
        bool valid;
        int value;
    } cases[] = {
        {"0 0000000 1", true, 0},
        {"1 0000001 1", true, -1},
        {"1 0000000 01", true, -128},
        {"0 1111111 0000000000000001", true, 2047},
        {"1 0000000 1", false},
        {"0 0000000 00000000000000001", false},
        {"0 0000000 0000000000000000000000000000000000000000000000000000000000000000000001", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) bytes = spell(set, cases[i].bits);
        FalconSignature signature;
        g_assert_cmpint(falcon_read_signature(set->parameters, &signature, bytes->data, bytes->len), ==,
                        cases[i].valid);
        if (cases[i].valid)
            g_assert_cmpint(signature.s2[0], ==, cases[i].value);
    }
}

/* Section 3.11.3: no padding or all of it. The padded schemes insist on all. */
static void test_padding(const Set *set)
{
    TestRandom source = random_from_number(1);
    g_autoptr(Keys) keys = keys_generate(set->plain, &source);
    g_autoptr(GByteArray) signature = keys_sign(keys, &source, NULL, 0);
    void *padded_key = set->padded->open_public(set->padded, keys->public_bytes, set->padded->public_key_bytes);
    size_t full = set->padded->output_bytes;
    g_assert_cmpuint(signature->len + 1, <, full);
    for (size_t size = 1; size <= set->plain->output_bytes + 1; size++) {
        g_autofree uint8_t *bytes = g_malloc0(size);
        memcpy(bytes, signature->data, MIN(size, signature->len));
        g_assert_cmpint(set->plain->verify(keys->public_key, NULL, 0, bytes, size), ==,
                        size == signature->len || size == full);
        g_assert_cmpint(set->padded->verify(padded_key, NULL, 0, bytes, size), ==, size == full);
        for (size_t bit = 8 * (signature->len - 1); size == full && bit < 8 * full; bit++) {
            bytes[bit / 8] ^= 1 << bit % 8;
            g_assert_false(set->padded->verify(padded_key, NULL, 0, bytes, size));
            bytes[bit / 8] ^= 1 << bit % 8;
        }
    }
    set->padded->close_public(padded_key);
}

/* Whatever is read is written back the same, so no signature has a second spelling. */
static void test_one_spelling(const Set *set)
{
    TestRandom source = random_from_number(2);
    g_autoptr(Keys) keys = keys_generate(set->plain, &source);
    unsigned read = 0;
    for (int trial = 0; trial < 10; trial++) {
        g_autoptr(GByteArray) original = keys_sign(keys, &source, NULL, 0);
        for (size_t bit = 0, size = original->len; bit < 8 * size; bit += bit < 8 || bit > 8 * size - 80 ? 1 : 13) {
            g_autofree uint8_t *bytes = g_memdup2(original->data, size);
            bytes[bit / 8] ^= 1 << bit % 8;
            FalconSignature signature;
            if (!falcon_read_signature(set->parameters, &signature, bytes, size))
                continue;
            uint8_t written[ROOM_BYTES];
            size_t written_size =
                falcon_write_signature(set->parameters, written, &signature, size == set->padded->output_bytes);
            g_assert_cmpmem(written, written_size, bytes, size);
            read++;
        }
    }
    g_assert_cmpuint(read, >, 1000);
}

/* With s2 = 1, the public key c - s1 gives a signature whatever s1 one likes. */
static bool accepts_s1(const Set *set, const int16_t *s1)
{
    const FalconParameters *parameters = set->parameters;
    FalconSignature signature = {.s2 = {1}};
    int16_t h[FALCON_MAX_DEGREE];
    falcon_hash_to_point(h, parameters->degree, signature.nonce, NULL, 0);
    for (size_t i = 0; i < parameters->degree; i++)
        h[i] = (int16_t)((h[i] - s1[i] + FALCON_Q) % FALCON_Q);
    uint8_t bytes[ROOM_BYTES];
    falcon_write_public(parameters, bytes, h);
    void *key = set->plain->open_public(set->plain, bytes, set->plain->public_key_bytes);
    bool valid = set->plain->verify(key, NULL, 0, bytes, falcon_write_signature(parameters, bytes, &signature, false));
    set->plain->close_public(key);
    return valid;
}

static void test_norm_bound(const Set *set)
{
    size_t degree = set->parameters->degree;
    int16_t s1[FALCON_MAX_DEGREE] = {0};
    int left = (degree == 512 ? 34034726 : 70265242) - 1;
    for (size_t i = 0; left > 0; i++) {
        s1[i] = (int16_t)((i % 2 ? -1 : 1) * MIN((int)sqrt(left), FALCON_Q / 2));
        left -= s1[i] * s1[i];
    }
    g_assert_true(accepts_s1(set, s1));
    s1[degree - 1] = 1;
    g_assert_false(accepts_s1(set, s1));

    /* Squared norms of 2^31, 2^32 and more must not wrap around. */
    memset(s1, 0, sizeof s1);
    for (size_t i = 0; i < degree; i++) {
        s1[i] = 4096;
        if ((i + 1) % 128 == 0)
            g_assert_false(accepts_s1(set, s1));
    }
}

static void test_public_keys(const Set *set)
{
    const Scheme *scheme = set->plain;
    int16_t h[FALCON_MAX_DEGREE] = {0};
    uint8_t bytes[ROOM_BYTES];
    for (int value = FALCON_Q - 1; value <= FALCON_Q; value++) {
        h[set->parameters->degree - 1] = (int16_t)value;
        falcon_write_public(set->parameters, bytes, h);
        for (unsigned header = 0; header <= 0xff; header++) {
            bytes[0] = header;
            void *key = scheme->open_public(scheme, bytes, scheme->public_key_bytes);
            g_assert_cmpint(key != NULL, ==, value < FALCON_Q && header == set->parameters->log_degree);
            scheme->close_public(key);
        }
    }
}

static bool opens(const Set *set, const FalconTrapdoor *trapdoor, uint8_t header_change)
{
    uint8_t bytes[ROOM_BYTES];
    falcon_write_secret(set->parameters, bytes, trapdoor);
    bytes[0] ^= header_change;
    void *key = set->plain->open_secret(set->plain, bytes, set->plain->secret_key_bytes);
    set->plain->close_secret(key);
    return key != NULL;
}

static void test_secret_keys(const Set *set)
{
    TestRandom source = random_from_number(3);
    g_autoptr(Keys) keys = keys_generate(set->plain, &source);
    FalconTrapdoor good = trapdoor_of(set, keys->secret_bytes), bad = {0};
    g_assert_true(opens(set, &good, 0));
    g_assert_false(opens(set, &bad, 0));
    for (int bit = 0; bit < 8; bit++)
        g_assert_false(opens(set, &good, 1 << bit));

    for (int part = 0; part < 3; part++) {
        bad = good;
        int16_t *coefficient = (int16_t *[]){bad.f, bad.g, bad.big_f}[part] + 17;
        *coefficient ^= 1;
        g_assert_false(opens(set, &bad, 0));
        *coefficient = (int16_t) - (1 << ((part < 2 ? set->parameters->small_bits : FALCON_BIG_F_BITS) - 1));
        uint8_t bytes[ROOM_BYTES];
        falcon_write_secret(set->parameters, bytes, &bad);
        g_assert_false(falcon_read_secret(set->parameters, &bad, bytes));
    }

    /* f G - g F = -q. */
    bad = good;
    for (size_t i = 0; i < set->parameters->degree; i++)
        bad.big_f[i] = (int16_t)-good.big_f[i];
    g_assert_false(opens(set, &bad, 0));
}

/* The equation holds, but the basis is too long for the sampler: signatures would show it. */
static void test_long_basis(const Set *set)
{
    static FalconSolver solver;
    ChaCha stream = {.key = {4}};
    FalconTrapdoor trapdoor;
    do {
        falcon_draw_candidate(set->parameters, &stream, &trapdoor);
        /* Even steps keep the parity that the solver needs. */
        for (size_t i = 0; i < set->parameters->degree; i += 8)
            trapdoor.f[i] += trapdoor.f[i] < 0 ? -2 : 2;
    } while (falcon_solve(&solver, &trapdoor, set->parameters->log_degree) != FALCON_SOLVED);
    g_assert_false(opens(set, &trapdoor, 0));
}

/* A limit below the usual size makes signing start again, as the padded forms do now and then. */
static void test_signing_again(const Set *set)
{
    static FalconExpanded expanded;
    TestRandom source = random_from_number(5);
    g_autoptr(Keys) keys = keys_generate(set->plain, &source);
    FalconTrapdoor trapdoor = trapdoor_of(set, keys->secret_bytes);
    g_assert_true(falcon_expand(set->parameters, &expanded, &trapdoor));
    FalconSampler sampler = {0};
    size_t limit = set->padded->output_bytes - 14, longest = 0;
    for (uint8_t trial = 0; trial < 20; trial++) {
        FalconSignature signature = {.nonce = {trial}};
        uint8_t bytes[ROOM_BYTES];
        falcon_sign(set->parameters, &expanded, &sampler, NULL, 0, limit, &signature);
        size_t size = falcon_write_signature(set->parameters, bytes, &signature, false);
        g_assert_true(set->plain->verify(keys->public_key, NULL, 0, bytes, size));
        longest = MAX(longest, size);
    }
    g_assert_cmpuint(longest, ==, limit);
}

void add_encoding_tests(void)
{
    suite_add("coefficients", test_coefficients);
    suite_add("padding", test_padding);
    suite_add("one-spelling", test_one_spelling);
    suite_add_for_levels("norm-bound", test_norm_bound);
    suite_add("public-keys", test_public_keys);
    suite_add("secret-keys", test_secret_keys);
    suite_add("long-basis", test_long_basis);
    suite_add_for_levels("signing-again", test_signing_again);
}
