/* Prints all that a caller can see of LIBSVM, so that two libraries can be compared. */
#include "svm.h"

enum { ROWS = 42 };

static void numbers(const char *name, const double *values, int count) {
    printf("%s%s", name, values == NULL ? " NULL" : "");
    for (int i = 0; values != NULL && i < count; i++) printf(" %.9f", values[i]);
    printf("\n");
}

static void integers(const char *name, const int *values, int count) {
    printf("%s%s", name, values == NULL ? " NULL" : "");
    for (int i = 0; values != NULL && i < count; i++) printf(" #%d", values[i]);
    printf("\n");
}

/* Leaves out what depends on the solver's path, and notices whose words are our own. */
static void hook(const char *text) {
    if (strstr(text, "#iter") != NULL) printf("finished\n");
    else if (strchr(".*", text[0]) == NULL && strstr(text, "WARNING") == NULL) printf("%s", text);
}

static void show(const Model *model, const Problem *problem) {
    int k = svm_get_nr_class(model), l = svm_get_nr_sv(model), pairs = k * (k - 1) / 2;
    int labels[4] = {0}, indices[ROWS] = {0};
    int facts[] = {svm_get_svm_type(model), k, l, model->free_sv, svm_check_probability_model(model)};
    integers("facts", facts, 5);
    svm_get_labels(model, labels);
    svm_get_sv_indices(model, indices);
    integers("labels", labels, k);
    integers("indices", indices, l);
    integers("nSV", model->nSV, k);
    numbers("rho", model->rho, pairs);
    numbers("probA", model->probA, pairs);
    numbers("probB", model->probB, pairs);
    for (int row = 0; row < k - 1; row++) numbers("sv_coef", model->sv_coef[row], l);
    for (int i = 0; i < l; i++) {
        if (!model->free_sv) CHECK(model->SV[i] == problem->x[indices[i] - 1]);
        else for (const Node *node = model->SV[i]; node->index != -1; node++)
            printf("#%d %f ", node->index, node->value);
    }
    if (model->param.svm_type >= EPSILON_SVR && model->probA != NULL)
        printf("scale %f\n", svm_get_svr_probability(model));
    for (int i = 0; i < problem->l; i += 5) {
        double values[6], p[4] = {-1, -1, -1, -1};
        double plain = svm_predict_values(model, problem->x[i], values);
        CHECK(plain == svm_predict(model, problem->x[i]));
        numbers("values", values, pairs);
        double likeliest = svm_predict_probability(model, problem->x[i], p);
        numbers("p", p, k);
        /* A one-class row on the boundary can fall on either side. */
        if (pairs == 0 || fabs(values[0]) > 1e-3) printf("%f %f\n", plain, likeliest);
    }
}

static void probe(const char *name, const Problem *problem, Parameter param, int folds) {
    double held_out[ROWS];
    printf("== %s, type #%d kernel #%d\n", name, param.svm_type, param.kernel_type);
    CHECK(svm_check_parameter(problem, &param) == NULL);
    svm_set_print_string_function(hook);
    Model *model = svm_train(problem, &param);
    CHECK(model != NULL && model->param.weight == param.weight);
    show(model, problem);
    CHECK(svm_save_model("probe.model", model) == 0);
    svm_free_and_destroy_model(&model);
    CHECK(model == NULL && (model = svm_load_model("probe.model")) != NULL);
    show(model, problem);
    svm_free_model_content(model);
    CHECK(model->SV == NULL && model->sv_coef == NULL && model->rho == NULL && model->label == NULL);
    free(model);
    svm_set_print_string_function(quiet);
    svm_cross_validation(problem, &param, folds, held_out);
    numbers("held out", held_out, problem->l);
    printf("next rand #%d\n", rand());
}

static void every_task(const Problem *problem) {
    for (int type = C_SVC; type <= NU_SVR; type++) {
        Parameter param = DEFAULTS;
        param.svm_type = type;
        probe("plain", problem, param, 3);
        param.probability = type != ONE_CLASS;
        probe("probabilities", problem, param, 2);
    }
}

