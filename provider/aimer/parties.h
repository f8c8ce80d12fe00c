/* The parties that signer and verifier both simulate: their shares, the check that the shares satisfy a statement, and
 * the two challenges that are hashed from what they commit to and broadcast. */
#pragma once

#include "aimer/aim2.h"
#include "aimer/hash.h"
#include "aimer/seeds.h"

/* The offsets that the signer adds to the last party's tape, so that the shares sum to the witness, and those of c to a
 * * pt. */
typedef struct {
    AimerWitness witness;
    AimerElement c;
} AimerOffsets;

/* One repetition's fields in a signature, except the seeds. */
typedef struct {
    size_t hidden; /* the party that is not opened */
    AimerOffsets offsets;
    AimerElement alpha; /* the hidden party's share */
} AimerRepetition;

/* Each list has an element for each party of each repetition, in the order of the forest's leaves. */
typedef struct {
    AimerForest forest;
    uint8_t *commitments;
    AimerRow *tapes[AIMER_MAX_TAPES];
    AimerRow *scratch;
    size_t allocated_bytes;
    AimerRepetition repetitions[AIMER_MAX_REPETITIONS];
} AimerParties;

/* Returns NULL if memory runs out. The caller frees it: with secret_free and allocated_bytes, if it has held a witness.
 */
AimerParties *aimer_new_parties(const AimerParameters *parameters);

/* Algorithm 8, lines 12 to 15: the offsets of every repetition, from the tapes. */
void aimer_find_offsets(AimerParties *parties, const AimerWitness *witness);

/* h1, over the commitments and offsets. */
AimerDigest aimer_first_challenge(const AimerParties *parties, const AimerDigest *message);

/* Applies the offsets, runs the multiplication check and gives h2. It turns the tape of a into the shares of alpha.
 * A verifier has no tape for the hidden parties: their broadcasts come from `repetitions` and from the others'. */
AimerDigest aimer_second_challenge(AimerParties *parties, const AimerStatement *statement, const AimerDigest *first,
                                   bool verifying);

/* ExpandH2: sets the hidden party of every repetition. */
void aimer_choose_hidden(AimerParties *parties, const AimerDigest *second);

static inline AimerRow *aimer_tape_a(const AimerParties *parties)
{
    return parties->tapes[AIMER_TAPE_T + parties->forest.parameters->level->sboxes];
}
