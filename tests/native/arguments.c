/* Every native export with NULLs, zero and negative sizes, and values that are not finite. */
#include <smo.h>

#include "check.h"

/* The call fails with `status`, and its message has `words` in it. */
#define FAILS(call, status, words)                                                     \
    CHECK(((call) == (status) && strstr(smo_last_error(), words) != NULL) ||           \
          !fprintf(stderr, "the last error is: %s\n", smo_last_error()))
#define REFUSED(call, words) FAILS(call, SMO_BAD_ARGUMENT, words)
#define NEGATIVE ((size_t)-1)

static const double odd[] = {NAN, INFINITY, -INFINITY};
static double x[] = {0, 0, 0, 1, 1, 0, 3, 3, 3, 4, 4, 3}, y[] = {1, 1, 1, 2, 2, 2};
static const char *labels[] = {"a", "a", "a", "b", "b", "b"};
static smo_rows good;
static smo_data *data;
static smo_model *model;

/* Outputs, which no failed call may touch. */
static smo_data *no_data;
static smo_model *no_model;
static double out[12];
static const char *texts[6];

static void rows_fail(smo_rows rows, smo_status status, const char *words) {
    FAILS(smo_data_new(rows, y, &no_data), status, words);
    FAILS(smo_data_new_labelled(rows, labels, &no_data), status, words);
    FAILS(smo_predict(model, rows, NULL, out), status, words);
    FAILS(smo_predict_labels(model, rows, NULL, texts), status, words);
    FAILS(smo_decision_values(model, rows, NULL, out), status, words);
    FAILS(smo_probabilities(model, rows, NULL, out, NULL), status, words);
}

static void bad_rows(void) {
    rows_fail(smo_dense(NULL, 6, 2), SMO_BAD_ARGUMENT, "values is NULL");
    rows_fail(smo_dense(x, 6, 0), SMO_BAD_DATA, "0 features");
    rows_fail(smo_dense(x, NEGATIVE, 2), SMO_BAD_DATA, "rows");
    rows_fail(smo_dense(x, 6, NEGATIVE), SMO_BAD_DATA, "features");
    rows_fail(smo_data_rows(NULL), SMO_BAD_DATA, "0 features");
    for (int i = 0; i < 3; i++) {
        double row[] = {1, odd[i]};
        rows_fail(smo_dense(row, 1, 2), SMO_BAD_DATA, "row 0, column 1");
        FAILS(smo_predict_row(model, row, 2, out), SMO_BAD_DATA, "column 1");
        FAILS(smo_data_new(smo_dense(x, 2, 2), row, &no_data), SMO_BAD_DATA, "row 1");
    }
    size_t starts[] = {0, 2}, falling[] = {2, 1}, endless[] = {0, NEGATIVE};
    uint32_t columns[] = {0, 1}, repeated[] = {1, 1}, wide[] = {0, (uint32_t)-1};
    rows_fail((smo_rows){1, 2, x, NULL, .columns = columns}, SMO_BAD_ARGUMENT, "starts is NULL");
    rows_fail((smo_rows){1, 2, x, starts, .columns = NULL}, SMO_BAD_ARGUMENT, "columns is NULL");
    rows_fail((smo_rows){1, 2, NULL, starts, .columns = columns}, SMO_BAD_ARGUMENT, "values is NULL");
    rows_fail((smo_rows){1, 2, x, endless, .columns = columns}, SMO_BAD_ARGUMENT, "larger than memory");
    rows_fail((smo_rows){1, 2, x, falling, .columns = columns}, SMO_BAD_DATA, "starts");
    rows_fail((smo_rows){1, 2, x, starts, .columns = repeated}, SMO_BAD_DATA, "repeated");
    rows_fail((smo_rows){1, 2, x, starts, .columns = wide}, SMO_BAD_DATA, "2 features");
    FAILS(smo_predict_row(model, x, 3, out), SMO_BAD_DATA, "3");
    FAILS(smo_predict_row(model, x, 0, out), SMO_BAD_DATA, "0 features");
    FAILS(smo_predict_row(model, x, NEGATIVE, out), SMO_BAD_DATA, "features");
}

