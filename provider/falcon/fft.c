/* Stockham's arrangement of algorithms 1 and 2, which needs no reordering pass. Between stages the array holds `width`
 * interleaved polynomials, those of every width-th coefficient, each as its values: value k of polynomial j stands at
 * k * width + j. */
#include "falcon/fft.h"

#include <math.h>

FALCON_ALIGNED double falcon_roots[FALCON_MAX_DEGREE];

/* Of an angle of at most a half turn, in units of pi / FALCON_MAX_DEGREE. Rounding a small angle loses less. */
static double sine(int angle)
{
    const int quarter_turn = FALCON_MAX_DEGREE / 2;
    const double unit = M_PI / FALCON_MAX_DEGREE;
    if (angle < 0)
        return -sine(-angle);
    if (angle > quarter_turn)
        angle = 2 * quarter_turn - angle;
    return angle > quarter_turn / 2 ? cos((quarter_turn - angle) * unit) : sin(angle * unit);
}

__attribute__((constructor)) static void compute_roots(void)
{
    for (int count = 1; count <= FALCON_MAX_DEGREE / 4; count *= 2) {
        for (int k = 0; k < count; k++) {
            int angle = (4 * k + 1) * (FALCON_MAX_DEGREE / 4 / count);
            Complex root = {sine(FALCON_MAX_DEGREE / 2 - angle), sine(angle)};
            complex_store(falcon_roots, FALCON_MAX_DEGREE / 2, count + k, root);
        }
    }
}

/* Merges 2 * width polynomials into width, or splits them again, doubled. */
CPU_INLINE void run_stage(double *restrict out, const double *restrict in, size_t count, size_t width, bool merging)
{
    size_t roots = count / 2 / width;
    CPU_INDEPENDENT
    for (size_t k = 0; k < roots; k++) {
        Complex root = falcon_root(roots + k);
        CPU_INDEPENDENT
        for (size_t j = 0; j < width; j++) {
            size_t even = 2 * k * width + j, odd = even + width, plus = k * width + j, minus = plus + count / 2;
            if (merging) {
                Complex a = complex_load(in, count, even), b = complex_multiply(complex_load(in, count, odd), root);
                complex_store(out, count, plus, complex_add(a, b));
                complex_store(out, count, minus, complex_subtract(a, b));
            } else {
                Complex a = complex_load(in, count, plus), b = complex_load(in, count, minus);
                complex_store(out, count, even, complex_add(a, b));
                complex_store(out, count, odd, complex_multiply_adjoint(complex_subtract(a, b), root));
            }
        }
    }
}

CPU_INLINE void transform(double *polynomial, size_t degree, bool forward)
{
    FALCON_ALIGNED double spare[FALCON_MAX_DEGREE];
    double *in = polynomial, *out = spare;
    size_t count = degree / 2;
    for (size_t width = forward ? count / 2 : 1; width >= 1 && width < count; width = forward ? width / 2 : width * 2) {
        /* A width that is known when compiling lets narrow stages be vectorised too. */
        if (width == 1)
            run_stage(out, in, count, 1, forward);
        else if (width == 2)
            run_stage(out, in, count, 2, forward);
        else if (width == 4)
            run_stage(out, in, count, 4, forward);
        else
            run_stage(out, in, count, width / 8 * 8, forward);
        double *written = out;
        out = in;
        in = written;
    }
    if (forward && in == polynomial)
        return;
    double scale = forward ? 1 : 1 / (double)count;
    CPU_INDEPENDENT
    for (size_t i = 0; i < 2 * count; i++)
        polynomial[i] = in[i] * scale;
}

CPU_INLINE void to_values(double *polynomial, size_t degree)
{
    transform(polynomial, degree, true);
}
CPU_KERNEL(falcon_fft, to_values, (double *polynomial, size_t degree), (polynomial, degree))

CPU_INLINE void to_coefficients(double *polynomial, size_t degree)
{
    transform(polynomial, degree, false);
}
CPU_KERNEL(falcon_inverse_fft, to_coefficients, (double *polynomial, size_t degree), (polynomial, degree))

CPU_INLINE void transform_integers(double *values, const int16_t *polynomial, size_t degree)
{
    for (size_t i = 0; i < degree; i++)
        values[i] = polynomial[i];
    falcon_fft(values, degree);
}
CPU_KERNEL(falcon_fft_of_integers, transform_integers, (double *values, const int16_t *polynomial, size_t degree),
           (values, polynomial, degree))
