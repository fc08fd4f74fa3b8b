/* Support vector machines: training, prediction and model files.
 * Written by cbindgen from src/ffi: `make headers` renews it. */
#ifndef SMO_H
#define SMO_H

#include <stdbool.h>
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

/**
 * Data format, or header: told from the content.
 */
#define SMO_DETECT 0

/**
 * Data format: CSV and its relatives.
 */
#define SMO_DATA_TABLE 1

/**
 * Data format: LIBSVM's sparse text.
 */
#define SMO_DATA_LIBSVM 2

/**
 * Data format: a table after a first line of `rows,columns`.
 */
#define SMO_DATA_COUNTED 3

/**
 * Added to a data format: a table's first feature is index 0 of LIBSVM text.
 */
#define SMO_ZERO_BASED 256

/**
 * Added to a data format: a table's first feature is index 1 of LIBSVM text.
 */
#define SMO_ONE_BASED 512

/**
 * Header: the table starts with column names.
 */
#define SMO_WITH_HEADER 1

/**
 * Header: the table starts with its first row.
 */
#define SMO_WITHOUT_HEADER 2

/**
 * Gaps: a number gets the training median and a flag, and text a category of its own.
 */
#define SMO_MISSING_FILL 1

/**
 * Gaps: the file is refused.
 */
#define SMO_MISSING_REFUSE 2

/**
 * Letter case: labels or categories that differ only in it are one.
 */
#define SMO_CASE_SAME 1

/**
 * Letter case: they are different ones.
 */
#define SMO_CASE_DISTINCT 2

/**
 * Model format: our own, which keeps everything, exact to the bit.
 */
#define SMO_FORMAT_SMO 0

/**
 * Model format: LIBSVM's text, which cannot hold scaling, or labels other than whole numbers.
 */
#define SMO_FORMAT_LIBSVM 1

/**
 * Task: classification, with the cost `c`.
 */
#define SMO_C_SVC 0

/**
 * Task: classification, with `nu` bounding the share of margin errors.
 */
#define SMO_NU_SVC 1

/**
 * Task: telling usual rows (+1) from outliers (-1).
 */
#define SMO_ONE_CLASS 2

/**
 * Task: regression, with a `tube` of given width.
 */
#define SMO_EPSILON_SVR 3

/**
 * Task: regression, with `nu` setting the tube.
 */
#define SMO_NU_SVR 4

/**
 * Kernel: u.v
 */
#define SMO_LINEAR 0

/**
 * Kernel: (gamma u.v + coef0)^degree
 */
#define SMO_POLYNOMIAL 1

/**
 * Kernel: exp(-gamma |u - v|^2)
 */
#define SMO_RBF 2

/**
 * Kernel: tanh(gamma u.v + coef0)
 */
#define SMO_SIGMOID 3

/**
 * Kernel: column `j` of a row is its kernel value against training row `j`.
 */
#define SMO_PRECOMPUTED 4

/**
 * Scale: use the values as they are.
 */
#define SMO_SCALE_NONE 0

/**
 * Scale: mean 0 and standard deviation 1. Sparse rows are not centred.
 */
#define SMO_SCALE_STANDARD 1

/**
 * Scale: from -1 to 1.
 */
#define SMO_SCALE_RANGE 2

/**
 * Metric: RMSE for regression, balanced accuracy with `balanced`, and else accuracy.
 */
#define SMO_USUAL_METRIC 0

/**
 * Metric: the share of rows that are predicted right.
 */
#define SMO_ACCURACY 1

/**
 * Metric: the mean of the classes' recalls.
 */
#define SMO_BALANCED_ACCURACY 2

/**
 * Metric: the F1 of the later class, or of the earlier if that is under half its size. With more
 * than two classes, the mean of theirs.
 */
#define SMO_F1 3

/**
 * Metric: the area under the ROC curve, for two classes or one-class.
 */
#define SMO_AUC 4

