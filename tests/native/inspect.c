/* Looking inside a model, rows of other types, and unfinished models. */
#include <smo.h>

#include "check.h"

#define OK(call) CHECK((call) == SMO_OK || !fprintf(stderr, "%s\n", smo_last_error()))

enum { ROWS = 60, WIDTH = 2, PAIRS = 3 };
static double x[ROWS * WIDTH], y[ROWS];
static float floats[ROWS * WIDTH];

static smo_model *trained(smo_rows rows, const smo_params *params, const smo_model *earlier, smo_status expected) {
    smo_data *data;
    smo_model *model = NULL;
    OK(smo_data_new(rows, y, &data));
    CHECK(smo_train_from(data, params, earlier, NULL, &model) == expected && model != NULL);
    smo_data_free(data);
    return model;
}

/* The decision values follow from what the model shows of itself. */
static void recompute(const smo_model *model) {
    double shifts[WIDTH], factors[WIDTH], values[ROWS * PAIRS];
    smo_model_info info;
    smo_decision decision;
    smo_rows vectors = smo_model_support_vectors(model);
    const uint32_t *rows = smo_model_support_rows(model);
    OK(smo_model_describe(model, &info));
    OK(smo_model_scaling(model, shifts, factors));
    OK(smo_decision_values(model, smo_dense(x, ROWS, WIDTH), NULL, values));
    CHECK(vectors.count == info.support_vectors && isnan(info.nu) && isnan(info.tube));
    for (size_t pair = 0; pair < PAIRS; pair++) {
        OK(smo_model_decision(model, pair, &decision));
        CHECK(decision.earlier_class == pair / 2 && decision.later_class == (pair + 3) / 2 && decision.steps > 0);
        for (int i = 0; i < ROWS; i++) {
            double f = -decision.b;
            for (size_t term = 0; term < decision.count; term++) {
                uint32_t vector = decision.vectors[term];
                double distance = 0;
                for (int j = 0; j < WIDTH; j++) {
                    double own = vectors.values[vector * WIDTH + j];
                    NEAR(own, (x[rows[vector] * WIDTH + j] - shifts[j]) * factors[j], 1e-12);
                    distance += pow((x[i * WIDTH + j] - shifts[j]) * factors[j] - own, 2);
                }
                f += decision.coefficients[term] * exp(-info.gamma * distance);
            }
            NEAR(f, values[i * PAIRS + pair], 1e-9);
        }
    }
    CHECK(smo_model_decision(model, PAIRS, &decision) == SMO_BAD_ARGUMENT);
    CHECK(smo_model_feature_name(model, 0) == NULL);
}

static void class_indices(const smo_model *model) {
    size_t classes[ROWS];
    double labels[ROWS];
    OK(smo_predict_classes(model, smo_dense(x, ROWS, WIDTH), NULL, classes));
    OK(smo_predict(model, smo_dense(x, ROWS, WIDTH), NULL, labels));
    for (int i = 0; i < ROWS; i++) CHECK(atof(smo_model_label(model, classes[i])) == labels[i]);
}

static void other_types(void) {
    int32_t starts32[ROWS + 1], columns32[ROWS * WIDTH];
    int64_t starts64[ROWS + 1], columns64[ROWS * WIDTH];
    for (int i = 0; i <= ROWS; i++) starts64[i] = starts32[i] = i * WIDTH;
    for (int i = 0; i < ROWS * WIDTH; i++) columns64[i] = columns32[i] = i % WIDTH;
    smo_rows all[] = {
        smo_dense(x, ROWS, WIDTH),
        smo_dense_float(floats, ROWS, WIDTH),
        {.count = ROWS, .features = WIDTH, .floats = floats, .starts32 = starts32, .columns32 = columns32},
        {.count = ROWS, .features = WIDTH, .values = x, .starts64 = starts64, .columns64 = columns64},
    };
    double values[4][ROWS * PAIRS];
    for (int i = 0; i < 4; i++) {
        smo_model *model = trained(all[i], NULL, NULL, SMO_OK);
        OK(smo_decision_values(model, all[i], NULL, values[i]));
        CHECK(memcmp(values[i], values[0], sizeof values[0]) == 0);
        smo_model_free(model);
    }
    smo_data *data;
    all[1].values = x, all[2].starts64 = starts64, all[0].reserved[1] = 1, starts64[ROWS] = -1;
    for (int i = 0; i < 4; i++) CHECK(smo_data_new(all[i], y, &data) == SMO_BAD_ARGUMENT);
}

static void feature_names(void) {
    smo_data *data;
    smo_model *model;
    FILE *file = fopen("named.csv", "w");
    fputs("width,height,kind\n1,2,a\n3,1,b\n", file);
    fclose(file);
    OK(smo_data_read(NULL, "named.csv", NULL, &data));
    OK(smo_train(data, NULL, NULL, &model));
    CHECK(strcmp(smo_model_feature_name(model, 1), "height") == 0 && smo_model_feature_name(model, 2) == NULL);
    smo_model_free(model);
    smo_data_free(data);
}

int main(void) {
    for (int i = 0; i < ROWS * WIDTH; i++) x[i] = floats[i] = (float)(10 * sin(i * i) + i / WIDTH % 3 * 8);
    for (int i = 0; i < ROWS; i++) y[i] = 1 + i % 3;
    smo_params params = smo_default_params();
    params.scale = SMO_SCALE_RANGE;
    params.gamma_by_variance = true;
    params.max_steps = 2;
    smo_model *unfinished = trained(smo_dense(x, ROWS, WIDTH), &params, NULL, SMO_STEP_LIMIT);
    params.max_steps = 0;
    smo_model *model = trained(smo_dense(x, ROWS, WIDTH), &params, unfinished, SMO_OK);
    recompute(model);
    class_indices(model);
    smo_model_free(model);
    smo_model_free(unfinished);
    other_types();
    feature_names();
    return 0;
}
