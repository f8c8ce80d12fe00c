/* The outer layers work in place on long runs with one factor each. Within a block the runs would be shorter than a
 * vector, so the inner layers have a constant geometry instead (Pease, 1968): each pairs the two halves of the block
 * and interleaves its results. Four such shuffles leave the block in the order that parameters.h describes. */
#include "ntruplus/transform.h"

#include "ntruplus/field.h"

#include <stdbool.h>

NtruplusRoots ntruplus_roots_576, ntruplus_roots_864;

static int power(int base, size_t exponent)
{
    int result = 1;
    for (; exponent > 0; exponent /= 2, base = base * base % NTRUPLUS_Q)
        if (exponent % 2)
            result = result * base % NTRUPLUS_Q;
    return result;
}

static int16_t montgomery_form(int value)
{
    return field_reduce((int16_t)(value * FIELD_R % NTRUPLUS_Q));
}

/* The exponent of zeta at a node of the tree of section 6.2, in a layer of `width` nodes. */
static size_t node_exponent(const NtruplusRoots *roots, size_t order, size_t width, size_t node)
{
    if (width == 2)
        return node == 0 ? order / 6 : 5 * order / 6;
    size_t radix = width == 2 * roots->radices[0]                       ? roots->radices[0]
                   : width == 2 * roots->radices[0] * roots->radices[1] ? roots->radices[1]
                                                                        : 2;
    return (node_exponent(roots, order, width / radix, node / radix) + node % radix * order) / radix;
}

/* A node's factor is the root of its first child. Gives the number of leaves. */
static size_t fill_twiddles(const NtruplusRoots *roots, NtruplusTwiddles *twiddles, int zeta, size_t order)
{
    twiddles->sixth = montgomery_form(power(zeta, order / 6));
    twiddles->third = montgomery_form(power(zeta, order / 3));
    size_t width = 2;
    for (size_t layer = 0; layer < NTRUPLUS_OUTER_LAYERS; width *= roots->radices[layer++])
        for (size_t node = 0; node < width; node++)
            twiddles->outer[layer][node] =
                montgomery_form(power(zeta, node_exponent(roots, order, width, node) / roots->radices[layer]));
    for (size_t layer = 0; layer < NTRUPLUS_INNER_LAYERS; layer++, width *= 2) {
        size_t per_block = (size_t)1 << layer;
        for (size_t node = 0; node < width; node++) {
            int16_t factor = montgomery_form(power(zeta, node_exponent(roots, order, width, node) / 2));
            for (size_t i = node % per_block; i < NTRUPLUS_MAX_HALF_BLOCK; i += per_block)
                twiddles->inner[layer][node / per_block][i] = factor;
        }
    }
    return width;
}

static void fill_roots(NtruplusRoots *roots, int zeta, size_t order, size_t second_radix)
{
    roots->radices[0] = 3;
    roots->radices[1] = second_radix;
    size_t leaves = fill_twiddles(roots, &roots->forward, zeta, order);
    fill_twiddles(roots, &roots->inverse, power(zeta, order - 1), order);
    for (size_t leaf = 0; leaf < leaves; leaf++)
        roots->leaves[leaf / NTRUPLUS_BLOCK_LEAVES][leaf % NTRUPLUS_BLOCK_LEAVES] =
            montgomery_form(power(zeta, node_exponent(roots, order, leaves, leaf)));
    int difference = (2 * power(zeta, order / 6) - 1) * (int)(leaves / 2) % NTRUPLUS_Q;
    roots->scale = montgomery_form(power((int)leaves / 2, NTRUPLUS_Q - 2));
    roots->difference_scale = montgomery_form(power(difference, NTRUPLUS_Q - 2));
}

/* Table 5. */
static __attribute__((constructor)) void fill_all_roots(void)
{
    fill_roots(&ntruplus_roots_576, 22, 576, 2);
    fill_roots(&ntruplus_roots_864, 9, 864, 3);
}

/* The two sixth roots of unity add up to 1. */
CPU_INLINE void split_initial(int16_t *f, size_t half, int16_t sixth)
{
    CPU_INDEPENDENT
    for (size_t i = 0; i < half; i++) {
        int16_t low = f[i], high = f[half + i], product = field_multiply(high, sixth);
        f[i] = low + product;
        f[half + i] = low + high - product;
    }
}

CPU_INLINE void join_initial(int16_t *f, size_t half, const NtruplusRoots *roots)
{
    int16_t sixth = roots->forward.sixth, scale = roots->scale, difference_scale = roots->difference_scale;
    CPU_INDEPENDENT
    for (size_t i = 0; i < half; i++) {
        int16_t high = field_multiply(f[i] - f[half + i], difference_scale);
        f[i] = field_reduce(field_multiply(f[i], scale) - field_multiply(high, sixth));
        f[half + i] = field_reduce(high);
    }
}

typedef struct {
    int16_t first, second, third;
} Triple;

