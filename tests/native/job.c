/* The native interface's job for common/process.c. */
#include <smo.h>

#include "check.h"

void *job_train(const double *x, int rows) {
    smo_data *data;
    smo_model *model;
    double *y = malloc(sizeof *y * rows);
    for (int i = 0; i < rows; i++) y[i] = class_of(i, 2) + 0.5;
    CHECK(smo_data_new(smo_dense(x, rows, FEATURES), y, &data) == SMO_OK);
    free(y);
    CHECK(smo_train(data, NULL, NULL, &model) == SMO_OK);
    smo_data_free(data);
    return model;
}

double job_predict(const void *model, const double *x, int rows) {
    double sum = 0, *values = malloc(sizeof *values * rows);
    CHECK(smo_decision_values(model, smo_dense(x, rows, FEATURES), NULL, values) == SMO_OK);
    for (int i = 0; i < rows; i++) sum += class_of(i, 2) ? values[i] : -values[i];
    free(values);
    return sum;
}

void *job_through_file(const void *model, const char *path) {
    smo_model *loaded;
    CHECK(smo_model_save(model, path, SMO_FORMAT_SMO) == SMO_OK);
    CHECK(smo_model_load(path, &loaded) == SMO_OK);
    CHECK(strcmp(smo_model_label(loaded, 0), "0.5") == 0);
    return loaded;
}

void job_release(void *model) { smo_model_free(model); }
