/* The sizes of the numbers are secret too, so the work follows a fixed schedule that suits nearly every f and g. For
 * the rest it gives a wrong F, and key generation draws again. */
#include "falcon/solve.h"

#include "common/secret.h"
#include "falcon/bezout.h"
#include "falcon/fft.h"

#include <math.h>

/* Bounds on the coefficients of f and g after taking this many field norms, in bits. Each norm about doubles the size;
 * the bounds lie four or more standard deviations above the mean, for both degrees. */
static const int norm_bits[FALCON_MAX_LOG_DEGREE + 1] = {5, 13, 27, 54, 110, 216, 420, 826, 1630, 3230, 6400};

/* The bits by which one pass of Reduce shortens F and G, by the logarithm of the degree. A pass gains the precision of
 * a double less the spread between the values of (f, g) at different roots. That spread grows with each norm taken,
 * until at degree 2 there is one value. */
static const int pass_bits[FALCON_MAX_LOG_DEGREE + 1] = {0, 44, 10, 10, 14, 20, 24, 28, 30, 20, 30};

enum {
    /* The top digits of f and g that are looked at: enough to reach well below the smallest likely size, and few enough
     * for their square to be a double. */
    WINDOW_DIGITS = 7,
    QUOTIENT_BITS = 51, /* what falcon_round can give */
};

/* Equation 3.25. */
static void take_norm(FalconSolver *solver, Big *norm, const Big *value, int bits)
{
    Big *even = &solver->scratch[0], *odd = &solver->scratch[1], *square = &solver->scratch[2];
    big_split(even, odd, value);
    big_multiply(norm, even, even);
    big_multiply(square, odd, odd);
    big_multiply_by_x(square);
    big_resize(norm, bits);
    big_subtract_shifted(norm, square, 0);
}

/* Lines 11 and 12: value(x^2) other(-x). */
static void lift(FalconSolver *solver, Big *value, const Big *other)
{
    Big *even = &solver->scratch[0], *odd = &solver->scratch[1], *products = &solver->scratch[2];
    big_split(even, odd, other);
    big_negate(odd);
    big_multiply(&products[0], value, even);
    big_multiply(&products[1], value, odd);
    big_merge(value, &products[0], &products[1]);
}

/* f / (f f* + g g*) and g / (f f* + g g*), times 2^(56 first_digit). */
static void set_weights(FalconSolver *solver, const Big pair[2], size_t first_digit)
{
    size_t count = pair->degree / 2;
    for (int side = 0; side < 2; side++) {
        big_approximate(solver->weights[side], &pair[side], first_digit);
        falcon_fft(solver->weights[side], pair->degree);
    }
    for (size_t k = 0; k < count; k++) {
        Complex f = complex_load(solver->weights[0], count, k), g = complex_load(solver->weights[1], count, k);
        double inverse = 1 / (complex_norm(f) + complex_norm(g));
        complex_store(solver->weights[0], count, k, complex_scale(f, inverse));
        complex_store(solver->weights[1], count, k, complex_scale(g, inverse));
    }
}

/* Line 2 of algorithm 7, divided by 2^shift before rounding. */
static void estimate_quotient(FalconSolver *solver, Big *quotient, size_t first_digit, int shift)
{
    size_t degree = quotient->degree, count = degree / 2;
    /* With no digit of f left out, f may be small, and then the digit below the shift counts. */
    size_t skipped = (size_t)shift / BIG_DIGIT_BITS;
    skipped -= skipped > 0 && first_digit == 0;
    for (int side = 0; side < 2; side++) {
        big_approximate(solver->approximations[side], &solver->solution[side], first_digit + skipped);
        falcon_fft(solver->approximations[side], degree);
    }
    double *values = solver->approximations[0];
    for (size_t k = 0; k < count; k++) {
        Complex terms[2];
        for (int side = 0; side < 2; side++)
            terms[side] = complex_multiply_adjoint(complex_load(solver->approximations[side], count, k),
                                                   complex_load(solver->weights[side], count, k));
        complex_store(values, count, k, complex_add(terms[0], terms[1]));
    }
    falcon_inverse_fft(values, degree);
    double scale = ldexp(1, (int)skipped * BIG_DIGIT_BITS - shift);
    for (size_t i = 0; i < degree; i++)
        quotient->digits[i] = falcon_round(values[i] * scale);
}

/* Algorithm 7, for a quotient below 2^shift. */
static void reduce(FalconSolver *solver, const Big pair[2], int shift)
{
    Big *quotient = &solver->scratch[0], *product = &solver->scratch[1];
    int log_degree = __builtin_ctzll(pair->degree), step = pass_bits[log_degree];
    size_t digits = big_digit_count(pair->bits), first_digit = digits > WINDOW_DIGITS ? digits - WINDOW_DIGITS : 0;
    set_weights(solver, pair, first_digit);
    /* Where the spread is small, so is the quotient, and saying so allows a faster product. */
    big_set_zero(quotient, pair->degree, pair->degree >= 512 ? step + 1 : QUOTIENT_BITS);
    while (shift > 0) {
        shift = shift > step ? shift - step : 0;
        estimate_quotient(solver, quotient, first_digit, shift);
        for (int side = 0; side < 2; side++) {
            big_multiply(product, quotient, &pair[side]);
            big_resize(&solver->solution[side], product->bits + shift);
            big_subtract_shifted(&solver->solution[side], product, shift);
        }
    }
    for (int side = 0; side < 2; side++)
        big_resize(&solver->solution[side], pair->bits + log_degree / 2 + 1);
}

FalconOutcome falcon_solve(FalconSolver *solver, FalconTrapdoor *trapdoor, unsigned log_degree)
{
    size_t degree = (size_t)1 << log_degree;
    for (int side = 0; side < 2; side++) {
        big_set_zero(&solver->norms[0][side], degree, norm_bits[0]);
        for (size_t i = 0; i < degree; i++)
            solver->norms[0][side].digits[i] = side == 0 ? trapdoor->f[i] : trapdoor->g[i];
        for (unsigned depth = 1; depth <= log_degree; depth++)
            take_norm(solver, &solver->norms[depth][side], &solver->norms[depth - 1][side], norm_bits[depth]);
    }

    Big *solution = solver->solution;
    if (!falcon_bezout(&solution[0], &solution[1], &solver->norms[log_degree][0], &solver->norms[log_degree][1]))
        return FALCON_NO_SOLUTION;

    for (unsigned depth = log_degree; depth-- > 0;) {
        const Big *pair = solver->norms[depth];
        /* The solution below is about k (N(f), N(g)) for a small k, so the quotient here is k(x^2) f(-x) g(-x). */
        int quotient_bits = solution->bits - norm_bits[depth + 1] + 2 * pair->bits + (int)(log_degree - depth);
        lift(solver, &solution[0], &pair[1]);
        lift(solver, &solution[1], &pair[0]);
        reduce(solver, pair, quotient_bits);
    }

    int64_t slack = 0;
    for (size_t i = 0; i < degree; i++) {
        slack |= (INT8_MAX - solution->digits[i]) | (INT8_MAX + solution->digits[i]);
        trapdoor->big_f[i] = (int16_t)solution->digits[i];
    }
    return secret_reveal(slack >= 0) ? FALCON_SOLVED : FALCON_TOO_LARGE;
}