static void every_kernel(const Problem *problem, const double *x) {
    Parameter param = DEFAULTS;
    param.coef0 = 0.125;
    param.gamma = 0.0625;
    for (param.kernel_type = LINEAR; param.kernel_type <= SIGMOID; param.kernel_type++)
        probe("kernels", problem, param, 4);

    /* Serial numbers run backwards, so that they differ from row numbers. */
    Node nodes[ROWS][ROWS + 2], *rows[ROWS];
    for (int i = 0; i < ROWS; i++) {
        rows[i] = nodes[i];
        nodes[i][0] = (Node){0, ROWS - i};
        for (int j = 0; j < ROWS; j++) {
            double distance = abs(i - j) / 64.0;
            for (int k = 0; k < FEATURES; k++) distance += fabs(x[i * FEATURES + k] - x[j * FEATURES + k]);
            nodes[i][ROWS - j] = (Node){ROWS - j, exp(-distance / FEATURES)};
        }
        nodes[i][ROWS + 1].index = -1;
    }
    param.probability = 1;
    probe("precomputed", &(Problem){ROWS, problem->y, rows}, param, 3);
}

static void labels_and_weights(Problem *problem) {
    Parameter param = DEFAULTS;
    probe("more folds than rows", &(Problem){9, problem->y, problem->x}, param, 50);
    param.nr_weight = 4;
    param.weight_label = memcpy(malloc(sizeof(int[4])), (int[]){2, 0, 2, 9}, sizeof(int[4]));
    param.weight = memcpy(malloc(sizeof(double[4])), (double[]){2, 0.5, 1.5, 4}, sizeof(double[4]));
    probe("weights", problem, param, 3);
    param.svm_type = NU_SVC;
    probe("weights that nu-SVC ignores", problem, param, 3);
    svm_destroy_param(&param);

    param = DEFAULTS;
    for (int i = 0; i < ROWS; i++) problem->y[i] = class_of(i, 3) == 2 ? 1.5 : -1.25;
    probe("+1 comes first", problem, param, 3);
    for (int i = 0; i < ROWS; i++)
        for (Node *node = problem->x[i]; node->index != -1; node++) node->index--;
    probe("index 0", problem, param, 3);
    for (int i = 0; i < ROWS; i++)
        for (Node *node = problem->x[i]; node->index != -1; node++) node->index *= 700000000;
    probe("wide rows", problem, param, 3);
    for (int i = 0; i < ROWS; i++) problem->y[i] = -1;
    probe("one class", problem, param, 3);
    param.probability = 1;
    probe("one class with probabilities", problem, param, 3);
}

#define FAULT(changes)                                        \
    do {                                                      \
        Parameter p = DEFAULTS;                               \
        p.svm_type = type;                                    \
        changes;                                              \
        const char *fault = svm_check_parameter(problem, &p); \
        printf("%s: %s\n", #changes, fault ? fault : "fine"); \
    } while (0)

static void faults(const Problem *problem) {
    for (int type = -1; type <= 5; type++) {
        FAULT(p.kernel_type = 5);
        FAULT((p.gamma = -1, p.eps = 0));
        FAULT((p.kernel_type = LINEAR, p.gamma = -1));
        FAULT(p.degree = -1);
        FAULT((p.kernel_type = POLY, p.degree = -1));
        FAULT((p.cache_size = 0, p.eps = 0));
        FAULT((p.eps = 0, p.C = 0));
        FAULT((p.C = 0, p.nu = 0));
        FAULT(p.nu = 1.5);
        FAULT(p.nu = 0.85);
        FAULT(p.nu = 0.86);
        FAULT(p.p = -1);
        FAULT(p.shrinking = 2);
        FAULT(p.probability = -1);
        FAULT((p.C = p.nu = p.p = p.gamma = p.eps = NAN));
        if (SONAME == 3 || type != ONE_CLASS) FAULT(p.probability = 1);
    }
}

int main(void) {
    double x[ROWS * FEATURES];
    clouds(x, ROWS, 3, 3);
    Problem problem = problem_of(x, ROWS, 3);
    srand(7);
    faults(&(Problem){10, problem.y, problem.x});
    every_task(&problem);
    every_kernel(&problem, x);
    labels_and_weights(&problem);
    free_problem(problem);
    return 0;
}