/**
 * Metric: the root mean squared error.
 */
#define SMO_RMSE 5

/**
 * Metric: the mean absolute error.
 */
#define SMO_MAE 6

/**
 * Checked rows with their labels and weights. Many threads can train on it at once.
 */
typedef struct smo_data smo_data;

/**
 * A trained model. It never changes, so any number of threads can use it at once.
 */
typedef struct smo_model smo_model;

/**
 * The points that a search tried, smoothest first.
 */
typedef struct smo_trials smo_trials;

/**
 * A matrix of finite numbers in the caller's memory, one row per sample.
 *
 * Dense: `values` has `count * features` numbers, row by row, and `starts` is NULL.
 * Sparse (CSR): row `i` is entries `starts[i]` up to `starts[i + 1]` of `columns` and `values`.
 *
 * Start from `smo_dense` or an initialiser, so that the fields that you do not use are zero.
 */
typedef struct smo_rows {
  /**
   * The number of rows.
   */
  size_t count;
  /**
   * The number of columns.
   */
  size_t features;
  /**
   * The values.
   */
  const double *values;
  /**
   * Sparse only: `count + 1` offsets, rising from 0.
   */
  const size_t *starts;
  /**
   * Sparse only: each value's column, from 0 and rising within a row.
   */
  const uint32_t *columns;
  /**
   * In place of `values`.
   */
  const float *floats;
  /**
   * With `columns32`, in place of `starts` and `columns`.
   */
  const int32_t *starts32;
  /**
   * See `starts32`.
   */
  const int32_t *columns32;
  /**
   * With `columns64`, in place of `starts` and `columns`.
   */
  const int64_t *starts64;
  /**
   * See `starts64`.
   */
  const int64_t *columns64;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[2];
} smo_rows;

/**
 * Multiplies the weight of one class's rows.
 */
typedef struct smo_class_weight {
  /**
   * The class's label. Numbers go by value, so "1" also names "+1" and 1.0.
   */
  const char *label;
  /**
   * A finite number of 0 or more.
   */
  double weight;
} smo_class_weight;

/**
 * Training parameters. Start from `smo_default_params()`.
 */
typedef struct smo_params {
  /**
   * `SMO_C_SVC` by default.
   */
  int task;
  /**
   * `SMO_RBF` by default.
   */
  int kernel;
  /**
   * The polynomial kernel's power; 3.
   */
  int degree;
  /**
   * `SMO_SCALE_NONE` by default. The model keeps the scaling and applies it at prediction.
   */
  int scale;
  /**
   * The kernel's gamma; 0, which means 1 / features.
   */
  double gamma;
  /**
   * The constant term of the polynomial and sigmoid kernels; 0.
   */
  double coef0;
  /**
   * The cost of an error, for C-SVC and both regressions; 1. `INFINITY` asks for a hard margin.
   */
  double c;
  /**
   * For nu-SVC, nu-SVR and one-class: above 0, and at most 1; 0.5.
   */
  double nu;
  /**
   * For epsilon-SVR: errors up to this size cost nothing; 0.1.
   */
  double tube;
  /**
   * The largest KKT gap that counts as converged; 0.001.
   */
  double tolerance;
  /**
   * Memory for stored kernel values, in MiB; 100.
   */
  double cache_mb;
  /**
   * Seeds the folds of cross-validation, tuning and probabilities; 1.
   */
  uint64_t seed;
  /**
   * `class_weight_count` weights; none.
   */
  const struct smo_class_weight *class_weights;
  /**
   * How many `class_weights` there are.
   */
  size_t class_weight_count;
  /**
   * Whether every class gets the same total weight, before `class_weights`; false.
   */
  bool balanced;
  /**
   * Whether the model also learns to give probabilities; false.
   */
  bool probability;
  /**
   * Whether settled rows are set aside while solving; true.
   */
  bool shrinking;
  /**
   * Whether a `gamma` of 0 means 1 / (features * the variance of all values); false.
   */
  bool gamma_by_variance;
  /**
   * The most steps for each decision function; 0, for no limit. See `SMO_STEP_LIMIT`.
   */
  uint64_t max_steps;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[16];
} smo_params;

