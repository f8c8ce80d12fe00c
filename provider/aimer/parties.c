#include "aimer/parties.h"

#include "common/secret.h"

/* The check runs on this many parties at a time, which is one repetition or a whole number of them. Its scratch lists
 * are the input of the last S-box, and x^(2^e) for every S-box. */
enum { BATCH_GROUPS = (1 << AIMER_MAX_DEPTH) / AIMER_LANES, SCRATCH_LISTS = AIMER_MAX_SBOXES + 2 };

/* The lists of some parties, from the first of them on. The equation of S-box j is about x[j] and raised[j]. */
typedef struct {
    AimerRow *pt, *alpha, *v;
    AimerRow *x[AIMER_MAX_SBOXES + 1];
    AimerRow *raised[AIMER_MAX_SBOXES + 1];
} Shares;

AimerParties *aimer_new_parties(const AimerParameters *parameters)
{
    size_t words = parameters->level->words, tapes = parameters->level->sboxes + 3;
    size_t groups = aimer_groups_at(parameters, parameters->depth);
    size_t header_rows = sizeof(AimerParties) / sizeof(AimerRow) + 1;
    size_t node_start[AIMER_MAX_DEPTH + 2] = {0, aimer_groups_at(parameters, 0)};
    for (size_t depth = 0; depth < parameters->depth; depth++)
        node_start[depth + 2] = node_start[depth + 1] + 2 * aimer_groups_at(parameters, depth);
    size_t node_groups = node_start[parameters->depth + 1];
    size_t rows = header_rows + (node_groups + (2 + tapes) * groups + SCRATCH_LISTS * BATCH_GROUPS) * words;

    AimerParties *parties = secret_allocate(rows * sizeof(AimerRow));
    if (!parties)
        return NULL;
    parties->allocated_bytes = rows * sizeof(AimerRow);
    parties->forest.parameters = parameters;
    AimerRow *next = (AimerRow *)parties + header_rows;
    memset(next, 0, node_start[1] * words * sizeof *next);
    for (size_t depth = 0; depth <= parameters->depth; depth++)
        parties->forest.nodes[depth] = next + node_start[depth] * words;
    next += node_groups * words;
    for (size_t tape = 0; tape < tapes; tape++, next += groups * words)
        parties->tapes[tape] = next;
    parties->commitments = (uint8_t *)next;
    parties->scratch = next + 2 * groups * words;
    return parties;
}

static size_t groups_in_repetition(const AimerParameters *parameters)
{
    return ((size_t)1 << parameters->depth) / AIMER_LANES;
}

static size_t last_party(const AimerParameters *parameters)
{
    return ((size_t)1 << parameters->depth) - 1;
}

/* The check works in place: alpha takes over the tape of a, and v that of c. */
static Shares shares_of(const AimerParties *parties, size_t repetition)
{
    const AimerLevel *level = parties->forest.parameters->level;
    size_t group = repetition * groups_in_repetition(parties->forest.parameters);
    size_t row = group * level->words, scratch_rows = BATCH_GROUPS * level->words;
    AimerRow *scratch = parties->scratch + group % BATCH_GROUPS * level->words;
    Shares shares = {
        .pt = parties->tapes[AIMER_TAPE_PT] + row,
        .alpha = aimer_tape_a(parties) + row,
        .v = parties->tapes[AIMER_TAPE_T + level->sboxes + 1] + row,
    };
    for (size_t j = 0; j <= level->sboxes; j++) {
        shares.x[j] = j < level->sboxes ? parties->tapes[AIMER_TAPE_T + j] + row : scratch;
        shares.raised[j] = scratch + (j + 1) * scratch_rows;
    }
    return shares;
}

void aimer_find_offsets(AimerParties *parties, const AimerWitness *witness)
{
    const AimerParameters *parameters = parties->forest.parameters;
    size_t words = parameters->level->words, groups = groups_in_repetition(parameters);
    for (size_t k = 0; k < parameters->repetitions; k++) {
        Shares shares = shares_of(parties, k);
        AimerOffsets *offsets = &parties->repetitions[k].offsets;
        offsets->witness.pt = aimer_add(witness->pt, aimer_sum(words, shares.pt, groups));
        for (size_t j = 0; j < parameters->level->sboxes; j++)
            offsets->witness.t[j] = aimer_add(witness->t[j], aimer_sum(words, shares.x[j], groups));
        AimerElement product = aimer_sum(words, shares.alpha, groups);
        aimer_kernels()->multiply(words, &product, &product, &witness->pt);
        offsets->c = aimer_add(product, aimer_sum(words, shares.v, groups));
    }
}

static void start_challenge(const AimerParties *parties, Keccak *hash, AimerHash prefix, const AimerDigest *earlier)
{
    const AimerLevel *level = parties->forest.parameters->level;
    aimer_hash_start(level, hash, prefix);
    aimer_hash_digest(level, hash, earlier);
    aimer_hash_element(level, hash, parties->forest.salt);
}

AimerDigest aimer_first_challenge(const AimerParties *parties, const AimerDigest *message)
{
    const AimerParameters *parameters = parties->forest.parameters;
    const AimerLevel *level = parameters->level;
    size_t commitment_bytes = 16 * level->words << parameters->depth;
    Keccak hash;
    start_challenge(parties, &hash, AIMER_HASH_FIRST_CHALLENGE, message);
    for (size_t k = 0; k < parameters->repetitions; k++) {
        const AimerOffsets *offsets = &parties->repetitions[k].offsets;
        keccak_absorb(&hash, parties->commitments + k * commitment_bytes, commitment_bytes);
        aimer_hash_element(level, &hash, offsets->witness.pt);
        for (size_t j = 0; j < level->sboxes; j++)
            aimer_hash_element(level, &hash, offsets->witness.t[j]);
        aimer_hash_element(level, &hash, offsets->c);
    }
    return aimer_hash_finish(level, &hash);
}

