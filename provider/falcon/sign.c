/* Fast Fourier sampling (algorithm 11) is linear in what it returns, and the signature needs only t - z. So each step
 * replaces its part of the target by that difference, and the whole recursion runs in one array. */
#include "falcon/sign.h"

#include "falcon/hash.h"
#include "falcon/sampler_avx2.h"

enum { STRIDE = FALCON_MAX_DEGREE };

typedef struct {
    FALCON_ALIGNED double values[2 * STRIDE]; /* complex; expand.h gives their layout */
    const FalconExpanded *key;
    FalconSampler *sampler;
} Walk;

/* The values at a root and at its negative, or those of the even and the odd part at its square. */
typedef struct {
    Complex low, high;
} Two;

CPU_INLINE Two load_two(const double *values, size_t distance)
{
    return (Two){complex_load(values, STRIDE, 0), complex_load(values, STRIDE, distance)};
}

CPU_INLINE void store_two(double *values, size_t distance, Two two)
{
    complex_store(values, STRIDE, 0, two.low);
    complex_store(values, STRIDE, distance, two.high);
}

CPU_INLINE Two split_two(Two two, Complex root)
{
    return (Two){complex_scale(complex_add(two.low, two.high), 0.5),
                 complex_multiply_adjoint(complex_subtract(two.low, two.high), complex_scale(root, 0.5))};
}

CPU_INLINE Two merge_two(Two two, Complex root)
{
    Complex turned = complex_multiply(two.high, root);
    return (Two){complex_add(two.low, turned), complex_subtract(two.low, turned)};
}

/* Algorithm 1: 2 * count values become those of the even part, then those of the odd part. */
CPU_INLINE void split(double *values, size_t count)
{
    CPU_INDEPENDENT
    for (size_t k = 0; k < count; k++)
        store_two(values + k, count, split_two(load_two(values + k, count), falcon_root(count + k)));
}

/* Algorithm 2. */
CPU_INLINE void merge(double *values, size_t count)
{
    CPU_INDEPENDENT
    for (size_t k = 0; k < count; k++)
        store_two(values + k, count, merge_two(load_two(values + k, count), falcon_root(count + k)));
}

/* Line 10 of algorithm 11, which moves t0 by (t1 - z1) L10, or its undoing. */
CPU_INLINE void move(double *values, const double *node, size_t count, bool back)
{
    CPU_INDEPENDENT
    for (size_t k = 0; k < count; k++) {
        Complex first = complex_load(values, STRIDE, k);
        Complex step =
            complex_multiply(complex_load(values, STRIDE, count + k), complex_load(node, FALCON_NODE_STRIDE, k));
        complex_store(values, STRIDE, k, back ? complex_subtract(first, step) : complex_add(first, step));
    }
}

/* Samples the polynomial whose 2^log_count values begin at start. */
typedef void Descend(Walk *walk, size_t start, unsigned log_count);

CPU_INLINE void sample_pair(Walk *walk, size_t start, unsigned row, Descend *descend)
{
    size_t count = (size_t)1 << row;
    const double *node = walk->key->nodes[row] + start / 2;
    descend(walk, start + count, row);
    move(walk->values + start, node, count, false);
    descend(walk, start, row);
    move(walk->values + start, node, count, true);
}

CPU_INLINE void sample_halves(Walk *walk, size_t start, unsigned log_count, Descend *descend)
{
    unsigned row = log_count - 1;
    split(walk->values + start, (size_t)1 << row);
    sample_pair(walk, start, row, descend);
    merge(walk->values + start, (size_t)1 << row);
}

/* The one value of a polynomial of degree 2 has its coefficients as real and imaginary part. */
typedef Complex SampleLeaf(FalconSampler *sampler, Complex centre, const FalconLeaf *leaf);

/* The same steps for a polynomial of two values, which stay in registers: these nodes are half of the tree. */
CPU_INLINE void sample_two(Walk *walk, size_t start, SampleLeaf *sample_leaf)
{
    const FalconLeaf *leaves = walk->key->leaves + start;
    Complex node = complex_load(walk->key->nodes[0], FALCON_NODE_STRIDE, start / 2);
    Two parts = split_two(load_two(walk->values + start, 1), falcon_root(1));
    parts.high = sample_leaf(walk->sampler, parts.high, &leaves[1]);
    Complex step = complex_multiply(parts.high, node);
    parts.low = complex_subtract(sample_leaf(walk->sampler, complex_add(parts.low, step), &leaves[0]), step);
    store_two(walk->values + start, 1, merge_two(parts, falcon_root(1)));
}