/**
 * How to read a data file. All zeros, or NULL, gives the defaults.
 */
typedef struct smo_read_options {
  /**
   * A table's label column: its name, its number from 1, or "none". NULL means the last.
   */
  const char *label;
  /**
   * `ignore_count` columns of a table to drop: names, numbers from 1, or ranges such as "3-7".
   */
  const char *const *ignore;
  /**
   * How many there are.
   */
  size_t ignore_count;
  /**
   * `SMO_DETECT`, `SMO_DATA_TABLE`, `SMO_DATA_LIBSVM` or `SMO_DATA_COUNTED`. Add
   * `SMO_ZERO_BASED` or `SMO_ONE_BASED` to say how LIBSVM text counts.
   */
  int format;
  /**
   * `SMO_DETECT`, `SMO_WITH_HEADER` or `SMO_WITHOUT_HEADER`.
   */
  int header;
  /**
   * The only `column_count` columns to use, even if they are ids or all-distinct text.
   */
  const char *const *columns;
  /**
   * How many there are; 0 uses all that can help.
   */
  size_t column_count;
  /**
   * `categorical_count` columns whose numbers are codes for categories.
   */
  const char *const *categorical;
  /**
   * How many there are.
   */
  size_t categorical_count;
  /**
   * `gap_count` marks of a gap besides an empty cell. NULL means the usual ones, or the model's.
   */
  const char *const *gaps;
  /**
   * How many there are.
   */
  size_t gap_count;
  /**
   * In training, a column that is no feature but says which rows belong together, or NULL.
   */
  const char *group_column;
  /**
   * In training, a column that is no feature but holds each row's weight, or NULL.
   */
  const char *weight_column;
  /**
   * `SMO_MISSING_FILL` or `SMO_MISSING_REFUSE`. 0 fills in training, and then follows the model.
   */
  int missing;
  /**
   * `SMO_CASE_SAME` or `SMO_CASE_DISTINCT`. 0 follows the model, or else refuses such spellings.
   */
  int letter_case;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[8];
} smo_read_options;

/**
 * One decision function: f(x) = the sum of `coefficients[i]` * K(x, support vector `vectors[i]`),
 * less `b`. The arrays live as long as the model.
 */
typedef struct smo_decision {
  /**
   * The index of the class that negative values stand for; 0 unless the model classifies.
   */
  size_t earlier_class;
  /**
   * The index of the class that positive values stand for; 0 unless the model classifies.
   */
  size_t later_class;
  /**
   * The length of both arrays.
   */
  size_t count;
  /**
   * Rising row numbers in `smo_model_support_vectors`.
   */
  const uint32_t *vectors;
  /**
   * A coefficient for each of them.
   */
  const double *coefficients;
  /**
   * The offset.
   */
  double b;
  /**
   * The solver's steps; 0 for a model from a file, which does not keep them.
   */
  uint64_t steps;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[4];
} smo_decision;

/**
 * What a model is. A number that it lacks, or that LIBSVM's files do not keep, is NaN.
 */
