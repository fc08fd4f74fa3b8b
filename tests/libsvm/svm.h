/* LIBSVM's binary interface, for the test programs. SONAME, 3 or 4, picks the model's layout. */
#include "check.h"

enum { C_SVC, NU_SVC, ONE_CLASS, EPSILON_SVR, NU_SVR };
enum { LINEAR, POLY, RBF, SIGMOID, PRECOMPUTED };

typedef struct { int index; double value; } Node;
typedef struct { int l; double *y; Node **x; } Problem;
typedef struct {
    int svm_type, kernel_type, degree;
    double gamma, coef0, cache_size, eps, C;
    int nr_weight, *weight_label;
    double *weight, nu, p;
    int shrinking, probability;
} Parameter;
typedef struct {
    Parameter param;
    int nr_class, l;
    Node **SV;
    double **sv_coef, *rho, *probA, *probB;
#if SONAME == 4
    double *prob_density_marks;
#endif
    int *sv_indices, *label, *nSV, free_sv;
} Model;

extern int libsvm_version;
Model *svm_train(const Problem *, const Parameter *), *svm_load_model(const char *);
void svm_cross_validation(const Problem *, const Parameter *, int, double *);
int svm_save_model(const char *, const Model *), svm_check_probability_model(const Model *);
int svm_get_svm_type(const Model *), svm_get_nr_class(const Model *), svm_get_nr_sv(const Model *);
void svm_get_labels(const Model *, int *), svm_get_sv_indices(const Model *, int *);
double svm_get_svr_probability(const Model *), svm_predict(const Model *, const Node *);
double svm_predict_values(const Model *, const Node *, double *);
double svm_predict_probability(const Model *, const Node *, double *);
void svm_free_model_content(Model *), svm_free_and_destroy_model(Model **);
void svm_destroy_param(Parameter *), svm_set_print_string_function(void (*)(const char *));
const char *svm_check_parameter(const Problem *, const Parameter *);

static const Parameter DEFAULTS = {C_SVC, RBF, 3, 0.25, 0, 100, 1e-6, 1, 0, NULL, NULL, 0.4, 0.1, 1, 0};

static inline void quiet(const char *text) { (void)text; }

/* Rows of `x` without their zeros, labelled by class. A last node's value is left unset. */
static inline Problem problem_of(const double *x, int rows, int classes) {
    Problem problem = {rows, malloc(sizeof(double) * rows), malloc(sizeof(Node *) * rows)};
    for (int i = 0; i < rows; i++) {
        Node *node = problem.x[i] = malloc(sizeof(Node) * (FEATURES + 1));
        for (int j = 0; j < FEATURES; j++)
            if (x[i * FEATURES + j] != 0) *node++ = (Node){j + 1, x[i * FEATURES + j]};
        node->index = -1;
        problem.y[i] = class_of(i, classes);
    }
    return problem;
}

static inline void free_problem(Problem problem) {
    for (int i = 0; i < problem.l; i++) free(problem.x[i]);
    free(problem.x);
    free(problem.y);
}
