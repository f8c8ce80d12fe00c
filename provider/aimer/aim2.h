/* The one-way function AIM2 (section 3.1 and figure 3): computed plainly for keys, and prepared for the proof. */
#pragma once

#include "aimer/kernels.h"
#include "aimer/parameters.h"

/* The statement that a signature proves, derived from the public key. Each S-box gives the equation x^(2^e) + constant
 * * x = x * pt, where x is the output of an S-box before the linear layer, or the input of the one after it. */
typedef struct {
    AimerElement iv, ct;
    AimerElement bias;
    AimerMatrix linear[AIMER_MAX_SBOXES];
    AimerMatrix frobenius[AIMER_MAX_SBOXES + 1]; /* x to x^(2^e) */
} AimerStatement;

/* The witness: the plaintext, and the outputs of the S-boxes before the linear layer. */
typedef struct {
    AimerElement pt;
    AimerElement t[AIMER_MAX_SBOXES];
} AimerWitness;

/* Fills in the witness from its pt. */
void aimer_make_witness(const AimerLevel *level, AimerWitness *witness);

/* AIM2(iv, pt): the ct of the key pair. */
AimerElement aimer_evaluate(const AimerLevel *level, AimerElement iv, const AimerWitness *witness);

/* Fills in the statement from its iv. */
void aimer_make_statement(const AimerLevel *level, AimerStatement *statement);

/* The same as aimer_evaluate on the statement's iv, without hashing that again. */
AimerElement aimer_evaluate_statement(const AimerLevel *level, const AimerStatement *statement,
                                      const AimerWitness *witness);
