/* The legacy SMO module's eight functions, and calls for moving on from them.
 * Written by cbindgen from src/ffi: `make headers` renews it. */
#ifndef SMO_LEGACY_H
#define SMO_LEGACY_H

#include <stddef.h>
#include <stdint.h>

#ifndef SMO_STATUS_DECLARED
#define SMO_STATUS_DECLARED

/**
 * How a call ended. After any status but `SMO_OK`, `smo_last_error()` gives the cause.
 */
typedef enum smo_status {
  /**
   * Success.
   */
  SMO_OK = 0,
  /**
   * A pointer, count, index or parameter cannot be used.
   */
  SMO_BAD_ARGUMENT = 1,
  /**
   * The rows, labels or weights cannot be used.
   */
  SMO_BAD_DATA = 2,
  /**
   * Training did not reach the tolerance.
   */
  SMO_NOT_CONVERGED = 3,
  /**
   * A callback asked to stop.
   */
  SMO_CANCELLED = 4,
  /**
   * A file could not be read or written.
   */
  SMO_IO_ERROR = 5,
  /**
   * A model file is cut short, damaged or too new.
   */
  SMO_BAD_MODEL = 6,
  /**
   * A fault in the library itself.
   */
  SMO_INTERNAL_ERROR = 7,
  /**
   * The system refused memory that the call cannot do without.
   */
  SMO_OUT_OF_MEMORY = 8,
  /**
   * Training reached `max_steps` before the tolerance, and gave the unfinished model.
   */
  SMO_STEP_LIMIT = 9,
} smo_status;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The cause of this thread's latest failure, or "" if it has had none. Never NULL.
 *
 * Calls that succeed leave it alone. The text is valid until the thread's next failure.
 */
const char *smo_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif /* SMO_STATUS_DECLARED */

#ifndef SMO_LEGACY_OWN_SAMPLE

/**
 * Training data.
 */
typedef struct s_Sample {
  /**
   * The number of rows.
   */
  int countx;
  /**
   * The number of features in a row.
   */
  int countf;
  /**
   * countx * countf values, row by row.
   */
  double *x;
  /**
   * countx labels, each -1 or +1.
   */
  double *y;
} s_Sample;

#else

/* A program that has its own s_Sample defines it, and SMO_LEGACY_OWN_SAMPLE, before this header.
 * If the next line does not compile, that struct does not begin with
 *     int countx; int countf; double *x; double *y;
 * and the library would misread it. */
typedef char smo_legacy_s_Sample_has_another_layout[
    offsetof(s_Sample, countx) == 0 && sizeof(((s_Sample *)0)->countx) == sizeof(int) &&
    offsetof(s_Sample, countf) == sizeof(int) && sizeof(((s_Sample *)0)->countf) == sizeof(int) &&
    offsetof(s_Sample, x) == 2 * sizeof(int) && sizeof(((s_Sample *)0)->x) == sizeof(double *) &&
    offsetof(s_Sample, y) == 2 * sizeof(int) + sizeof(double *) &&
    sizeof(((s_Sample *)0)->y) == sizeof(double *) &&
    /* Only an integer has a remainder, and only a double stays as wide when times a float. */
    sizeof(((s_Sample *)0)->countx % 2) == sizeof(((s_Sample *)0)->countf % 2) &&
    sizeof(((s_Sample *)0)->x[0] * 1.0f) == sizeof(double) &&
    sizeof(((s_Sample *)0)->y[0] * 1.0f) == sizeof(double) ? 1 : -1];

#endif

/**
 * The upper bound on each alpha.
 */
#define SMO_LEGACY_C 1.0

/**
 * How far a row may be from the optimality conditions.
 */
#define SMO_LEGACY_T 0.001

/**
 * The smallest move of an alpha that counts as a step.
 */
#define SMO_LEGACY_EPS 1e-12

/**
 * Other values for the module's macros. Passing NULL for these settings gives the module's own.
 */
typedef struct smo_legacy_settings {
  /**
   * In place of `SMO_LEGACY_C`: above 0.
   */
  double c;
  /**
   * In place of `SMO_LEGACY_T`: above 0.
   */
  double tolerance;
  /**
   * In place of `SMO_LEGACY_EPS`: at least 0.
   */
  double epsilon;
} smo_legacy_settings;

/**
 * What a run gives besides its arrays.
 */
typedef struct smo_legacy_fit {
  /**
   * The threshold: f(x) = w.x - b.
   */
  double b;
  /**
   * The dual objective.
   */
  double objective;
  /**
   * 1 if the finisher ran, else 0.
   */
  int finisher_ran;
} smo_legacy_fit;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The dot product of two rows of `n` values, or NaN for bad input.
 *
 * # Safety
 * `x1` and `x2` hold `n` values.
 */
double svm_kernel(int n, double *x1, double *x2);

/**
 * The decision value f(x) = sum - b, or NaN for bad input.
 *
 * # Safety
 * `alpha` holds `countx` values and `x` holds `countf`.
 */