typedef struct smo_model_info {
  /**
   * `SMO_C_SVC` or another task.
   */
  int task;
  /**
   * `SMO_RBF` or another kernel.
   */
  int kernel;
  /**
   * The polynomial kernel's power, or 0.
   */
  int degree;
  /**
   * `SMO_SCALE_NONE` or another scale.
   */
  int scale;
  /**
   * The number of columns in the training rows.
   */
  size_t features;
  /**
   * The number of classes; 0 unless it classifies.
   */
  size_t classes;
  /**
   * The number of support vectors.
   */
  size_t support_vectors;
  /**
   * How many values `smo_decision_values` gives for each row.
   */
  size_t decision_values;
  /**
   * How many values `smo_probabilities` gives for each row; 0 if it cannot.
   */
  size_t probabilities;
  /**
   * The kernel's gamma.
   */
  double gamma;
  /**
   * The kernel's constant term.
   */
  double coef0;
  /**
   * The cost C. For a hard margin, the least C that gives this model.
   */
  double c;
  /**
   * nu. If nu-SVC had to raise it, the greatest that a pair of classes was trained at.
   */
  double nu;
  /**
   * The half-width of the regression tube: for nu-SVR, the one that it found.
   */
  double tube;
  /**
   * The maximised dual objective, summed over pairs of classes.
   */
  double objective;
  /**
   * The KKT gap reached, for the worst pair.
   */
  double kkt_gap;
  /**
   * Regression with `probability`: the scale of a Laplace distribution of the errors.
   */
  double error_scale;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[16];
} smo_model_info;

/**
 * How a long call runs. None of it changes the result. All zeros, or NULL, gives the defaults.
 *
 * The callbacks may come from any thread, but one at a time and never after the call returns.
 */
typedef struct smo_control {
  /**
   * The most threads to use. 0 means `OMP_NUM_THREADS` if it is set, else one per core.
   */
  size_t threads;
  /**
   * Called now and then with an estimate of the share done, from 0 to 1. May be NULL.
   */
  void (*progress)(double done, void *context);
  /**
   * Polled often. Returning true ends the call with `SMO_CANCELLED`. May be NULL.
   */
  bool (*cancelled)(void *context);
  /**
   * Handed to both callbacks.
   */
  void *context;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[4];
} smo_control;

/**
 * The values that tuning tries. A list with a count of 0 is chosen from the data.
 */
typedef struct smo_grid {
  /**
   * Values of C.
   */
  const double *c;
  /**
   * How many there are.
   */
  size_t c_count;
  /**
   * Values of gamma, for kernels that have one.
   */
  const double *gamma;
  /**
   * How many there are.
   */
  size_t gamma_count;
  /**
   * Values of the tube, for epsilon-SVR.
   */
  const double *tube;
  /**
   * How many there are.
   */
  size_t tube_count;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[8];
} smo_grid;

/**
 * How rows are divided. All zeros gives 5 folds, stratified by class and drawn by the seed.
 * Set at most one of `groups`, `of_rows` and `ordered`.
 */
typedef struct smo_folds {
  /**
   * The number of folds; 0 means 5.
   */
  size_t count;
  /**
   * NULL, or each row's group. A group's rows stay together.
   */
  const uint32_t *groups;
  /**
   * NULL, or each row's fold, by any numbers. `count` is then not read.
   */
  const uint32_t *of_rows;
  /**
   * Whether to test only on rows that follow those trained on.
   */
  bool ordered;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[8];
} smo_folds;

/**
 * What to search, and how to judge it. All zeros, or NULL, gives the defaults.
 */
typedef struct smo_search_options {
  /**
   * Every combination of the values given is tried; the rest are searched for.
   */
  struct smo_grid grid;
  /**
   * Values of nu. Without any it is `params->nu`, except that one-class with labelled outliers
   * searches for it.
   */
  const double *nu;
  /**
   * How many there are.
   */
  size_t nu_count;
  /**
   * How the rows are divided.
   */
  struct smo_folds folds;
  /**
   * The share of the rows, below 1, that the search does not see and its choice is tested on.
   */
  double holdout;
  /**
   * `SMO_ACCURACY` or another metric. One-class's usual one is balanced accuracy.
   */
  int metric;
  /**
   * Forbids the search to balance uneven classes, as it may where that scores better.
   */
  bool keep_weights;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[8];
} smo_search_options;

/**
 * A model's scores on rows that it was not trained on. They are NaN where there are none.
 */
