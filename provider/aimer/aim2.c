#include "aimer/aim2.h"

#include "aimer/hash.h"
#include "common/secret.h"

enum { SQUARE_ROWS = AIMER_MAX_BITS / AIMER_LANES * AIMER_MAX_WORDS };

/* A matrix as the list of its columns: element r is the image of X^r. */
typedef struct {
    AimerRow rows[SQUARE_ROWS];
} Columns;

/* The product of x^(2^i) over the i that are chosen below `end`. */
static AimerElement multiply_conjugates(size_t words, AimerElement x, const bool *chosen, size_t end)
{
    const AimerKernels *kernels = aimer_kernels();
    AimerElement product = {{1}};
    for (size_t i = 0; i < end; i++) {
        if (chosen[i])
            kernels->multiply(words, &product, &product, &x);
        kernels->multiply(words, &x, &x, &x);
    }
    return product;
}

/* With d e = 1 modulo n, the inverse of 2^e - 1 modulo 2^n - 1 is 1 + 2^e + 2^2e + ... + 2^(d-1)e. */
static AimerElement inverse_mersenne(size_t words, AimerElement x, unsigned exponent)
{
    bool chosen[AIMER_MAX_BITS] = {0};
    for (unsigned i = 0, bits = 64 * words; i != 1; i = i + exponent - (i + exponent >= bits ? bits : 0))
        chosen[i] = true;
    return multiply_conjugates(words, x, chosen, 64 * words);
}

void aimer_make_witness(const AimerLevel *level, AimerWitness *witness)
{
    for (size_t j = 0; j < level->sboxes; j++)
        witness->t[j] = inverse_mersenne(level->words, aimer_add(witness->pt, level->gamma[j]), level->exponents[j]);
}

/* The steps after the linear layer: the last S-box, and the feed-forward. */
static AimerElement finish(const AimerLevel *level, AimerElement x, const AimerWitness *witness)
{
    bool all[AIMER_MAX_BITS];
    memset(all, true, sizeof all);
    return aimer_add(multiply_conjugates(level->words, x, all, level->exponents[level->sboxes]), witness->pt);
}

/* GenerateLinear. Column r of both triangles comes from one element of the tape: L takes its bits above r, U those
 * below, and both have bit r set. (Figure 3 has the two the other way round; the known answers decide.) */
CPU_INLINE void split_triangles(size_t words, Columns *lower, Columns *upper, const uint64_t *tape)
{
    for (size_t g = 0; g < 8 * words; g++) {
        for (size_t w = 0; w < words; w++) {
            for (size_t i = 0; i < AIMER_LANES; i++) {
                uint64_t word = tape[(g * AIMER_LANES + i) * words + w];
                uint64_t diagonal = w == g / 8 ? UINT64_C(1) << (g % 8 * AIMER_LANES + i) : 0;
                uint64_t below = w <= g / 8 ? diagonal - 1 : 0;
                lower->rows[g * words + w].lane[i] = (word & ~below) | diagonal;
                upper->rows[g * words + w].lane[i] = (word & below) | diagonal;
            }
        }
    }
}

static void read_triangles(size_t words, Columns *lower, Columns *upper, Keccak *tape)
{
    uint64_t elements[AIMER_MAX_BITS * AIMER_MAX_WORDS];
    keccak_squeeze(tape, (uint8_t *)elements, 64 * words * 8 * words);
    AIMER_SPECIALISE(split_triangles, words, lower, upper, elements);
}

/* Applies a matrix that is used only once, and so is not worth converting to blocks. */
static AimerElement map_one(size_t words, const Columns *columns, AimerElement x)
{
    AimerRow sums[AIMER_MAX_WORDS] = {0};
    for (size_t g = 0; g < 8 * words; g++) {
        AimerRow masks;
        for (size_t i = 0; i < AIMER_LANES; i++)
            masks.lane[i] = secret_mask(x.word[g / 8] >> (g % 8 * AIMER_LANES + i) & 1);
        for (size_t w = 0; w < words; w++)
            for (size_t i = 0; i < AIMER_LANES; i++)
                sums[w].lane[i] ^= columns->rows[g * words + w].lane[i] & masks.lane[i];
    }
    return aimer_sum(words, sums, 1);
}