static void apply_offsets(const AimerParameters *parameters, const Shares *shares, const AimerOffsets *offsets)
{
    size_t words = parameters->level->words, last = last_party(parameters);
    aimer_add_at(words, shares->pt, last, offsets->witness.pt);
    for (size_t j = 0; j < parameters->level->sboxes; j++)
        aimer_add_at(words, shares->x[j], last, offsets->witness.t[j]);
    aimer_add_at(words, shares->v, last, offsets->c);
}

/* The part of AIM2_MPC (figure 3) that is the same map in every repetition, for those from `first` up to `end`. */
static void simulate_batch(AimerParties *parties, const AimerStatement *statement, size_t first, size_t end)
{
    const AimerParameters *parameters = parties->forest.parameters;
    const AimerKernels *kernels = aimer_kernels();
    size_t words = parameters->level->words, sboxes = parameters->level->sboxes;
    size_t groups = (end - first) * groups_in_repetition(parameters);
    for (size_t k = first; k < end; k++) {
        Shares shares = shares_of(parties, k);
        apply_offsets(parameters, &shares, &parties->repetitions[k].offsets);
    }
    Shares batch = shares_of(parties, first);
    for (size_t j = 0; j < sboxes; j++)
        kernels->map(words, batch.x[sboxes], &statement->linear[j], batch.x[j], groups, j > 0);
    for (size_t k = 0; k < end - first; k++)
        aimer_add_at(words, batch.x[sboxes], (k << parameters->depth) + last_party(parameters), statement->bias);
    for (size_t j = 0; j <= sboxes; j++)
        kernels->map(words, batch.raised[j], &statement->frobenius[j], batch.x[j], groups, false);
}

/* Algorithm 8, lines 24 to 26. Since epsilon * z = epsilon * x^(2^e) + (epsilon * constant) * x, z is never formed.
 * `claimed` is a verifier's knowledge of the repetition, and NULL for the signer. */
static void check_products(const AimerParameters *parameters, const AimerStatement *statement, const Shares *shares,
                           Keccak *epsilons, const AimerRepetition *claimed)
{
    const AimerLevel *level = parameters->level;
    const AimerKernels *kernels = aimer_kernels();
    size_t words = level->words, equations = level->sboxes + 1, groups = groups_in_repetition(parameters);
    AimerTerm of_alpha[AIMER_MAX_SBOXES + 1], of_v[AIMER_MAX_TERMS];
    for (size_t j = 0; j < equations; j++) {
        AimerElement epsilon = aimer_hash_next(level, epsilons);
        of_alpha[j] = (AimerTerm){epsilon, shares->x[j]};
        of_v[2 * j] = (AimerTerm){epsilon, shares->raised[j]};
        of_v[2 * j + 1].list = shares->x[j];
        kernels->multiply(words, &of_v[2 * j + 1].factor, &epsilon,
                          j < level->sboxes ? &level->gamma[j] : &statement->ct);
    }
    kernels->add_terms(words, shares->alpha, of_alpha, equations, groups);
    if (claimed)
        aimer_set(words, shares->alpha, claimed->hidden, claimed->alpha);

    /* Every verifier computes alpha from the signature. */
    AimerElement alpha = aimer_sum(words, shares->alpha, groups);
    secret_publish(&alpha, sizeof alpha);
    of_v[2 * equations] = (AimerTerm){alpha, shares->pt};
    kernels->add_terms(words, shares->v, of_v, 2 * equations + 1, groups);
    /* An honest signer's shares of v sum to zero. */
    if (claimed)
        aimer_add_at(words, shares->v, claimed->hidden, aimer_sum(words, shares->v, groups));
}

static void hash_list(size_t words, Keccak *hash, const AimerRow *list, size_t groups)
{
    uint8_t bytes[BATCH_GROUPS * AIMER_LANES * AIMER_MAX_BYTES];
    aimer_write_list(words, bytes, list, groups);
    keccak_absorb(hash, bytes, groups * words * sizeof *list);
}

AimerDigest aimer_second_challenge(AimerParties *parties, const AimerStatement *statement, const AimerDigest *first,
                                   bool verifying)
{
    const AimerParameters *parameters = parties->forest.parameters;
    const AimerLevel *level = parameters->level;
    size_t groups = groups_in_repetition(parameters), in_batch = BATCH_GROUPS / groups, all = parameters->repetitions;
    Keccak epsilons, hash;
    aimer_hash_expand(level, &epsilons, first->bytes, 2);
    start_challenge(parties, &hash, AIMER_HASH_SECOND_CHALLENGE, first);
    for (size_t k = 0; k < all; k++) {
        if (k % in_batch == 0)
            simulate_batch(parties, statement, k, k + in_batch < all ? k + in_batch : all);
        Shares shares = shares_of(parties, k);
        check_products(parameters, statement, &shares, &epsilons, verifying ? &parties->repetitions[k] : NULL);
        hash_list(level->words, &hash, shares.alpha, groups);
        hash_list(level->words, &hash, shares.v, groups);
    }
    return aimer_hash_finish(level, &hash);
}

void aimer_choose_hidden(AimerParties *parties, const AimerDigest *second)
{
    const AimerParameters *parameters = parties->forest.parameters;
    uint8_t choices[AIMER_MAX_REPETITIONS];
    Keccak hash;
    aimer_hash_expand(parameters->level, &hash, second->bytes, 2);
    keccak_squeeze(&hash, choices, parameters->repetitions);
    for (size_t k = 0; k < parameters->repetitions; k++)
        parties->repetitions[k].hidden = choices[k] & last_party(parameters);
}
