#include "aimer/proof.h"

#include "aimer/parties.h"
#include "common/secret.h"

#include <stdlib.h>

/* A signature, with the values that the parties do not hold. */
typedef struct {
    AimerDigest first, second;
    AimerParties *parties;
} Proof;

/* The hidden party's place among the leaves. */
static size_t hidden_leaf(const AimerParties *parties, size_t repetition)
{
    return (repetition << parties->forest.parameters->depth) + parties->repetitions[repetition].hidden;
}

/* RevealAllBut: at each depth, the sibling of the node that leads to the hidden party. */
static size_t revealed_node(const AimerParties *parties, size_t repetition, size_t depth)
{
    return hidden_leaf(parties, repetition) >> (parties->forest.parameters->depth - depth) ^ 1;
}

static uint8_t *put(uint8_t *out, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(out, bytes, size) + size;
}

/* Algorithm 8, line 32. Algorithm 9 lists the offset of c before those of t; the known answers do not. */
static uint8_t *write_signature(uint8_t *out, const Proof *proof)
{
    const AimerParties *parties = proof->parties;
    const AimerParameters *parameters = parties->forest.parameters;
    size_t words = parameters->level->words, size = 8 * words;
    out = put(out, parties->forest.salt.word, size);
    out = put(out, proof->first.bytes, 2 * size);
    out = put(out, proof->second.bytes, 2 * size);
    for (size_t k = 0; k < parameters->repetitions; k++) {
        const AimerOffsets *offsets = &parties->repetitions[k].offsets;
        for (size_t depth = parameters->depth; depth > 0; depth--) {
            AimerElement seed = aimer_get(words, parties->forest.nodes[depth], revealed_node(parties, k, depth));
            out = put(out, seed.word, size);
        }
        out = put(out, parties->commitments + hidden_leaf(parties, k) * 2 * size, 2 * size);
        out = put(out, offsets->witness.pt.word, size);
        for (size_t j = 0; j < parameters->level->sboxes; j++)
            out = put(out, offsets->witness.t[j].word, size);
        out = put(out, offsets->c.word, size);
        AimerElement alpha = aimer_get(words, aimer_tape_a(parties), hidden_leaf(parties, k));
        out = put(out, alpha.word, size);
    }
    return out;
}

/* Where an element of a repetition stands in a signature. */
static const uint8_t *find(const AimerParameters *parameters, const uint8_t *signature, size_t repetition,
                           size_t element)
{
    const AimerLevel *level = parameters->level;
    return signature + AIMER_SIGNATURE_BYTES(level->words, level->sboxes, parameters->depth, repetition) +
           element * 8 * level->words;
}

/* ReconstructSeedTree. Whole trees grow from zeros, and at each depth the revealed seed replaces what grew in its
 * place. Only the nodes that lead to the hidden party stay meaningless. */
static void read_paths(AimerParties *parties, const uint8_t *signature)
{
    const AimerParameters *parameters = parties->forest.parameters;
    size_t words = parameters->level->words;
    for (size_t depth = 1; depth <= parameters->depth; depth++) {
        aimer_grow(&parties->forest, depth - 1);
        for (size_t k = 0; k < parameters->repetitions; k++)
            aimer_set(words, parties->forest.nodes[depth], revealed_node(parties, k, depth),
                      aimer_read(words, find(parameters, signature, k, parameters->depth - depth)));
    }
}

static void read_repetition(AimerParties *parties, const uint8_t *signature, size_t k)
{
    const AimerParameters *parameters = parties->forest.parameters;
    size_t words = parameters->level->words, size = 8 * words, next = parameters->depth;
    AimerRepetition *repetition = &parties->repetitions[k];
    memcpy(parties->commitments + hidden_leaf(parties, k) * 2 * size, find(parameters, signature, k, next), 2 * size);
    next += 2;
    repetition->offsets.witness.pt = aimer_read(words, find(parameters, signature, k, next++));
    for (size_t j = 0; j < parameters->level->sboxes; j++)
        repetition->offsets.witness.t[j] = aimer_read(words, find(parameters, signature, k, next++));
    repetition->offsets.c = aimer_read(words, find(parameters, signature, k, next++));
    repetition->alpha = aimer_read(words, find(parameters, signature, k, next));
}

