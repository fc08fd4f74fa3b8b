/* From the legacy module's s_Sample to an RBF model.
 *
 *     cc rbf.c $(pkg-config --cflags --libs smo) -o rbf
 */
#include <stdio.h>

#include <smo.h>
#include <smo_legacy.h>

/* Returns NULL on failure, with the cause in smo_last_error(). */
static smo_model *train_rbf(const s_Sample *sample) {
    smo_data *data = NULL;
    smo_model *model = NULL;
    smo_params params = smo_default_params();
    params.kernel = SMO_RBF;
    params.c = 10;
    if (smo_data_new(smo_dense(sample->x, sample->countx, sample->countf), sample->y, &data) == SMO_OK)
        smo_train(data, &params, NULL, &model);
    smo_data_free(data);
    return model;
}

int main(void) {
    /* Four points inside a ring of eight, which no line separates. */
    double x[] = {0.5, 0, 0, 0.5, -0.5, 0, 0, -0.5,
                  3, 0, 2, 2, 0, 3, -2, 2, -3, 0, -2, -2, 0, -3, 2, -2};
    double y[] = {1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1, -1};
    s_Sample sample = {12, 2, x, y};
    double points[] = {0.1, 0.2, 2.5, -1}, labels[2];

    smo_model *model = train_rbf(&sample);
    if (model == NULL || smo_predict(model, smo_dense(points, 2, 2), NULL, labels) != SMO_OK) {
        fprintf(stderr, "%s\n", smo_last_error());
        smo_model_free(model);
        return 1;
    }
    printf("inside: %g, outside: %g\n", labels[0], labels[1]);
    smo_model_free(model);
    return 0;
}