AimerElement aimer_evaluate(const AimerLevel *level, AimerElement iv, const AimerWitness *witness)
{
    size_t words = level->words;
    Keccak tape;
    Columns lower, upper;
    AimerElement x = {0};
    aimer_hash_expand(level, &tape, iv.word, 1);
    for (size_t j = 0; j < level->sboxes; j++) {
        read_triangles(words, &lower, &upper, &tape);
        x = aimer_add(x, map_one(words, &lower, map_one(words, &upper, witness->t[j])));
    }
    return finish(level, aimer_add(x, aimer_hash_next(level, &tape)), witness);
}

static void put_in_blocks(size_t words, AimerMatrix *matrix, const Columns *columns)
{
    for (size_t g = 0; g < 8 * words; g++) {
        for (size_t w = 0; w < words; w++) {
            AimerRow row = columns->rows[g * words + w];
            AIMER_TRANSPOSE(row.lane, 1);
            AIMER_TRANSPOSE(row.lane, 8);
            for (size_t k = 0; k < 8; k++)
                matrix->block[8 * w + k][g] = __builtin_bswap64(row.lane[k]);
        }
    }
}

/* The image of X^r is the r-th power of the image of X. One group of powers is made singly; after that, the list
 * doubles in length with each multiplication. */
static void make_frobenius(size_t words, Columns *columns, unsigned exponent)
{
    const AimerKernels *kernels = aimer_kernels();
    AimerElement image = {{2}};
    for (unsigned i = 0; i < exponent; i++)
        kernels->multiply(words, &image, &image, &image);
    memset(columns, 0, sizeof *columns);
    AimerTerm known = {.factor = {{1}}, .list = columns->rows};
    for (size_t r = 0; r < AIMER_LANES; r++) {
        aimer_set(words, columns->rows, r, known.factor);
        kernels->multiply(words, &known.factor, &known.factor, &image);
    }
    for (size_t done = 1, all = 8 * words; done < all; done *= 2) {
        kernels->add_terms(words, columns->rows + done * words, &known, 1, all - done < done ? all - done : done);
        kernels->multiply(words, &known.factor, &known.factor, &known.factor);
    }
}

void aimer_make_statement(const AimerLevel *level, AimerStatement *statement)
{
    size_t words = level->words;
    Keccak tape;
    Columns columns, upper;
    aimer_hash_expand(level, &tape, statement->iv.word, 1);
    for (size_t j = 0; j < level->sboxes; j++) {
        /* The columns of A = L U are the images under L of the columns of U. */
        AimerMatrix *matrix = &statement->linear[j];
        read_triangles(words, &columns, &upper, &tape);
        put_in_blocks(words, matrix, &columns);
        aimer_kernels()->map(words, columns.rows, matrix, upper.rows, 8 * words, false);
        put_in_blocks(words, matrix, &columns);
    }
    statement->bias = aimer_hash_next(level, &tape);
    for (size_t j = 0; j <= level->sboxes; j++) {
        make_frobenius(words, &columns, level->exponents[j]);
        put_in_blocks(words, &statement->frobenius[j], &columns);
    }
}

AimerElement aimer_evaluate_statement(const AimerLevel *level, const AimerStatement *statement,
                                      const AimerWitness *witness)
{
    size_t words = level->words;
    AimerRow in[AIMER_MAX_WORDS] = {0}, out[AIMER_MAX_WORDS] = {0};
    for (size_t j = 0; j < level->sboxes; j++) {
        aimer_set(words, in, 0, witness->t[j]);
        aimer_kernels()->map(words, out, &statement->linear[j], in, 1, true);
    }
    return finish(level, aimer_add(aimer_get(words, out, 0), statement->bias), witness);
}