typedef struct smo_estimate {
  /**
   * What `score`, `spread` and `guess` are measured in.
   */
  int metric;
  /**
   * Of all the folds together, or for the AUC the mean of theirs.
   */
  double score;
  /**
   * The standard deviation of the folds' scores.
   */
  double spread;
  /**
   * The score of always guessing the commonest class, or the mean.
   */
  double guess;
  /**
   * The accuracy, or for regression the RMSE, whatever the metric.
   */
  double plain;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[4];
} smo_estimate;

/**
 * One point that a search tried. A parameter that its task or kernel lacks is NaN.
 */
typedef struct smo_trial {
  /**
   * The cost C.
   */
  double c;
  /**
   * The kernel's gamma.
   */
  double gamma;
  /**
   * nu.
   */
  double nu;
  /**
   * Epsilon-SVR's tube.
   */
  double tube;
  /**
   * Whether the classes were balanced.
   */
  bool balanced;
  /**
   * By cross-validation; NaN if a fit did not converge.
   */
  struct smo_estimate estimate;
  /**
   * On the holdout; NaN for all but the best point.
   */
  struct smo_estimate holdout;
  /**
   * Zeros, kept for later releases.
   */
  uint64_t reserved[8];
} smo_trial;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, such as "1.2.3".
 */
const char *smo_version(void);

/**
 * Rows with a number each: a class label or a regression target. The targets are copied.
 *
 * # Safety
 * The arrays of `rows` are NOT copied: keep them alive and unchanged until `smo_data_free`.
 * `targets` has `rows.count` values, or is NULL for one-class.
 */
smo_status smo_data_new(struct smo_rows rows, const double *targets, struct smo_data **data);

/**
 * Rows with a class label each, as UTF-8 text. The labels are copied.
 *
 * # Safety
 * The arrays of `rows` are NOT copied: keep them alive and unchanged until `smo_data_free`.
 * `labels` has `rows.count` strings.
 */
smo_status smo_data_new_labelled(struct smo_rows rows,
                                 const char *const *labels,
                                 struct smo_data **data);

/**
 * Weights the rows: 2 counts a row twice, and 0 leaves it out. The weights are copied.
 *
 * # Safety
 * `weights` has a value for each row, and no other thread is using `data`.
 */
smo_status smo_data_set_weights(struct smo_data *data, const double *weights);

/**
 * The rows, for prediction. For NULL, rows that every call refuses.
 *
 * # Safety
 * The arrays live as long as `data`.
 */
struct smo_rows smo_data_rows(const struct smo_data *data);

/**
 * Each row's target. If the labels are not all numbers, it is its class's place in sorted order.
 * A row without a label, in a file to predict, gets NaN.
 *
 * # Safety
 * `targets` has room for a value for each row.
 */
smo_status smo_data_targets(const struct smo_data *data, double *targets);

/**
 * The class label of row `row` (from 0), or NULL if there is no such row or it has none as text.
 *
 * # Safety
 * The text lives as long as `data`.
 */
const char *smo_data_label(const struct smo_data *data, size_t row);

/**
 * Frees data. NULL is allowed.
 *
 * # Safety
 * Nothing uses `data` afterwards.
 */
void smo_data_free(struct smo_data *data);

/**
 * Reads a file to train on: a table or LIBSVM's text, plain or packed by gzip, bzip2 or xz. The
 * task and kernel of `params` say what its labels and rows are.
 *
 * # Safety
 * `params` and `options` may be NULL, for the defaults. Free `*data` with `smo_data_free`.
 */
smo_status smo_data_read(const struct smo_params *params,
                         const char *path,
                         const struct smo_read_options *options,
                         struct smo_data **data);

/**
 * Reads a file for `model` to predict, with or without labels. Named columns may be in any order.
 *
 * # Safety
 * `options` may be NULL, for the defaults. Free `*data` with `smo_data_free`.
 */
