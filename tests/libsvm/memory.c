/* Lack of memory gives NULL or NaN, and never ends the process. */
#define _GNU_SOURCE
#include "caps.h"
#include "svm.h"

enum { ROWS = 60000 };

static Problem problem;
static Parameter param;
static double x[ROWS * FEATURES], target[ROWS];

static double train(int threads) {
    Model *model = svm_train(&problem, &param);
    (void)threads;
    return model == NULL ? NAN : model->rho[0] + svm_predict(model, problem.x[0]);
}

static double validate(int threads) {
    double sum = 0;
    (void)threads;
    for (int i = 0; i < ROWS; i++) target[i] = NAN;
    svm_cross_validation(&problem, &param, 2, target);
    for (int i = 0; i < ROWS; i++) sum += target[i];
    return sum;
}

int main(void) {
    clouds(x, ROWS, 2, 1);
    for (int i = 0; i < ROWS; i++) x[i * FEATURES + 2] = 3 * class_of(i, 2);
    for (int i = 0; i < ROWS; i++) x[i * FEATURES + 3] += 3 * class_of(i, 2);
    problem = problem_of(x, ROWS, 2);
    param = DEFAULTS;
    param.eps = 1e-3;
    svm_set_print_string_function(quiet);
    sweep("svm_train", train, 100);
    sweep("svm_cross_validation", validate, 100);
    return 0;
}