static void training_fails(const smo_data *data, smo_params params, smo_status status, const char *words) {
    FAILS(smo_train(data, &params, NULL, &no_model), status, words);
    FAILS(smo_cross_validate(data, &params, 2, NULL, out, NULL), status, words);
}

#define BAD_PARAMS(changes, words)                          \
    do {                                                    \
        smo_params p = smo_default_params();                \
        changes;                                            \
        training_fails(data, p, SMO_BAD_ARGUMENT, words);   \
    } while (0)

static void bad_params(void) {
    BAD_PARAMS(p.task = 5, "task");
    BAD_PARAMS(p.kernel = -1, "kernel");
    BAD_PARAMS(p.scale = 3, "scale");
    BAD_PARAMS(p.degree = -1, "degree");
    BAD_PARAMS(p.c = 0, "C must");
    BAD_PARAMS(p.tolerance = 0, "tolerance");
    BAD_PARAMS(p.class_weight_count = 1, "class_weights is NULL");
    BAD_PARAMS(memset(&p, 0, sizeof p), "C must");
    smo_class_weight weight = {NULL, 1};
    BAD_PARAMS((p.class_weights = &weight, p.class_weight_count = 1), "label is NULL");
    BAD_PARAMS((p.class_weights = &weight, p.class_weight_count = NEGATIVE), "class_weights");
    for (int i = 0; i < 4; i++) {
        double bad = i < 3 ? odd[i] : -1, weights[] = {1, 1, 1, 1, 1, bad};
        weight = (smo_class_weight){"1", bad};
        double cost = -fabs(bad);
        BAD_PARAMS(p.c = cost, "C must");
        BAD_PARAMS((p.task = SMO_NU_SVR, p.c = INFINITY), "finite C");
        BAD_PARAMS(p.gamma = bad, "gamma");
        BAD_PARAMS(p.tolerance = bad, "tolerance");
        BAD_PARAMS(p.cache_mb = bad, "cache");
        BAD_PARAMS((p.task = SMO_NU_SVC, p.nu = bad), "nu must");
        BAD_PARAMS((p.task = SMO_EPSILON_SVR, p.tube = bad), "tube");
        BAD_PARAMS((p.kernel = SMO_SIGMOID, p.coef0 = odd[i % 3]), "coef0");
        BAD_PARAMS((p.class_weights = &weight, p.class_weight_count = 1), "class weight");
        FAILS(smo_data_set_weights(data, weights), SMO_BAD_DATA, "row 5");
        REFUSED(smo_tune(data, NULL, &(smo_grid){.c = &cost, .c_count = 1}, 2, NULL, out, &no_model), "C must");
        REFUSED(smo_tune(data, NULL, &(smo_grid){.gamma = &bad, .gamma_count = 1}, 2, NULL, out, &no_model), "gamma");
    }
    for (size_t folds = 0; folds < 2; folds++) {
        REFUSED(smo_cross_validate(data, NULL, folds, NULL, out, NULL), "folds");
        REFUSED(smo_tune(data, NULL, NULL, folds, NULL, out, &no_model), "folds");
    }
    FAILS(smo_cross_validate(data, NULL, NEGATIVE, NULL, out, NULL), SMO_BAD_DATA, "folds");
    FAILS(smo_tune(data, NULL, NULL, NEGATIVE, NULL, out, &no_model), SMO_BAD_DATA, "folds");
    FAILS(smo_train(data, NULL, &(smo_control){.threads = NEGATIVE}, &no_model), SMO_BAD_DATA, "threads");
    REFUSED(smo_tune(data, NULL, &(smo_grid){.tube_count = 1}, 2, NULL, out, &no_model), "tube is NULL");
    REFUSED(smo_tune(data, NULL, &(smo_grid){.c = y, .c_count = NEGATIVE}, 2, NULL, out, &no_model), "larger");
}