/* Most nodes are small, and gain from a size that is known when compiling. */
CPU_INLINE void sample_by_size(Walk *walk, size_t start, unsigned log_count, Descend *descend, Descend *smallest)
{
    if (log_count == 2)
        sample_halves(walk, start, 2, smallest);
    else if (log_count == 3)
        sample_halves(walk, start, 3, descend);
    else if (log_count == 4)
        sample_halves(walk, start, 4, descend);
    else
        sample_halves(walk, start, log_count, descend);
}

CPU_INLINE void smallest_portable(Walk *walk, size_t start, __attribute__((unused)) unsigned log_count)
{
    sample_two(walk, start, falcon_sample_both);
}

static void descend_portable(Walk *walk, size_t start, unsigned log_count)
{
    sample_by_size(walk, start, log_count, descend_portable, smallest_portable);
}

#ifdef CPU_HAS_AVX2_CODE
static inline CPU_AVX2 void smallest_avx2(Walk *walk, size_t start, __attribute__((unused)) unsigned log_count)
{
    sample_two(walk, start, falcon_sample_both_avx2);
}

static CPU_AVX2 __attribute__((flatten)) void descend_avx2(Walk *walk, size_t start, unsigned log_count)
{
    sample_by_size(walk, start, log_count, descend_avx2, smallest_avx2);
}
#endif

/* Line 3 of algorithm 10. */
CPU_INLINE void set_target(Walk *walk, const double *point, size_t count)
{
    CPU_INDEPENDENT
    for (size_t k = 0; k < count; k++) {
        Complex c = complex_scale(complex_load(point, count, k), 1.0 / FALCON_Q);
        Complex first = complex_multiply(c, complex_load(walk->key->big_f, count, k));
        complex_store(walk->values, STRIDE, k, complex_scale(first, -1));
        complex_store(walk->values, STRIDE, count + k, complex_multiply(c, complex_load(walk->key->f, count, k)));
    }
}

/* Lines 7 and 9 for one column of the basis, whose entries are given with the sign left out. Gives the squared norm. */
CPU_INLINE int64_t apply_column(int16_t *out, const Walk *walk, const double *top, const double *bottom, int sign,
                                size_t count)
{
    FALCON_ALIGNED double column[FALCON_MAX_DEGREE];
    for (size_t k = 0; k < count; k++) {
        Complex first = complex_multiply(complex_load(walk->values, STRIDE, k), complex_load(top, count, k));
        Complex second =
            complex_multiply(complex_load(walk->values, STRIDE, count + k), complex_load(bottom, count, k));
        complex_store(column, count, k, complex_add(first, second));
    }
    falcon_inverse_fft(column, 2 * count);
    int64_t norm = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        int32_t coefficient = (int32_t)falcon_round(column[i]);
        norm += (int64_t)coefficient * coefficient;
        out[i] = (int16_t)(sign * coefficient);
    }
    return norm;
}

CPU_INLINE void sign(const FalconParameters *parameters, const FalconExpanded *key, FalconSampler *sampler,
                     const uint8_t *message, size_t message_size, size_t max_size, FalconSignature *signature)
{
    FALCON_ALIGNED int16_t point[FALCON_MAX_DEGREE], s1[FALCON_MAX_DEGREE];
    FALCON_ALIGNED double point_values[FALCON_MAX_DEGREE];
    size_t count = parameters->degree / 2;
    falcon_hash_to_point(point, parameters->degree, signature->nonce, message, message_size);
    falcon_fft_of_integers(point_values, point, parameters->degree);

    Walk walk;
    walk.key = key;
    walk.sampler = sampler;
    for (bool accepted = false; !accepted;) {
        set_target(&walk, point_values, count);
        sample_pair(&walk, 0, parameters->log_degree - 1, CPU_CHOOSE(descend_portable, descend_avx2));
        int64_t norm = apply_column(s1, &walk, key->g, key->big_g, 1, count) +
                       apply_column(signature->s2, &walk, key->f, key->big_f, -1, count);
        bool fits = falcon_signature_fits(parameters, signature, max_size);
        accepted = secret_reveal((norm <= parameters->max_squared_norm) & fits);
    }
    secret_publish(signature->s2, parameters->degree * sizeof *signature->s2);
}
CPU_KERNEL(falcon_sign, sign,
           (const FalconParameters *parameters, const FalconExpanded *key, FalconSampler *sampler,
            const uint8_t *message, size_t message_size, size_t max_size, FalconSignature *signature),
           (parameters, key, sampler, message, message_size, max_size, signature))