/* The values of a + bx + cx^2 at the three cube roots of unity, which add up to 0. */
CPU_INLINE Triple at_cube_roots(int16_t a, int16_t b, int16_t c, int16_t third)
{
    int16_t product = field_multiply(b - c, third);
    return (Triple){a + b + c, a - c + product, a - b - product};
}

CPU_INLINE void run_radix_3(int16_t *f, size_t run, int16_t factor, int16_t third, bool forward)
{
    int16_t square = field_reduce(field_multiply(factor, factor));
    CPU_INDEPENDENT
    for (size_t i = 0; i < run; i++) {
        int16_t a = f[i], b = f[run + i], c = f[2 * run + i];
        Triple out = forward ? at_cube_roots(a, field_multiply(b, factor), field_multiply(c, square), third)
                             : at_cube_roots(a, b, c, third);
        f[i] = forward ? out.first : field_reduce(out.first);
        f[run + i] = forward ? out.second : field_multiply(out.second, factor);
        f[2 * run + i] = forward ? out.third : field_multiply(out.third, square);
    }
}

CPU_INLINE void butterfly(int16_t *first, int16_t *second, int16_t a, int16_t b, int16_t factor, bool forward)
{
    int16_t product = field_multiply(forward ? b : a - b, factor);
    *first = forward ? a + product : field_reduce(a + b);
    *second = forward ? a - product : product;
}

CPU_INLINE void run_radix_2(int16_t *f, size_t run, int16_t factor, bool forward)
{
    CPU_INDEPENDENT
    for (size_t i = 0; i < run; i++)
        butterfly(&f[i], &f[run + i], f[i], f[run + i], factor, forward);
}

CPU_INLINE void outer_layer(const NtruplusParameters *parameters, int16_t *f, size_t layer, bool forward)
{
    const NtruplusRoots *roots = parameters->roots;
    const NtruplusTwiddles *twiddles = forward ? &roots->forward : &roots->inverse;
    size_t nodes = layer == 0 ? 2 : 6, size = parameters->degree / nodes;
    for (size_t node = 0; node < nodes; node++) {
        if (roots->radices[layer] == 3)
            run_radix_3(f + node * size, size / 3, twiddles->outer[layer][node], twiddles->third, forward);
        else
            run_radix_2(f + node * size, size / 2, twiddles->outer[layer][node], forward);
    }
}

CPU_INLINE void inner_layer(const NtruplusParameters *parameters, int16_t *out, const int16_t *in, size_t layer,
                            size_t half, bool forward)
{
    const NtruplusTwiddles *twiddles = forward ? &parameters->roots->forward : &parameters->roots->inverse;
    for (size_t block = 0; block < parameters->blocks; block++, in += 2 * half, out += 2 * half) {
        const int16_t *factors = twiddles->inner[layer][block];
        FIELD_LANES
        for (size_t i = 0; i < half; i++) {
            if (forward)
                butterfly(&out[2 * i], &out[2 * i + 1], in[i], in[half + i], factors[i], true);
            else
                butterfly(&out[i], &out[half + i], in[2 * i], in[2 * i + 1], factors[i], false);
        }
    }
}

CPU_INLINE void inner_layers(const NtruplusParameters *parameters, NtruplusPolynomial *f, bool forward)
{
    NtruplusPolynomial other;
    for (size_t step = 0; step < NTRUPLUS_INNER_LAYERS; step++) {
        size_t layer = forward ? step : NTRUPLUS_INNER_LAYERS - 1 - step;
        int16_t *in = step % 2 ? other.at : f->at, *out = step % 2 ? f->at : other.at;
        if (parameters->leaf_degree == 3)
            inner_layer(parameters, out, in, layer, 3 * NTRUPLUS_BLOCK_LEAVES / 2, forward);
        else
            inner_layer(parameters, out, in, layer, 4 * NTRUPLUS_BLOCK_LEAVES / 2, forward);
    }
}

/* Magnitudes start at q/2, and grow by 3q/2 in a layer of radix 3 and by 3q/4 in one of radix 2. */
CPU_INLINE void transform(const NtruplusParameters *parameters, NtruplusPolynomial *f)
{
    split_initial(f->at, parameters->degree / 2, parameters->roots->forward.sixth);
    outer_layer(parameters, f->at, 0, true);
    outer_layer(parameters, f->at, 1, true);
    inner_layers(parameters, f, true);
}
CPU_KERNEL(ntruplus_transform, transform, (const NtruplusParameters *parameters, NtruplusPolynomial *f),
           (parameters, f))

CPU_INLINE void transform_back(const NtruplusParameters *parameters, NtruplusPolynomial *f)
{
    inner_layers(parameters, f, false);
    outer_layer(parameters, f->at, 1, false);
    outer_layer(parameters, f->at, 0, false);
    join_initial(f->at, parameters->degree / 2, parameters->roots);
}
CPU_KERNEL(ntruplus_transform_back, transform_back, (const NtruplusParameters *parameters, NtruplusPolynomial *f),
           (parameters, f))