/* Rebuilds the signer's state before the first challenge, except the hidden parties' tapes. */
static void read_signature(Proof *proof, const uint8_t *signature)
{
    AimerParties *parties = proof->parties;
    const AimerParameters *parameters = parties->forest.parameters;
    size_t words = parameters->level->words, size = 8 * words;
    parties->forest.salt = aimer_read(words, signature);
    memcpy(proof->first.bytes, signature + size, 2 * size);
    memcpy(proof->second.bytes, signature + 3 * size, 2 * size);
    aimer_choose_hidden(parties, &proof->second);
    read_paths(parties, signature);
    aimer_commit(&parties->forest, parties->commitments, parties->tapes);
    for (size_t k = 0; k < parameters->repetitions; k++)
        read_repetition(parties, signature, k);
}

static AimerDigest hash_message(const AimerLevel *level, const AimerStatement *statement, const uint8_t *message,
                                size_t message_size)
{
    Keccak hash;
    aimer_hash_start(level, &hash, AIMER_HASH_MESSAGE);
    aimer_hash_element(level, &hash, statement->iv);
    aimer_hash_element(level, &hash, statement->ct);
    keccak_absorb(&hash, message, message_size);
    return aimer_hash_finish(level, &hash);
}

static void plant(AimerForest *forest, AimerElement pt, const AimerDigest *message, AimerElement randomness)
{
    const AimerLevel *level = forest->parameters->level;
    Keccak hash;
    aimer_hash_start(level, &hash, AIMER_HASH_ROOTS);
    aimer_hash_element(level, &hash, pt);
    aimer_hash_digest(level, &hash, message);
    aimer_hash_element(level, &hash, randomness);
    keccak_finish(&hash, KECCAK_SHAKE);
    forest->salt = aimer_hash_next(level, &hash);
    for (size_t k = 0; k < forest->parameters->repetitions; k++)
        aimer_set(level->words, forest->nodes[0], k, aimer_hash_next(level, &hash));
}

bool aimer_sign(const AimerParameters *parameters, const AimerStatement *statement, const AimerWitness *witness,
                AimerElement randomness, const uint8_t *message, size_t message_size, uint8_t *signature)
{
    AimerParties *parties = aimer_new_parties(parameters);
    if (!parties)
        return false;
    AimerDigest digest = hash_message(parameters->level, statement, message, message_size);
    plant(&parties->forest, witness->pt, &digest, randomness);
    for (size_t depth = 0; depth < parameters->depth; depth++)
        aimer_grow(&parties->forest, depth);
    aimer_commit(&parties->forest, parties->commitments, parties->tapes);
    aimer_find_offsets(parties, witness);

    /* Both challenges are part of the signature. */
    Proof proof = {.parties = parties, .first = aimer_first_challenge(parties, &digest)};
    secret_publish(&proof.first, sizeof proof.first);
    proof.second = aimer_second_challenge(parties, statement, &proof.first, false);
    secret_publish(&proof.second, sizeof proof.second);
    aimer_choose_hidden(parties, &proof.second);

    uint8_t *end = write_signature(signature, &proof);
    secret_publish(signature, end - signature);
    secret_free(parties, parties->allocated_bytes);
    return true;
}

bool aimer_verify(const AimerParameters *parameters, const AimerStatement *statement, const uint8_t *message,
                  size_t message_size, const uint8_t *signature)
{
    Proof claimed = {.parties = aimer_new_parties(parameters)};
    if (!claimed.parties)
        return false;
    read_signature(&claimed, signature);
    AimerDigest digest = hash_message(parameters->level, statement, message, message_size);
    AimerDigest first = aimer_first_challenge(claimed.parties, &digest);
    AimerDigest second = aimer_second_challenge(claimed.parties, statement, &first, true);
    free(claimed.parties);
    return memcmp(&first, &claimed.first, sizeof first) == 0 && memcmp(&second, &claimed.second, sizeof second) == 0;
}
