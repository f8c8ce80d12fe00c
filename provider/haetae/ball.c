/* Squares and scaling keep 64 bits, where the authors' code keeps 76. A coefficient of y can therefore be rounded the
 * other way, by 2^-13, about once in 2^35 times. */
#include "haetae/ball.h"

#include "common/cpu.h"
#include "common/packing.h"
#include "common/secret.h"
#include "common/streams.h"

#include <math.h>

enum { POINT = 62, NEWTON_STEPS = 7, SCALE_POINT = 101 };

_Static_assert(HAETAE_BALL_QUEUE % KECCAK_MAX_WAYS == 0 && HAETAE_BALL_QUEUE >= HAETAE_MAX_LENGTH + KECCAK_MAX_WAYS,
               "a batch must not overwrite streams that are still needed");

typedef unsigned __int128 Wide;

CPU_INLINE uint64_t multiply(uint64_t a, uint64_t b, unsigned point)
{
    return (uint64_t)((Wide)a * b >> point);
}

CPU_INLINE const HaetaeGaussians *waiting(const HaetaeBall *ball, size_t i)
{
    return &ball->queue[(ball->used + i) % HAETAE_BALL_QUEUE];
}

/* The sum of the squares in units of sigma^2, over 4096, with POINT bits after the point. Two more samples than the
 * vector has count here: that is what makes it uniform in the ball and not on the sphere. */
CPU_INLINE uint64_t sum_squares(const HaetaeBall *ball, size_t length)
{
    Wide sum = 0;
    for (size_t i = 0; i < length; i++) {
        const uint64_t *magnitudes = waiting(ball, i)->magnitudes;
        /* A square is below 2^61, so eight fit a word. */
        for (size_t j = 0; j < HAETAE_DEGREE; j += 8) {
            uint64_t part = 0;
            for (size_t k = j; k < j + 8; k++)
                part += multiply(magnitudes[k], magnitudes[k], 64);
            sum += part;
        }
        if (i < 2)
            sum += multiply(magnitudes[HAETAE_DEGREE], magnitudes[HAETAE_DEGREE], 64);
    }
    return (uint64_t)(sum >> 6);
}

/* By Newton's iteration from the expected value (section 5.1.2). A sum that is off by half, 13 deviations or more,
 * still converges. */
CPU_INLINE uint64_t inverse_root(uint64_t value, size_t length)
{
    uint64_t root = (uint64_t)(0x1p62 / sqrt((double)length * HAETAE_DEGREE / 4096));
    for (int step = 0; step < NEWTON_STEPS; step++) {
        uint64_t near_one = multiply(multiply(value, root, POINT), root, POINT);
        root = multiply(root, (UINT64_C(3) << POINT) - near_one, POINT + 1);
    }
    return root;
}

CPU_INLINE void scale_to_ball(const HaetaeParameters *parameters, const HaetaeBall *ball, HaetaeWide *restrict y,
                              int64_t *squared_norm)
{
    size_t length = haetae_length(parameters);
    /* The root of the sum of squared magnitudes is 2^66 times that of sum_squares. */
    uint64_t root = inverse_root(sum_squares(ball, length), length);
    uint64_t scale = multiply(root, parameters->ball_radius, POINT + 66 - SCALE_POINT), sum = 0;
    for (size_t i = 0; i < length; i++) {
        const HaetaeGaussians *from = waiting(ball, i);
        HaetaePolynomial negative;
        uint32_t doubled[HAETAE_DEGREE];
        packing_read(negative.at, from->signs, 1);
#pragma GCC unroll 8
        for (size_t j = 0; j < HAETAE_DEGREE; j++)
            doubled[j] = (uint32_t)multiply(from->magnitudes[j], scale, SCALE_POINT - 1);
        for (size_t j = 0; j < HAETAE_DEGREE; j++) {
            uint32_t magnitude = (doubled[j] + 1) >> 1;
            sum += (uint64_t)magnitude * magnitude;
            y[i].at[j] = ((int32_t)magnitude ^ -negative.at[j]) + negative.at[j];
        }
    }
    *squared_norm = (int64_t)sum;
}

static void scale_samples(const HaetaeParameters *parameters, const HaetaeBall *ball, HaetaeWide *y, int64_t *norm);
CPU_KERNEL_WIDE(scale_samples, scale_to_ball,
                (const HaetaeParameters *parameters, const HaetaeBall *ball, HaetaeWide *y, int64_t *norm),
                (parameters, ball, y, norm))

/* The first byte of the next stream, which the next vector uses all the same. */
static uint8_t peek(const HaetaeBall *ball)
{
    if (ball->used < ball->sampled)
        return waiting(ball, 0)->signs[0];
    uint8_t bytes[8];
    Streams streams = {KECCAK_SHAKE256_RATE, ball->seed, sizeof ball->seed, 2};
    streams_read(&streams, bytes, sizeof bytes, &(uint16_t){ball->used}, 1);
    return bytes[0];
}

bool haetae_ball_sample(const HaetaeParameters *parameters, HaetaeBall *ball, HaetaeWide *y, uint8_t *coins)
{
    size_t length = haetae_length(parameters);
    while (ball->used + length < HAETAE_STREAMS) {
        for (; ball->sampled < ball->used + length; ball->sampled += streams_ways())
            haetae_sample_gaussians(&ball->queue[ball->sampled % HAETAE_BALL_QUEUE], ball->seed, ball->sampled);
        int64_t squared_norm;
        scale_samples(parameters, ball, y, &squared_norm);
        ball->used += length;
        if (secret_reveal(squared_norm <= parameters->ball_bound << 2 * HAETAE_FRACTION_BITS)) {
            *coins = peek(ball);
            return true;
        }
    }
    return false;
}
