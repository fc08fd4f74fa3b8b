/* The native interface as it is meant to be used. It leaves files for `main.rs` to check. */
#include <smo.h>

#include "check.h"

#define OK(call) CHECK((call) == SMO_OK || !fprintf(stderr, "%s\n", smo_last_error()))

enum { ROWS = 90, CLASSES = 3, PAIRS = 3 };
static double x[ROWS * FEATURES], y[ROWS];
static smo_rows all;

static smo_model *trained(smo_rows rows, const double *targets, const double *weights, smo_params params) {
    smo_data *data;
    smo_model *model;
    OK(smo_data_new(rows, targets, &data));
    if (weights != NULL) OK(smo_data_set_weights(data, weights));
    params.tolerance = 1e-7;
    OK(smo_train(data, &params, NULL, &model));
    smo_data_free(data);
    return model;
}

/* Checks that two models have the same decision values, and frees the second. */
static void agree(const smo_model *model, smo_model *other, smo_rows rows, double tolerance) {
    double a[ROWS * PAIRS], b[ROWS * PAIRS];
    OK(smo_decision_values(model, all, NULL, a));
    OK(smo_decision_values(other, rows, NULL, b));
    for (int i = 0; i < ROWS * PAIRS; i++) NEAR(a[i], b[i], tolerance);
    smo_model_free(other);
}

/* The widest margin between (1, 1) and (3, 3) is f(x) = (x1 + x2) / 2 - 2, with alphas of 1/4. */
static void two_points(void) {
    double points[] = {3, 3, 1, 1}, labels[] = {7, -2}, query[] = {4, 5}, w[2], b, value;
    smo_model_info info;
    smo_params params = smo_default_params();
    params.kernel = SMO_LINEAR;
    smo_model *model = trained(smo_dense(points, 2, 2), labels, NULL, params);
    OK(smo_model_weights(model, w, &b));
    NEAR(w[0], 0.5, 1e-6);
    NEAR(w[1], 0.5, 1e-6);
    NEAR(b, 2, 1e-6);
    OK(smo_decision_values(model, smo_dense(query, 1, 2), NULL, &value));
    NEAR(value, 2.5, 1e-6);
    OK(smo_predict_row(model, query, 2, &value));
    CHECK(value == 7);
    OK(smo_model_describe(model, &info));
    CHECK(info.task == SMO_C_SVC && info.kernel == SMO_LINEAR && isnan(info.gamma));
    CHECK(info.features == 2 && info.classes == 2 && info.support_vectors == 2);
    CHECK(info.decision_values == 1 && info.probabilities == 0 && info.kkt_gap <= 1e-7);
    NEAR(info.objective, 0.25, 1e-6);
    CHECK(strcmp(smo_model_label(model, 0), "-2") == 0 && smo_model_label(model, 2) == NULL);
    smo_model_free(model);

    double products[] = {18, 6, 6, 2}, against[] = {27, 9};
    params.kernel = SMO_PRECOMPUTED;
    model = trained(smo_dense(products, 2, 2), labels, NULL, params);
    OK(smo_decision_values(model, smo_dense(against, 1, 2), NULL, &value));
    NEAR(value, 2.5, 1e-6);
    smo_model_free(model);

    /* The flattest line within 0.5 of both labels rises by 8 from one point to the other. */
    params.kernel = SMO_LINEAR;
    params.task = SMO_EPSILON_SVR;
    params.tube = 0.5;
    params.c = 100;
    model = trained(smo_dense(points, 2, 2), labels, NULL, params);
    OK(smo_predict_row(model, query, 2, &value));
    NEAR(value, 12.5, 1e-5);
    smo_model_free(model);
}

static void sparse_rows(const smo_model *model) {
    size_t starts[ROWS + 1] = {0}, stored = 0;
    uint32_t columns[ROWS * FEATURES];
    double values[ROWS * FEATURES];
    for (int i = 0; i < ROWS * FEATURES; i++) {
        if (x[i] != 0) columns[stored] = i % FEATURES, values[stored++] = x[i];
        starts[i / FEATURES + 1] = stored;
    }
    smo_rows sparse = {.count = ROWS, .features = FEATURES, .values = values, .starts = starts, .columns = columns};
    agree(model, trained(sparse, y, NULL, smo_default_params()), sparse, 1e-4);
}

static void weights(void) {
    double of_rows[ROWS];
    smo_class_weight of_class = {"+20", 3};
    smo_params params = smo_default_params();
    for (int i = 0; i < ROWS; i++) of_rows[i] = y[i] == 20 ? 6 : 2;
    smo_model *model = trained(all, y, of_rows, params);
    params.c = 2;
    params.class_weights = &of_class;
    params.class_weight_count = 1;
    agree(model, trained(all, y, NULL, params), all, 1e-4);
    smo_model_free(model);
}

