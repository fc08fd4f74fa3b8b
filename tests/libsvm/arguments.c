/* Every LIBSVM export with NULLs, zero and negative sizes, values that are not finite, and models
 * that the caller built. What goes to stderr is checked for its cause. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <unistd.h>

#include "svm.h"

static int real_stderr, log_file;
static char said[4096];

static void listen(void) {
    CHECK(ftruncate(log_file, 0) == 0);
    dup2(log_file, 2);
}

static int heard(const char *words) {
    dup2(real_stderr, 2);
    said[pread(log_file, said, sizeof said - 1, 0)] = 0;
    return strstr(said, words) != NULL || !fprintf(stderr, "stderr has: %s\n", said);
}

/* The condition holds, and finding that out wrote `words` to stderr. */
#define SAYS(condition, words) \
    do {                       \
        listen();              \
        int held = (condition); \
        CHECK(heard(words) && held); \
    } while (0)

enum { ROWS = 40 };
static Problem problem;

static void training_fails(const Problem *problem, const Parameter *param, const char *words) {
    double target[ROWS] = {0};
    SAYS(svm_train(problem, param) == NULL, words);
    SAYS((svm_cross_validation(problem, param, 2, target), 1), words);
    CHECK(problem == NULL || problem->l <= 0 || isnan(target[0]));
}

#define BAD_PARAM(changes, words)            \
    do {                                     \
        Parameter p = DEFAULTS;              \
        changes;                             \
        training_fails(&problem, &p, words); \
    } while (0)

/* Fails while `place` holds `value`. */
#define BAD_DATA(type, place, value, words)         \
    do {                                            \
        type kept = place;                          \
        place = value;                              \
        training_fails(&problem, &DEFAULTS, words); \
        place = kept;                               \
    } while (0)

static void bad_training(void) {
    const double odd[] = {NAN, INFINITY, -INFINITY};
    double target[ROWS];
    int label = 1;
    training_fails(NULL, &DEFAULTS, "prob is NULL");
    training_fails(&problem, NULL, "param is NULL");
    BAD_DATA(int, problem.l, 0, "no rows");
    BAD_DATA(int, problem.l, -1, "l is -1");
    BAD_DATA(double *, problem.y, NULL, "y is NULL");
    BAD_DATA(Node **, problem.x, NULL, "x is NULL");
    BAD_DATA(Node *, problem.x[3], NULL, "row of x is NULL");
    BAD_DATA(int, problem.x[0][0].index, -2, "row 0");
    BAD_DATA(int, problem.x[0][1].index, 1, "row 0");
    BAD_PARAM(p.svm_type = -1, "unknown svm type");
    BAD_PARAM(p.kernel_type = 5, "unknown kernel type");
    BAD_PARAM(p.kernel_type = PRECOMPUTED, "serial number");
    BAD_PARAM(p.nr_weight = -1, "nr_weight");
    BAD_PARAM(p.nr_weight = 1, "weight_label is NULL");
    BAD_PARAM((p.nr_weight = 1, p.weight_label = &label), "weight is NULL");
    BAD_PARAM(p.eps = 0, "tolerance");
    BAD_PARAM((p.kernel_type = POLY, p.degree = 5000, p.coef0 = 9), "svm_");
    for (int i = 0; i < 3; i++) {
        double bad = odd[i];
        BAD_DATA(double, problem.y[2], bad, "y[2]");
        BAD_DATA(double, problem.x[2][1].value, bad, "row 2");
        BAD_PARAM(p.C = -fabs(bad), "C must");
        BAD_PARAM(p.gamma = bad, "gamma");
        BAD_PARAM(p.eps = bad, "tolerance");
        BAD_PARAM((p.svm_type = NU_SVR, p.nu = bad), "nu must");
        BAD_PARAM((p.svm_type = EPSILON_SVR, p.p = bad), "tube");
        BAD_PARAM((p.kernel_type = SIGMOID, p.coef0 = bad), "coef0");
        BAD_PARAM((p.nr_weight = 1, p.weight_label = &label, p.weight = &bad), "weight");
    }
    for (int folds = -1; folds <= 1; folds++)
        SAYS((svm_cross_validation(&problem, &DEFAULTS, folds, target), isnan(target[0])), "folds");
    SAYS((svm_cross_validation(&problem, &DEFAULTS, 2, NULL), 1), "target is NULL");

    Parameter nu = DEFAULTS;
    Node short_row[] = {{0, 7}, {1, 1}, {-1, 0}}, *rows[] = {short_row, short_row};
    nu.svm_type = NU_SVC;
    nu.nu = 1;
    CHECK(svm_check_parameter(NULL, &DEFAULTS) == NULL && svm_check_parameter(&problem, NULL) != NULL);
    CHECK(svm_check_parameter(NULL, &nu) != NULL && svm_check_parameter(&(Problem){-1, NULL, NULL}, &nu) != NULL);
    nu.kernel_type = PRECOMPUTED;
    training_fails(&(Problem){2, problem.y, rows}, &nu, "ends before serial number 7");
}