smo_status smo_data_read_for(const struct smo_model *model,
                             const char *path,
                             const struct smo_read_options *options,
                             struct smo_data **data);

/**
 * Fills in `*decision` with decision function `index`, in the order of `smo_decision_values`.
 *
 * # Safety
 * `model` has not been freed.
 */
smo_status smo_model_decision(const struct smo_model *model,
                              size_t index,
                              struct smo_decision *decision);

/**
 * The support vectors, after scaling, grouped by class. For NULL, rows that every call refuses.
 * A large linear model from a file has each decision function's weights in their place, so go by
 * the `count` of these rows.
 *
 * # Safety
 * The arrays live as long as `model`.
 */
struct smo_rows smo_model_support_vectors(const struct smo_model *model);

/**
 * The training row, from 0, that each support vector is; or NULL for a model from a file.
 *
 * # Safety
 * The array lives as long as `model`.
 */
const uint32_t *smo_model_support_rows(const struct smo_model *model);

/**
 * The scaling: before the kernel, feature `j` becomes `(x - shifts[j]) * factors[j]`.
 *
 * # Safety
 * Both arrays have room for the model's `features`.
 */
smo_status smo_model_scaling(const struct smo_model *model, double *shifts, double *factors);

/**
 * The name of feature `index` (from 0), or NULL if there is no such feature or it has no name.
 *
 * # Safety
 * The text lives as long as `model`.
 */
const char *smo_model_feature_name(const struct smo_model *model, size_t index);

/**
 * Fills in `*info`.
 *
 * # Safety
 * `model` has not been freed.
 */
smo_status smo_model_describe(const struct smo_model *model, struct smo_model_info *info);

/**
 * The label of class `index` (from 0) as it was written, or NULL if there is no such class.
 * `smo_predict_classes` gives such indices.
 *
 * # Safety
 * The text lives as long as `model`.
 */
const char *smo_model_label(const struct smo_model *model, size_t index);

/**
 * A linear model's decision functions, f(x) = weights.x - b, in the data's own units.
 *
 * # Safety
 * For each of the model's `decision_values`, `weights` has room for `features` values, and `b`
 * for one.
 */
smo_status smo_model_weights(const struct smo_model *model, double *weights, double *b);

/**
 * Frees a model. NULL is allowed.
 *
 * # Safety
 * Nothing uses `model` afterwards.
 */
void smo_model_free(struct smo_model *model);

/**
 * Saves a model. On failure, a file already at `path` is left as it was.
 *
 * # Safety
 * `model` has not been freed.
 */
smo_status smo_model_save(const struct smo_model *model, const char *path, int format);

/**
 * Loads a model file of either format.
 *
 * # Safety
 * Free `*model` with `smo_model_free`.
 */
smo_status smo_model_load(const char *path, struct smo_model **model);

/**
 * The `*size` bytes of the model's file.
 *
 * # Safety
 * Free `*bytes` with `smo_bytes_free`.
 */
smo_status smo_model_to_bytes(const struct smo_model *model,
                              int format,
                              void **bytes,
                              size_t *size);

/**
 * `smo_model_load` from memory. The model keeps no pointer to `bytes`.
 *
 * # Safety
 * `bytes` has `size` bytes. Free `*model` with `smo_model_free`.
 */
smo_status smo_model_from_bytes(const void *bytes, size_t size, struct smo_model **model);

/**
 * Frees what `smo_model_to_bytes` gave. NULL is allowed.
 *
 * # Safety
 * Nothing uses `bytes` afterwards.
 */
void smo_bytes_free(void *bytes);

/**
 * The defaults, which are those of LIBSVM's `svm-train`.
 */
struct smo_params smo_default_params(void);

/**
 * Predicts each row: a regression value, +1 or -1 for one-class, or a class's label. If the labels
 * are not all numbers, a class is given as in `smo_predict_classes`.
 *
 * Dense rows must be as wide as the training rows, unless those were sparse.
 *
 * # Safety
 * `predictions` has room for `rows.count` values. `control` may be NULL.
 */