static void nothing_to_learn(void) {
    smo_data *empty;
    double zeros[6] = {0};
    CHECK(smo_predict(model, smo_dense(NULL, 0, 2), NULL, NULL) == SMO_OK);
    CHECK(smo_probabilities(model, smo_dense(NULL, 0, 2), NULL, NULL, NULL) == SMO_OK);
    CHECK(smo_data_new(smo_dense(NULL, 0, 2), y, &empty) == SMO_OK);
    CHECK(smo_train(empty, NULL, NULL, &no_model) == SMO_BAD_DATA);
    CHECK(smo_cross_validate(empty, NULL, 2, NULL, out, NULL) != SMO_OK);
    CHECK(smo_tune(empty, NULL, NULL, 2, NULL, out, &no_model) != SMO_OK);
    smo_data_free(empty);
    CHECK(smo_data_new(good, NULL, &empty) == SMO_OK);
    training_fails(empty, smo_default_params(), SMO_BAD_DATA, "labels");
    CHECK(smo_data_targets(empty, out) == SMO_BAD_DATA && smo_data_label(empty, 0) == NULL);
    smo_data_free(empty);
    CHECK(smo_data_new(good, y, &empty) == SMO_OK && smo_data_set_weights(empty, zeros) == SMO_OK);
    CHECK(smo_train(empty, NULL, NULL, &no_model) == SMO_BAD_DATA);
    smo_data_free(empty);
}

static void null_pointers(void) {
    smo_model_info info;
    void *bytes = NULL;
    size_t size = 0;
    REFUSED(smo_data_new(good, y, NULL), "data is NULL");
    REFUSED(smo_data_new_labelled(good, NULL, &no_data), "labels is NULL");
    REFUSED(smo_data_new_labelled(good, texts, &no_data), "label is NULL");
    REFUSED(smo_data_new_labelled(good, labels, NULL), "data is NULL");
    REFUSED(smo_data_read(NULL, NULL, NULL, &no_data), "path is NULL");
    REFUSED(smo_data_read(NULL, "a", NULL, NULL), "data is NULL");
    REFUSED(smo_data_read(NULL, "a", &(smo_read_options){.ignore_count = 1}, &no_data), "ignore is NULL");
    REFUSED(smo_data_read(NULL, "a", &(smo_read_options){.ignore = texts, .ignore_count = 1}, &no_data), "NULL");
    REFUSED(smo_data_read(NULL, "a", &(smo_read_options){.ignore = texts, .ignore_count = NEGATIVE}, &no_data), "larger");
    REFUSED(smo_data_read(NULL, "a", &(smo_read_options){.format = -1}, &no_data), "format");
    REFUSED(smo_data_read(NULL, "a", &(smo_read_options){.header = 3}, &no_data), "header");
    REFUSED(smo_data_read_for(NULL, "a", NULL, &no_data), "model is NULL");
    REFUSED(smo_data_read_for(model, NULL, NULL, &no_data), "path is NULL");
    REFUSED(smo_data_read_for(model, "a", NULL, NULL), "data is NULL");
    REFUSED(smo_data_set_weights(NULL, y), "data is NULL");
    REFUSED(smo_data_set_weights(data, NULL), "weights is NULL");
    REFUSED(smo_data_targets(NULL, out), "data is NULL");
    REFUSED(smo_data_targets(data, NULL), "targets is NULL");
    REFUSED(smo_train(NULL, NULL, NULL, &no_model), "data is NULL");
    REFUSED(smo_train(data, NULL, NULL, NULL), "model is NULL");
    REFUSED(smo_cross_validate(NULL, NULL, 2, NULL, out, NULL), "data is NULL");
    REFUSED(smo_cross_validate(data, NULL, 2, NULL, NULL, NULL), "score is NULL");
    REFUSED(smo_tune(NULL, NULL, NULL, 2, NULL, out, &no_model), "data is NULL");
    REFUSED(smo_tune(data, NULL, NULL, 2, NULL, out, NULL), "model is NULL");
    REFUSED(smo_predict(NULL, good, NULL, out), "model is NULL");
    REFUSED(smo_predict(model, good, NULL, NULL), "predictions is NULL");
    REFUSED(smo_predict_row(NULL, x, 2, out), "model is NULL");
    REFUSED(smo_predict_row(model, NULL, 2, out), "is NULL");
    REFUSED(smo_predict_row(model, x, 2, NULL), "is NULL");
    REFUSED(smo_predict_labels(NULL, good, NULL, texts), "model is NULL");
    REFUSED(smo_predict_labels(model, good, NULL, NULL), "labels is NULL");
    REFUSED(smo_decision_values(NULL, good, NULL, out), "model is NULL");
    REFUSED(smo_decision_values(model, good, NULL, NULL), "values is NULL");
    REFUSED(smo_probabilities(NULL, good, NULL, out, NULL), "model is NULL");
    REFUSED(smo_probabilities(model, good, NULL, NULL, out), "probabilities is NULL");
    REFUSED(smo_model_describe(NULL, &info), "model is NULL");
    REFUSED(smo_model_describe(model, NULL), "info is NULL");
    REFUSED(smo_model_weights(NULL, out, out + 2), "model is NULL");
    REFUSED(smo_model_weights(model, NULL, out), "weights is NULL");
    REFUSED(smo_model_weights(model, out, NULL), "b is NULL");
    REFUSED(smo_model_save(NULL, "a", SMO_FORMAT_SMO), "model is NULL");
    REFUSED(smo_model_save(model, NULL, SMO_FORMAT_SMO), "path is NULL");
    REFUSED(smo_model_save(model, "a", -1), "format");
    REFUSED(smo_model_load(NULL, &no_model), "path is NULL");
    REFUSED(smo_model_load("a", NULL), "model is NULL");
    REFUSED(smo_model_to_bytes(NULL, SMO_FORMAT_SMO, &bytes, &size), "model is NULL");
    REFUSED(smo_model_to_bytes(model, 2, &bytes, &size), "format");
    REFUSED(smo_model_to_bytes(model, SMO_FORMAT_SMO, NULL, &size), "bytes is NULL");
    REFUSED(smo_model_to_bytes(model, SMO_FORMAT_SMO, &bytes, NULL), "size is NULL");
    REFUSED(smo_model_from_bytes(NULL, 1, &no_model), "bytes is NULL");
    REFUSED(smo_model_from_bytes("a", NEGATIVE, &no_model), "larger");
    REFUSED(smo_model_from_bytes("a", 1, NULL), "model is NULL");
    CHECK(smo_model_from_bytes(NULL, 0, &no_model) == SMO_BAD_MODEL);
    CHECK(smo_model_label(NULL, 0) == NULL && smo_model_label(model, NEGATIVE) == NULL);
    CHECK(smo_data_label(NULL, 0) == NULL && smo_data_label(data, NEGATIVE) == NULL);
    CHECK(bytes == NULL && size == 0);
    smo_data_free(NULL);
    smo_model_free(NULL);
    smo_bytes_free(NULL);
}

