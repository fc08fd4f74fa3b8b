/* The LIBSVM interface's job for common/process.c. */
#include "svm.h"

/* A trained model points into its problem, so the two are kept together. */
typedef struct { Problem problem; Model *model; } Job;

void *job_train(const double *x, int rows) {
    Job *job = malloc(sizeof *job);
    Parameter param = DEFAULTS;
    param.eps = 1e-3;
    svm_set_print_string_function(quiet);
    job->problem = problem_of(x, rows, 2);
    job->model = svm_train(&job->problem, &param);
    CHECK(job->model != NULL);
    return job;
}

double job_predict(const Job *job, const double *x, int rows) {
    Problem queries = problem_of(x, rows, 2);
    double sum = 0, value;
    for (int i = 0; i < rows; i++) {
        svm_predict_values(job->model, queries.x[i], &value);
        sum += queries.y[i] == job->model->label[0] ? value : -value;
    }
    free_problem(queries);
    return sum;
}

void *job_through_file(const Job *job, const char *path) {
    Job *loaded = calloc(1, sizeof *loaded);
    CHECK(svm_save_model(path, job->model) == 0 && (loaded->model = svm_load_model(path)) != NULL);
    return loaded;
}

void job_release(Job *job) {
    svm_free_and_destroy_model(&job->model);
    free_problem(job->problem);
    free(job);
}
