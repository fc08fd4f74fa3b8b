/* Folds of the caller's, metrics, and the trials of a search. */
#include <smo.h>

#include "check.h"

#define OK(call) CHECK((call) == SMO_OK || !fprintf(stderr, "%s\n", smo_last_error()))

enum { ROWS = 80, HALF = ROWS / 2 };
static double x[ROWS * FEATURES], y[ROWS];
static uint32_t halves[ROWS];

/* The accuracy of training on each half of the rows and testing on the other. */
static double by_halves(const smo_params *params) {
    double right = 0, predicted[HALF];
    for (int from = 0; from < ROWS; from += HALF) {
        smo_data *data;
        smo_model *model;
        OK(smo_data_new(smo_dense(x + from * FEATURES, HALF, FEATURES), y + from, &data));
        OK(smo_train(data, params, NULL, &model));
        OK(smo_predict(model, smo_dense(x + (HALF - from) * FEATURES, HALF, FEATURES), NULL, predicted));
        for (int i = 0; i < HALF; i++) right += predicted[i] == y[HALF - from + i];
        smo_model_free(model);
        smo_data_free(data);
    }
    return right / ROWS;
}

static void each_trial_has_its_score(const smo_data *data, smo_search_options options) {
    double c[] = {0.1, 10}, gamma[] = {0.25, 40};
    smo_params params = smo_default_params();
    smo_trials *trials;
    smo_trial trial, best;
    smo_estimate alone;
    smo_model *model;
    smo_model_info info;
    params.tolerance = 1e-7;
    options.grid = (smo_grid){.c = c, .c_count = 2, .gamma = gamma, .gamma_count = 2};
    OK(smo_search(data, &params, &options, NULL, &trials, &model));
    OK(smo_model_describe(model, &info));
    OK(smo_trials_get(trials, smo_trials_best(trials), &best));
    CHECK(smo_trials_count(trials) == 4 && best.c == info.c && best.gamma == info.gamma);
    for (size_t i = 0; i < 4; i++) {
        OK(smo_trials_get(trials, i, &trial));
        CHECK(trial.c == c[i % 2] && trial.gamma == gamma[i / 2] && isnan(trial.tube) && isnan(trial.holdout.score));
        CHECK(trial.estimate.metric == SMO_ACCURACY && trial.estimate.score <= best.estimate.score);
        params.c = trial.c, params.gamma = trial.gamma;
        OK(smo_evaluate(data, &params, &options.folds, SMO_AUC, NULL, &alone));
        NEAR(trial.estimate.score, by_halves(&params), 1e-12);
        NEAR(alone.plain, trial.estimate.score, 1e-12);
        CHECK(alone.metric == SMO_AUC && alone.guess == 0.5);
    }
    CHECK(smo_trials_get(trials, 4, &trial) != SMO_OK && strstr(smo_last_error(), "trial 4"));
    smo_trials_free(trials);
    smo_model_free(model);
}

int main(void) {
    smo_search_options options = {.folds = {.count = 2, .ordered = true}, .holdout = 0.25, .metric = SMO_F1};
    smo_data *data;
    smo_trials *trials = NULL;
    smo_trial best;
    smo_model *model = NULL;
    clouds(x, ROWS, 2, 1);
    for (int i = 0; i < ROWS; i++) y[i] = class_of(i, 2), halves[i] = i < HALF ? 9 : 4;
    OK(smo_data_new(smo_dense(x, ROWS, FEATURES), y, &data));
    each_trial_has_its_score(data, (smo_search_options){.folds = {.of_rows = halves}});
    each_trial_has_its_score(data, (smo_search_options){.folds = {.groups = halves}});

    options.folds.groups = halves;
    CHECK(smo_search(data, NULL, &options, NULL, &trials, &model) != SMO_OK && strstr(smo_last_error(), "only one"));
    CHECK(trials == NULL && model == NULL && smo_trials_count(trials) == 0);
    options.folds.groups = NULL;
    OK(smo_search(data, NULL, &options, NULL, &trials, &model));
    OK(smo_trials_get(trials, smo_trials_best(trials), &best));
    CHECK(best.holdout.metric == SMO_F1 && best.holdout.score > 0.6);
    smo_trials_free(trials);
    smo_model_free(model);
    smo_data_free(data);
    return 0;
}