double svm_parity(s_Sample *sample, double *alpha, double b, double *x);

/**
 * Optimises the alphas of two rows together.
 * Returns 1 if a pair moved, and 0 if not or for bad input.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int svm_smo(s_Sample *sample, double *alpha, double *b, int ind1, int ind2, double *svm_e);

/**
 * If row `ind1` breaks the optimality conditions, tries the next three functions in turn.
 * Returns 1 if a pair moved, and 0 if not or for bad input.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int svm_alpha_choice(s_Sample *sample, double *alpha, double *b, int ind1, double *svm_e);

/**
 * Pairs row `ind1` with the free row whose error is furthest from `e1`.
 * Returns 1 if a pair moved, and 0 if not or for bad input.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int svm_alpha_choice_first(s_Sample *sample,
                           double *alpha,
                           double *b,
                           int ind1,
                           double e1,
                           double *svm_e);

/**
 * Tries each free row as the partner of `ind1`, from a place given by one `rand()`.
 * Returns 1 if a pair moved, and 0 if not or for bad input.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int svm_alpha_choice_second(s_Sample *sample, double *alpha, double *b, int ind1, double *svm_e);

/**
 * Tries every row as the partner of `ind1`, from a place given by one `rand()`.
 * Returns 1 if a pair moved, and 0 if not or for bad input.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int svm_alpha_choice_random(s_Sample *sample, double *alpha, double *b, int ind1, double *svm_e);

/**
 * `svm_smo` with settings.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int smo_legacy_smo(const struct smo_legacy_settings *settings,
                   const s_Sample *sample,
                   double *alpha,
                   double *b,
                   int ind1,
                   int ind2,
                   double *svm_e);

/**
 * `svm_alpha_choice` with settings.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int smo_legacy_alpha_choice(const struct smo_legacy_settings *settings,
                            const s_Sample *sample,
                            double *alpha,
                            double *b,
                            int ind1,
                            double *svm_e);

/**
 * `svm_alpha_choice_first` with settings.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int smo_legacy_alpha_choice_first(const struct smo_legacy_settings *settings,
                                  const s_Sample *sample,
                                  double *alpha,
                                  double *b,
                                  int ind1,
                                  double e1,
                                  double *svm_e);

/**
 * `svm_alpha_choice_second` with settings.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int smo_legacy_alpha_choice_second(const struct smo_legacy_settings *settings,
                                   const s_Sample *sample,
                                   double *alpha,
                                   double *b,
                                   int ind1,
                                   double *svm_e);

/**
 * `svm_alpha_choice_random` with settings.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
int smo_legacy_alpha_choice_random(const struct smo_legacy_settings *settings,
                                   const s_Sample *sample,
                                   double *alpha,
                                   double *b,
                                   int ind1,
                                   double *svm_e);

/**
 * Seeds `rand()` from the clock, trains, and prints the alphas above 0 and then f(x) at the
 * points that are all 0 and all 5. For bad input it prints no model.
 *
 * # Safety
 * The sample's arrays are as long as its counts say.
 */
void svm(s_Sample *sample);

/**
 * Trains as `svm` does, without printing. If `seed` is NULL it draws from `rand()`, which it
 * does not seed; otherwise it leaves `rand()` alone.
 *
 * Pass NULL for an output that you do not want. Outputs are written only on success.
 *
 * # Safety
 * `alpha` has room for `countx` values and `w` for `countf`.
 */
smo_status smo_legacy_train(const struct smo_legacy_settings *settings,
                            const s_Sample *sample,
                            const uint64_t *seed,
                            double *alpha,
                            double *w,
                            struct smo_legacy_fit *fit);

/**
 * Trains with the simplified SMO, whose loop ends after `passes` passes in a row that move
 * nothing. The finisher always runs. The outputs are those of `smo_legacy_train`.
 *
 * # Safety
 * `alpha` has room for `countx` values and `w` for `countf`.
 */
smo_status smo_legacy_train_simplified(const s_Sample *sample,
                                       double c,
                                       double tolerance,
                                       int passes,
                                       uint64_t seed,
                                       double *alpha,
                                       double *w,
                                       struct smo_legacy_fit *fit);

/**
 * Writes to `violation` how far the worst row is from the optimality conditions, with every
 * f(x) recomputed. The state is right if that is at most the tolerance.
 *
 * # Safety
 * `alpha` holds `countx` values.
 */
smo_status smo_legacy_violation(const struct smo_legacy_settings *settings,
                                const s_Sample *sample,
                                const double *alpha,
                                double b,
                                double *violation);

/**
 * Takes any state to the optimum, and sets every `svm_e[i]` to f(x) - y. A failure changes
 * nothing.
 *
 * # Safety
 * `alpha` and `svm_e` hold `countx` values each.
 */
smo_status smo_legacy_finish(const struct smo_legacy_settings *settings,
                             const s_Sample *sample,
                             double *alpha,
                             double *b,
                             double *svm_e);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif /* SMO_LEGACY_H */