smo_status smo_predict(const struct smo_model *model,
                       struct smo_rows rows,
                       const struct smo_control *control,
                       double *predictions);

/**
 * `smo_predict` for one dense row.
 *
 * # Safety
 * `row` has `features` values.
 */
smo_status smo_predict_row(const struct smo_model *model,
                           const double *row,
                           size_t features,
                           double *prediction);

/**
 * Predicts each row's class, as its index for `smo_model_label`, whatever the labels are.
 *
 * # Safety
 * `classes` has room for `rows.count` values. `control` may be NULL.
 */
smo_status smo_predict_classes(const struct smo_model *model,
                               struct smo_rows rows,
                               const struct smo_control *control,
                               size_t *classes);

/**
 * Predicts each row's class, as the text of its label.
 *
 * # Safety
 * `labels` has room for `rows.count` pointers, whose texts live as long as `model`. `control` may
 * be NULL.
 */
smo_status smo_predict_labels(const struct smo_model *model,
                              struct smo_rows rows,
                              const struct smo_control *control,
                              const char **labels);

/**
 * Each row's decision values: one for each pair of classes, in the order (0, 1), (0, 2) ...
 * (1, 2) ... and positive for the later class, or a single one for other tasks.
 *
 * # Safety
 * `values` has room for the model's `decision_values` for each row. `control` may be NULL.
 */
smo_status smo_decision_values(const struct smo_model *model,
                               struct smo_rows rows,
                               const struct smo_control *control,
                               double *values);

/**
 * Each row's probabilities: one for each class, or for one-class those of usual and outlier.
 * The model must have been trained with `probability`.
 *
 * # Safety
 * `probabilities` has room for the model's `probabilities` for each row. `predictions` is NULL, or
 * has room for each row's most probable class, given as in `smo_predict`. `control` may be NULL.
 */
smo_status smo_probabilities(const struct smo_model *model,
                             struct smo_rows rows,
                             const struct smo_control *control,
                             double *probabilities,
                             double *predictions);

/**
 * The number of a table's columns that the model uses. Unless it has a preparation for text or
 * gaps, they are its features. 0 for NULL.
 *
 * # Safety
 * `model` is NULL or a model.
 */
size_t smo_model_columns(const struct smo_model *model);

/**
 * The name of one of `smo_model_columns`, from 0, or NULL if there is no such column or name.
 *
 * # Safety
 * The text lives as long as `model`.
 */
const char *smo_model_column_name(const struct smo_model *model, size_t column);

/**
 * The value that stands for a `category` of a column in `smo_data_prepare`. A category that
 * training never saw gets one too. A column of numbers is `SMO_BAD_ARGUMENT`.
 *
 * # Safety
 * `category` is UTF-8 text.
 */
smo_status smo_model_code(const struct smo_model *model,
                          size_t column,
                          const char *category,
                          double *code);

/**
 * Data for `model` to predict, from `count` records of `smo_model_columns` values each: a number,
 * a category's `smo_model_code`, or NaN for a gap. The records are not kept.
 *
 * # Safety
 * `records` has that many values. Free `*data` with `smo_data_free`.
 */
smo_status smo_data_prepare(const struct smo_model *model,
                            const double *records,
                            size_t count,
                            struct smo_data **data);

/**
 * What reading did to the columns and rows of a table, as lines of text for a reader; "" if it
 * did nothing, or for NULL.
 *
 * # Safety
 * The text lives as long as `data`.
 */
const char *smo_data_notes(const struct smo_data *data);

/**
 * Describes `count` dense rows of `features` values each.
 */
struct smo_rows smo_dense(const double *values, size_t count, size_t features);

/**
 * `smo_dense` for `float`. The results are those of the same values as `double`.
 */