static void text_labels(const smo_model *numbered) {
    const char *names[] = {"ash", "birch", "\xc3\xa9rable"}, *labels[ROWS], *predicted[ROWS];
    double numbers[ROWS], indices[ROWS];
    void *bytes = NULL;
    size_t size;
    smo_data *data;
    smo_model *model;
    for (int i = 0; i < ROWS; i++) labels[i] = names[class_of(i, CLASSES)];
    OK(smo_data_new_labelled(all, labels, &data));
    OK(smo_data_targets(data, indices));
    for (int i = 0; i < ROWS; i++) CHECK(names[(int)indices[i]] == labels[i]);
    CHECK(strcmp(smo_data_label(data, 0), "birch") == 0 && smo_data_label(data, ROWS) == NULL);
    OK(smo_train(data, NULL, NULL, &model));
    smo_data_free(data);
    OK(smo_predict(numbered, all, NULL, numbers));
    OK(smo_predict(model, all, NULL, indices));
    OK(smo_predict_labels(model, all, NULL, predicted));
    for (int i = 0; i < ROWS; i++) {
        CHECK(numbers[i] == 10 * (indices[i] + 1));
        CHECK(strcmp(predicted[i], names[(int)indices[i]]) == 0);
    }
    CHECK(smo_model_to_bytes(model, SMO_FORMAT_LIBSVM, &bytes, &size) != SMO_OK && bytes == NULL);
    smo_model_free(model);
}

static void saving(const smo_model *model) {
    for (int format = SMO_FORMAT_SMO; format <= SMO_FORMAT_LIBSVM; format++) {
        const char *path = format == SMO_FORMAT_SMO ? "smo.model" : "libsvm.model";
        double tolerance = format == SMO_FORMAT_SMO ? 0 : 1e-6;
        smo_model *loaded;
        void *bytes;
        size_t size;
        OK(smo_model_save(model, path, format));
        OK(smo_model_load(path, &loaded));
        agree(model, loaded, all, tolerance);
        OK(smo_model_to_bytes(model, format, &bytes, &size));
        OK(smo_model_from_bytes(bytes, size, &loaded));
        agree(model, loaded, all, tolerance);
        CHECK(smo_model_from_bytes(bytes, size / 2, &loaded) == SMO_BAD_MODEL);
        smo_bytes_free(bytes);
    }
}

static void probabilities(void) {
    double p[ROWS][CLASSES], likeliest[ROWS], of_truth = 0;
    smo_params params = smo_default_params();
    params.probability = true;
    smo_model *model = trained(all, y, NULL, params);
    OK(smo_probabilities(model, all, NULL, p[0], likeliest));
    for (int i = 0; i < ROWS; i++) {
        NEAR(p[i][0] + p[i][1] + p[i][2], 1, 1e-9);
        CHECK(p[i][(int)likeliest[i] / 10 - 1] == fmax(p[i][0], fmax(p[i][1], p[i][2])));
        of_truth += p[i][class_of(i, CLASSES)] / ROWS;
    }
    CHECK(of_truth > 0.55);
    smo_model_free(model);
}

static void validation_and_tuning(void) {
    double score, tuned_score, held_out[ROWS], right = 0, c[] = {1e-4, 1}, gamma[] = {1e4, 0.25};
    smo_grid grid = {.c = c, .c_count = 2, .gamma = gamma, .gamma_count = 2};
    smo_model_info info;
    smo_data *data;
    smo_model *model;
    OK(smo_data_new(all, y, &data));
    OK(smo_cross_validate(data, NULL, 4, NULL, &score, held_out));
    for (int i = 0; i < ROWS; i++) right += held_out[i] == y[i];
    NEAR(score, right / ROWS, 1e-12);
    CHECK(score > 0.6 && score < 1);
    OK(smo_tune(data, NULL, &grid, 4, NULL, &tuned_score, &model));
    OK(smo_model_describe(model, &info));
    CHECK(info.c == 1 && info.gamma == 0.25);
    NEAR(tuned_score, score, 1.5 / ROWS);
    smo_model_free(model);
    smo_data_free(data);
}

static void note_progress(double done, void *calls) {
    CHECK(done >= 0 && done <= 1);
    ++*(int *)calls;
}

static bool at_once(void *calls) { return ++*(int *)calls; }