int main(void) {
    smo_params params = smo_default_params();
    params.kernel = SMO_LINEAR;
    params.probability = true;
    good = smo_dense(x, 6, 2);
    CHECK(smo_data_new(good, y, &data) == SMO_OK && smo_train(data, &params, NULL, &model) == SMO_OK);
    bad_rows();
    bad_params();
    nothing_to_learn();
    null_pointers();
    FAILS(smo_data_read(NULL, "missing.csv", NULL, &no_data), SMO_IO_ERROR, "missing.csv");
    FAILS(smo_model_load("missing.model", &no_model), SMO_IO_ERROR, "missing.model");
    FAILS(smo_model_save(model, "missing/a.model", SMO_FORMAT_SMO), SMO_IO_ERROR, "missing/a.model");
    labels[0] = "\xff";
    REFUSED(smo_data_new_labelled(good, labels, &no_data), "UTF-8");

    CHECK(no_data == NULL && no_model == NULL && texts[0] == NULL);
    for (int i = 0; i < 12; i++) CHECK(out[i] == 0);
    /* The refusals have left the data as it was. */
    CHECK(smo_data_targets(data, out) == SMO_OK && memcmp(out, y, sizeof y) == 0);
    smo_model_free(model);
    smo_data_free(data);
    return 0;
}
