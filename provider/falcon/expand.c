#include "falcon/expand.h"

#include "falcon/ring.h"

/* Equation 3.35: G = g F / f = h F modulo q. */
static bool complete_basis(const FalconParameters *parameters, FalconExpanded *expanded, const FalconTrapdoor *trapdoor)
{
    FALCON_ALIGNED int16_t big_g[FALCON_MAX_DEGREE], transformed_h[FALCON_MAX_DEGREE];
    size_t degree = parameters->degree;
    if (!secret_reveal(falcon_ring_divide(expanded->h, trapdoor->g, trapdoor->f, parameters->log_degree)))
        return false;
    memcpy(transformed_h, expanded->h, degree * sizeof *transformed_h);
    falcon_ring_transform(transformed_h, parameters->log_degree);
    memcpy(big_g, trapdoor->big_f, degree * sizeof *big_g);
    falcon_ring_multiply(big_g, transformed_h, parameters->log_degree);

    falcon_fft_of_integers(expanded->f, trapdoor->f, degree);
    falcon_fft_of_integers(expanded->g, trapdoor->g, degree);
    falcon_fft_of_integers(expanded->big_f, trapdoor->big_f, degree);
    falcon_fft_of_integers(expanded->big_g, big_g, degree);

    int slack = 0;
    for (size_t i = 0; i < degree; i++)
        slack |= (INT8_MAX - big_g[i]) | (INT8_MAX + big_g[i]);
    return secret_reveal(slack >= 0);
}

/* The error of f G - g F = q is an integer polynomial, so unless it is zero its values have a mean square of 1 or more.
 */
static bool solves_equation(const FalconExpanded *expanded, size_t count)
{
    double error = 0;
    for (size_t k = 0; k < count; k++) {
        Complex determinant = complex_subtract(
            complex_multiply(complex_load(expanded->f, count, k), complex_load(expanded->big_g, count, k)),
            complex_multiply(complex_load(expanded->g, count, k), complex_load(expanded->big_f, count, k)));
        determinant.real -= FALCON_Q;
        error += complex_norm(determinant);
    }
    return error < 1;
}

/* Algorithm 8 for the Gram matrix of the basis, whose determinant is q^2. A diagonal is self-adjoint: its values are
 * real. */
static void decompose_root(double *node, double *diagonals, const FalconExpanded *expanded, size_t count)
{
    CPU_INDEPENDENT
    for (size_t k = 0; k < count; k++) {
        Complex f = complex_load(expanded->f, count, k), g = complex_load(expanded->g, count, k);
        Complex below = complex_add(complex_multiply_adjoint(complex_load(expanded->big_g, count, k), g),
                                    complex_multiply_adjoint(complex_load(expanded->big_f, count, k), f));
        diagonals[k] = complex_norm(f) + complex_norm(g);
        double inverse = 1 / diagonals[k];
        complex_store(node, FALCON_NODE_STRIDE, k, complex_scale(below, inverse));
        diagonals[count + k] = (double)FALCON_Q * FALCON_Q * inverse;
    }
}

/* Lines 8 to 10 of algorithm 9, then algorithm 8, in place. With a and b the diagonal's values at a root and at its
 * negative, D00 = (a + b) / 2 and D11 = a b / D00, a form in which nothing cancels. */
static void decompose(double *node, double *diagonal, size_t count)
{
    CPU_INDEPENDENT
    for (size_t k = 0; k < count; k++) {
        double a = diagonal[k], b = diagonal[count + k], inverse = 1 / (a + b);
        complex_store(node, FALCON_NODE_STRIDE, k, complex_scale(falcon_root(count + k), (a - b) * inverse));
        diagonal[k] = 0.5 * (a + b);
        diagonal[count + k] = 2 * a * b * inverse;
    }
}

bool falcon_expand(const FalconParameters *parameters, FalconExpanded *expanded, const FalconTrapdoor *trapdoor)
{
    size_t degree = parameters->degree;
    if (!complete_basis(parameters, expanded, trapdoor) || !secret_reveal(solves_equation(expanded, degree / 2)))
        return false;

    FALCON_ALIGNED double diagonals[FALCON_MAX_DEGREE] = {0};
    unsigned row = parameters->log_degree - 1;
    decompose_root(expanded->nodes[row], diagonals, expanded, degree / 2);
    while (row-- > 0)
        for (size_t start = 0, count = (size_t)1 << row; start < degree; start += 2 * count)
            decompose(expanded->nodes[row] + start / 2, diagonals + start, count);

    /* Leaves come in pairs whose product is q^2, so this also keeps every deviation below sigma_max. */
    int64_t slack = 0;
    for (size_t i = 0; i < degree; i++) {
        double room = FALCON_MAX_SQUARED_LENGTH - diagonals[i];
        int64_t sign;
        memcpy(&sign, &room, sizeof sign);
        slack |= sign;
    }
    if (!secret_reveal(slack >= 0))
        return false;
    double inverse_variance = 1 / (parameters->sigma * parameters->sigma), sigma_min = parameters->sigma_min;
    for (size_t i = 0; i < degree; i++)
        expanded->leaves[i] = falcon_leaf(diagonals[i] * inverse_variance, sigma_min);
    secret_publish(expanded->h, degree * sizeof *expanded->h);
    return true;
}