static void prediction_fails(const Model *model, const Node *x, const char *words) {
    double out[2];
    SAYS(isnan(svm_predict(model, x)), words);
    SAYS(isnan(svm_predict_values(model, x, out)), words);
    SAYS(isnan(svm_predict_probability(model, x, out)), words);
}

#define BAD_MODEL(changes, words)                               \
    do {                                                        \
        Model m = built;                                        \
        changes;                                                \
        prediction_fails(&m, query, words);                     \
        SAYS(svm_save_model("built.model", &m) == -1, words);   \
    } while (0)

/* f(x) = 2 (u.x) - (v.x) - 0.5, on the stack. */
static void built_models(void) {
    Node u[] = {{0, 1}, {2000000000, 3}, {-1, 0}}, v[] = {{1, 4}, {-1, 0}}, *vectors[] = {u, v};
    Node query[] = {{0, 1}, {1, 0.5}, {2000000000, 1}, {-1, 0}};
    double coefficients[] = {2, -1}, *rows[] = {coefficients}, rho = 0.5, a = -1, b = 0.25, value, p[2];
    Model built = {.param = {.kernel_type = LINEAR}, .nr_class = 2, .l = 2, .SV = vectors,
                   .sv_coef = rows, .rho = &rho, .label = (int[]){8, 3}, .nSV = (int[]){1, 1}};
    CHECK(svm_predict_values(&built, query, &value) == 8 && value == 5.5);
    CHECK(svm_predict(&built, &u[2]) == 3);
    rho = 6; /* Nothing is cached, and zero goes to the later class. */
    CHECK(svm_predict_values(&built, query, &value) == 3 && value == 0);
    CHECK(svm_predict_probability(&built, query, NULL) == 3);
    built.probA = &a, built.probB = &b, rho = 4;
    CHECK(svm_predict_probability(&built, query, p) == 8);
    NEAR(p[0], 1 / (1 + exp(-2 + 0.25)), 1e-12);
    SAYS(isnan(svm_predict_probability(&built, query, NULL)), "prob_estimates is NULL");
    SAYS(isnan(svm_predict_values(&built, query, NULL)), "dec_values is NULL");
    SAYS(svm_get_svr_probability(&built) == 0, "regression");
    CHECK(svm_save_model("built.model", &built) == 0);

    prediction_fails(&built, NULL, "x is NULL");
    BAD_MODEL(m.param.svm_type = 9, "unknown svm type");
    BAD_MODEL(m.param.kernel_type = -1, "unknown kernel type");
    BAD_MODEL(m.nr_class = 0, "no classes");
    BAD_MODEL(m.nr_class = -2, "nr_class");
    BAD_MODEL(m.l = -1, "l is -1");
    BAD_MODEL(m.l = 0, "does not add up");
    BAD_MODEL(m.SV = NULL, "SV is NULL");
    BAD_MODEL(m.SV = ((Node *[]){u, NULL}), "support vector is NULL");
    BAD_MODEL(m.sv_coef = NULL, "sv_coef is NULL");
    BAD_MODEL(m.sv_coef = (double *[]){NULL}, "sv_coef is NULL");
    BAD_MODEL(m.rho = NULL, "rho is NULL");
    BAD_MODEL(m.label = NULL, "label is NULL");
    BAD_MODEL(m.nSV = NULL, "nSV is NULL");
    BAD_MODEL(m.nSV = ((int[]){3, -1}), "does not add up");
    BAD_MODEL(m.nSV = ((int[]){2, 2}), "does not add up");
    built.param.kernel_type = PRECOMPUTED;
    prediction_fails(&built, query, "serial number");
    built.param.kernel_type = LINEAR;

    /* As in LIBSVM, NaN goes through prediction. It is never saved. */
    query[0].value = NAN;
    CHECK(svm_predict_values(&built, query, &value) == 3 && isnan(value));
    query[0].value = 1, rho = INFINITY;
    SAYS(svm_save_model("built.model", &built) == -1, "finite");

    /* The failed saves have left the good one whole. */
    Model *loaded = svm_load_model("built.model");
    CHECK(svm_predict_values(loaded, query, &value) == 8 && value == 2);
    CHECK(loaded->probA[0] == a && loaded->probB[0] == b && loaded->sv_indices == NULL);
    svm_free_model_content(loaded);
    prediction_fails(loaded, query, "is NULL");
    svm_free_and_destroy_model(&loaded);
}

/* Rows with gaps, near zero and far from it, where a distance made from dot products fails. */
static void distances_keep_their_digits(void) {
    for (double at = 1; at < 1e13; at *= 1000) {
        Node u[] = {{1, at}, {3, 2}, {-1, 0}}, query[] = {{1, at + 0.5}, {4, 1}, {-1, 0}};
        Model built = {.param = {EPSILON_SVR, RBF, .gamma = 0.25}, .nr_class = 2, .l = 1,
                       .SV = (Node *[]){u}, .sv_coef = (double *[]){(double[]){1}}, .rho = (double[]){0}};
        NEAR(svm_predict(&built, query), exp(-0.25 * (0.25 + 4 + 1)), 1e-12);
    }
}