struct smo_rows smo_dense_float(const float *floats, size_t count, size_t features);

/**
 * Trains a model, whose KKT gap has been checked against the data. It keeps no pointer to `data`.
 * After `SMO_STEP_LIMIT`, `*model` is the unfinished model.
 *
 * # Safety
 * `params` and `control` may be NULL, for the defaults. Free `*model` with `smo_model_free`.
 */
smo_status smo_train(const struct smo_data *data,
                     const struct smo_params *params,
                     const struct smo_control *control,
                     struct smo_model **model);

/**
 * `smo_train`, starting from the solution in an `earlier` model of the same task. That saves time
 * when the rows or the parameters have changed a little.
 *
 * # Safety
 * As for `smo_train`. `earlier` may be NULL.
 */
smo_status smo_train_from(const struct smo_data *data,
                          const struct smo_params *params,
                          const struct smo_model *earlier,
                          const struct smo_control *control,
                          struct smo_model **model);

/**
 * Searches `grid` by cross-validation, and trains the best parameters' model on all rows.
 *
 * Everything else is as in `params`, whose `scale` raw measurements will want set.
 * `smo_model_describe` gives what was chosen, and `*score` is as in `smo_cross_validate`.
 *
 * # Safety
 * `params`, `grid`, `control` and `score` may be NULL. Free `*model` with `smo_model_free`.
 */
smo_status smo_tune(const struct smo_data *data,
                    const struct smo_params *params,
                    const struct smo_grid *grid,
                    size_t folds,
                    const struct smo_control *control,
                    double *score,
                    struct smo_model **model);

/**
 * `smo_tune`, with a choice of folds and metric, a holdout, and a record of the points tried.
 *
 * # Safety
 * `params`, `options`, `control` and `trials` may be NULL. Free `*trials` with `smo_trials_free`,
 * and `*model` with `smo_model_free`.
 */
smo_status smo_search(const struct smo_data *data,
                      const struct smo_params *params,
                      const struct smo_search_options *options,
                      const struct smo_control *control,
                      struct smo_trials **trials,
                      struct smo_model **model);

/**
 * How many points were tried; 0 for NULL.
 *
 * # Safety
 * `trials` has not been freed.
 */
size_t smo_trials_count(const struct smo_trials *trials);

/**
 * The index of the point that was chosen; 0 for NULL.
 *
 * # Safety
 * `trials` has not been freed.
 */
size_t smo_trials_best(const struct smo_trials *trials);

/**
 * Fills in `*trial` with the point at `index`.
 *
 * # Safety
 * `trials` has not been freed.
 */
smo_status smo_trials_get(const struct smo_trials *trials, size_t index, struct smo_trial *trial);

/**
 * Frees the trials.
 *
 * # Safety
 * `trials` is NULL, or is not used again.
 */
void smo_trials_free(struct smo_trials *trials);

/**
 * Cross-validates over `folds` folds, stratified by class and seeded by `params->seed`.
 *
 * `*score` is the accuracy from 0 to 1, or for regression the root mean squared error. For
 * one-class it is the agreement with labels of +1 and -1, or else the share of rows found usual.
 *
 * # Safety
 * `predictions` is NULL, or has room for each row's prediction by the model that did not see it,
 * given as `smo_data_targets` gives the truth. `params` and `control` may be NULL.
 */
smo_status smo_cross_validate(const struct smo_data *data,
                              const struct smo_params *params,
                              size_t folds,
                              const struct smo_control *control,
                              double *score,
                              double *predictions);

/**
 * `smo_cross_validate`, with a choice of folds and metric.
 *
 * # Safety
 * `params`, `folds` and `control` may be NULL, for the defaults.
 */
smo_status smo_evaluate(const struct smo_data *data,
                        const struct smo_params *params,
                        const struct smo_folds *folds,
                        int metric,
                        const struct smo_control *control,
                        struct smo_estimate *estimate);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif /* SMO_H */