static void progress_and_cancellation(void) {
    int calls = 0;
    double score = -1;
    smo_control control = {.threads = 2, .progress = note_progress, .context = &calls};
    smo_data *data;
    smo_model *model;
    OK(smo_data_new(all, y, &data));
    OK(smo_train(data, NULL, &control, &model));
    CHECK(calls > 0);
    smo_model_free(model);
    model = NULL;
    control.cancelled = at_once;
    CHECK(smo_train(data, NULL, &control, &model) == SMO_CANCELLED);
    CHECK(smo_cross_validate(data, NULL, 3, &control, &score, NULL) == SMO_CANCELLED);
    CHECK(smo_tune(data, NULL, NULL, 3, &control, &score, &model) == SMO_CANCELLED);
    CHECK(model == NULL && score == -1);
    smo_data_free(data);
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void data_files(void) {
    const char *ignored = "id", *predicted[2];
    smo_read_options options = {.label = "kind", .ignore = &ignored, .ignore_count = 1, .header = SMO_WITH_HEADER};
    smo_data *data;
    smo_model *model;
    write_file("train.csv", "id;kind;width;height\n1;wide;3,5;1\n2;tall;1;4\n3;wide;4;0,5\n4;tall;0;3\n");
    OK(smo_data_read(NULL, "train.csv", &options, &data));
    smo_rows rows = smo_data_rows(data);
    CHECK(rows.count == 4 && rows.features == 2 && rows.starts == NULL && rows.values[0] == 3.5);
    OK(smo_train(data, NULL, NULL, &model));
    smo_data_free(data);

    write_file("new.csv", "height,width\n3.5,0.5\n1,4\n");
    OK(smo_data_read_for(model, "new.csv", NULL, &data));
    OK(smo_predict_labels(model, smo_data_rows(data), NULL, predicted));
    CHECK(strcmp(predicted[0], "tall") == 0 && strcmp(predicted[1], "wide") == 0);
    smo_data_free(data);
    write_file("new.svm", "0:0.5 1:3.5\n");
    CHECK(smo_data_read_for(model, "new.svm", NULL, &data) == SMO_BAD_DATA);
    OK(smo_data_read_for(model, "new.svm", &(smo_read_options){.format = SMO_ZERO_BASED}, &data));
    OK(smo_predict_labels(model, smo_data_rows(data), NULL, predicted));
    CHECK(strcmp(predicted[0], "tall") == 0);
    smo_data_free(data);
    write_file("new.csv", "height,depth\n3.5,0.5\n");
    CHECK(smo_data_read_for(model, "new.csv", NULL, &data) == SMO_BAD_DATA);
    CHECK(strstr(smo_last_error(), "width") != NULL);
    smo_model_free(model);

    double targets[2];
    write_file("sparse.txt", "1.5 2:7\n-3 1:4 900:5\n");
    smo_params regression = smo_default_params();
    regression.task = SMO_NU_SVR;
    OK(smo_data_read(&regression, "sparse.txt", NULL, &data));
    rows = smo_data_rows(data);
    CHECK(rows.features == 900 && rows.starts[2] == 3 && rows.columns[2] == 899);
    OK(smo_data_targets(data, targets));
    CHECK(targets[0] == 1.5 && targets[1] == -3);
    smo_data_free(data);
}

/* The rows in LIBSVM's text, and what we predict for them. */
static void leave_files(const smo_model *model) {
    FILE *rows = fopen("rows.txt", "w"), *predictions = fopen("ours.txt", "w");
    for (int i = 0; i < ROWS; i++) {
        double label;
        OK(smo_predict_row(model, x + i * FEATURES, FEATURES, &label));
        fprintf(predictions, "%g\n", label);
        fprintf(rows, "%g", y[i]);
        for (int j = 0; j < FEATURES; j++) fprintf(rows, " %d:%.17g", j + 1, x[i * FEATURES + j]);
        fprintf(rows, "\n");
    }
    CHECK(fclose(rows) == 0 && fclose(predictions) == 0);
}

int main(void) {
    clouds(x, ROWS, CLASSES, 1);
    for (int i = 0; i < ROWS; i++) y[i] = 10 * (class_of(i, CLASSES) + 1);
    all = smo_dense(x, ROWS, FEATURES);
    smo_model *model = trained(all, y, NULL, smo_default_params());
    two_points();
    sparse_rows(model);
    weights();
    text_labels(model);
    saving(model);
    probabilities();
    validation_and_tuning();
    progress_and_cancellation();
    data_files();
    leave_files(model);
    smo_model_free(model);
    printf("%s\n", smo_version());
    return 0;
}