static void cut_files(void) {
    FILE *file = fopen("built.model", "r");
    CHECK(fseek(file, 0, SEEK_END) == 0);
    for (long size = ftell(file) - 3; size >= 0; size--) {
        CHECK(truncate("built.model", size) == 0);
        SAYS(svm_load_model("built.model") == NULL, "built.model");
    }
    fclose(file);
}

static void null_models(void) {
    Model *none = NULL, empty = {.nr_class = -1, .l = -1, .free_sv = 1};
    int out = 7;
    prediction_fails(NULL, problem.x[0], "model is NULL");
    SAYS(svm_save_model("a", NULL) == -1, "model is NULL");
    SAYS(svm_save_model(NULL, &empty) == -1, "name is NULL");
    SAYS(svm_load_model(NULL) == NULL, "name is NULL");
    SAYS(svm_load_model("missing.model") == NULL, "missing.model");
    SAYS(svm_get_svr_probability(NULL) == 0, "model is NULL");
    CHECK(svm_get_svm_type(NULL) == -1 && svm_get_nr_class(NULL) == 0 && svm_get_nr_sv(NULL) == 0);
    CHECK(svm_check_probability_model(NULL) == 0 && svm_check_probability_model(&empty) == 0);
    svm_get_labels(NULL, &out), svm_get_sv_indices(NULL, &out);
    svm_get_labels(&empty, &out), svm_get_sv_indices(&empty, &out);
    svm_get_labels(&(Model){.nr_class = 1, .label = &out}, NULL);
    svm_get_sv_indices(&(Model){.l = 1, .sv_indices = &out}, NULL);
    CHECK(out == 7);
    svm_free_model_content(NULL), svm_free_model_content(&empty);
    svm_free_model_content(&(Model){.nr_class = 3, .l = 2, .free_sv = 1});
    svm_free_and_destroy_model(NULL), svm_free_and_destroy_model(&none);
    svm_destroy_param(NULL), svm_destroy_param(&empty.param);
}

/* Programs often set only the fields that their task uses, and free a model's blocks themselves. */
static void careless_callers(void) {
    Parameter *param = malloc(sizeof *param);
    param->svm_type = C_SVC, param->kernel_type = LINEAR, param->C = 1, param->eps = 1e-3;
    param->cache_size = param->nr_weight = param->shrinking = param->probability = 0;
    Model *model = svm_train(&problem, param);
    CHECK(model != NULL && svm_predict(model, problem.x[0]) == problem.y[0]);
    free(model->sv_coef[0]), free(model->sv_coef), free(model->SV), free(model->rho);
    free(model->label), free(model->nSV), free(model->sv_indices), free(model), free(param);
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Only the later layout has them. The marks lie midway between fifths of each side's values. */
static void one_class_probabilities(void) {
    double d[ROWS], p[2] = {-1, -1};
    int m = 0;
    Parameter param = DEFAULTS;
    param.svm_type = ONE_CLASS, param.probability = 1;
    CHECK((svm_check_parameter(&problem, &param) == NULL) == (SONAME == 4));
    Model *model = svm_train(&problem, &param);
    CHECK(svm_check_probability_model(model) == (SONAME == 4) && svm_save_model("marks.model", model) == 0);
    svm_free_and_destroy_model(&model);
    model = svm_load_model("marks.model");
    for (int i = 0; i < ROWS; i++) svm_predict_values(model, problem.x[i], &d[i]), m += d[i] < -1e-4;
    qsort(d, ROWS, sizeof *d, rising);
    CHECK(svm_predict_probability(model, (Node[]){{1, 99}, {-1, 0}}, p) == -1 && m >= 5);
#if SONAME == 4
    CHECK(p[0] == 0.001 && p[1] == 0.999);
    /* Rows on the boundary may count as negative, which moves the first fifth by a place or two. */
    CHECK(model->prob_density_marks[0] >= (d[0] + d[m / 5]) / 2 - 1e-6);
    CHECK(model->prob_density_marks[0] <= (d[0] + d[m / 5 + 2]) / 2 + 1e-6);
    CHECK(model->prob_density_marks[4] <= 0 && model->prob_density_marks[5] >= 0);
#else
    CHECK(p[0] == -1);
#endif
    svm_free_and_destroy_model(&model);
}

int main(void) {
    double x[ROWS * FEATURES];
    CHECK(libsvm_version == (SONAME == 3 ? 324 : 337));
    real_stderr = dup(2);
    log_file = open("stderr.txt", O_RDWR | O_CREAT | O_APPEND, 0600);
    clouds(x, ROWS, 2, 1);
    problem = problem_of(x, ROWS, 2);
    svm_set_print_string_function(quiet);
    bad_training();
    built_models();
    distances_keep_their_digits();
    cut_files();
    null_models();
    one_class_probabilities();
    svm_set_print_string_function(NULL);
    careless_callers();
    free_problem(problem);
    return 0;
}
