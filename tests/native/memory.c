/* What a fit does to its host's memory, and what lack of memory does to a fit.
 *
 * usage: memory caps|host */
#define _GNU_SOURCE
#include <malloc.h>

#include <smo.h>
#include <smo_legacy.h>

#include "caps.h"
#include "check.h"

static smo_rows rows;
static double *targets;
static smo_params params;
static smo_model *trained;

static double noise(void) { return 2 * drand48() - 1; }

/* Rows with `stored` of `features` values each, whose first value tells their class. */
static void pose(size_t count, size_t features, size_t stored, int classes) {
    double *values = malloc(count * stored * sizeof *values);
    size_t *starts = calloc(count + 1, sizeof *starts), stretch = features / stored;
    uint32_t *columns = malloc(count * stored * sizeof *columns);
    targets = malloc(count * sizeof *targets);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < stored; j++) {
            values[i * stored + j] = noise();
            columns[i * stored + j] = j == 0 ? 0 : j * stretch + lrand48() % stretch;
        }
        targets[i] = i % classes;
        values[i * stored] = 4 * targets[i] + noise();
        starts[i + 1] = (i + 1) * stored;
    }
    rows = smo_dense(values, count, features);
    if (stored < features) rows.starts = starts, rows.columns = columns;
    params = smo_default_params();
    params.gamma = 1.0 / stored;
    params.cache_mb = 1000;
}

#define TRY(call)                                                                       \
    do {                                                                                \
        smo_status status = (call);                                                     \
        if (status == SMO_OUT_OF_MEMORY && strstr(smo_last_error(), "memory")) return NAN; \
        if (status != SMO_OK) fprintf(stderr, "%s\n", smo_last_error()), exit(1);       \
    } while (0)

static double out[1 << 21];

static double digest(size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += out[i] * (i % 7 + 1);
    return sum;
}

/* Predicts some of the rows in every way that the model can. */
static double predict(int threads) {
    smo_control control = {.threads = threads};
    smo_model_info info;
    smo_rows some = rows;
    some.count = 200;
    TRY(smo_model_describe(trained, &info));
    TRY(smo_predict(trained, some, &control, out));
    double sum = digest(some.count);
    TRY(smo_decision_values(trained, some, &control, out));
    sum += digest(some.count * info.decision_values);
    if (info.probabilities > 0) TRY(smo_probabilities(trained, some, &control, out, NULL));
    return sum + digest(some.count * info.probabilities);
}

static double train(int threads) {
    smo_data *data;
    TRY(smo_data_new(rows, targets, &data));
    TRY(smo_train(data, &params, &(smo_control){.threads = threads}, &trained));
    double sum = predict(threads);
    smo_model_free(trained);
    smo_data_free(data);
    return sum;
}

static double validate(int threads) {
    smo_data *data;
    double score;
    TRY(smo_data_new(rows, targets, &data));
    TRY(smo_cross_validate(data, &params, 3, &(smo_control){.threads = threads}, &score, out));
    return score + digest(rows.count);
}

static double tune(int threads) {
    smo_data *data;
    double score, c[] = {0.5, 1, 2, 4};
    smo_grid grid = {.c = c, .c_count = 4, .gamma = &params.gamma, .gamma_count = 1};
    TRY(smo_data_new(rows, targets, &data));
    TRY(smo_tune(data, &params, &grid, 3, &(smo_control){.threads = threads}, &score, &trained));
    return score + predict(threads);
}

static double legacy(int threads) {
    s_Sample sample = {rows.count, rows.features, (double *)rows.values, targets};
    uint64_t seed = 1;
    smo_legacy_fit fit;
    (void)threads;
    TRY(smo_legacy_train(NULL, &sample, &seed, out, NULL, &fit));
    double sum = digest(rows.count) + fit.b;
    TRY(smo_legacy_finish(NULL, &sample, out, &fit.b, out + rows.count));
    return sum + fit.b;
}

/* The rows become labels that are noise, so that nearly every row is stored in the cache. */
static void shuffle_targets(void) {
    for (size_t i = 0; i < rows.count; i++) targets[i] = noise() > 0;
}

static void caps(void) {
    pose(4000, 40, 40, 2), shuffle_targets();
    sweep("a large cache", train, 50);
    pose(100000, 3, 3, 2);
    sweep("many rows", train, 100);
    params.kernel = SMO_LINEAR, params.task = SMO_EPSILON_SVR, params.tube = 0.4;
    sweep("regression", train, 100);
    pose(200, 10000, 10000, 2), params.scale = SMO_SCALE_STANDARD;
    sweep("wide rows", train, 100);
    pose(1500, 2000000000, 40, 3), params.scale = SMO_SCALE_RANGE;
    sweep("sparse rows", train, 50);
    pose(1500, 500000, 100, 3), params.kernel = SMO_LINEAR;
    sweep("sparse linear", train, 100);
    pose(600, 2, 2, 100), params.probability = true;
    sweep("many classes", train, 50);
    pose(3000, 30, 30, 3), params.scale = SMO_SCALE_STANDARD;
    sweep("cross-validation", validate, 50);
    pose(2000, 30, 30, 2);
    sweep("tuning", tune, 50);

    pose(1200, 1200, 1200, 2), params.kernel = SMO_PRECOMPUTED;
    for (size_t i = 0; i < 1200 * 1200; i++)
        ((double *)rows.values)[i] = exp(-fabs((double)(i / 1200) - (double)(i % 1200)));
    sweep("precomputed", train, 50);

    pose(1500, 6, 6, 2);
    for (size_t i = 0; i < rows.count; i++) targets[i] = 2 * targets[i] - 1;
    sweep("legacy", legacy, 20);

    smo_data *data;
    pose(800, 2000, 2000, 2), shuffle_targets();
    CHECK(smo_data_new(rows, targets, &data) == SMO_OK);
    CHECK(smo_train(data, &params, &(smo_control){.threads = 1}, &trained) == SMO_OK);
    sweep("prediction", predict, 50);
}

/* Once its heap's gaps are full, glibc maps a block of this size by itself, unless it has seen a
 * larger one freed. */
static int is_mapped(size_t bytes) {
    size_t before = mallinfo2().hblks;
    for (int i = 0; i < 8; i++) {
        void *volatile block = malloc(bytes);
        CHECK(block != NULL);
    }
    return mallinfo2().hblks > before;
}

static double leaves_no_trace(int threads) {
    size_t before = memory_bytes(1);
    for (int round = 0; round < 3; round++) CHECK(!isnan(train(threads)));
    /* The library's code, and the little that each thread's heap keeps. */
    CHECK(memory_bytes(1) < before + (10 << 20));
    CHECK(is_mapped(512 << 10));
    return 0;
}

static void host(void) {
    for (int threads = 1; threads <= 2; threads++) {
        pose(4000, 100, 100, 2), shuffle_targets(), params.scale = SMO_SCALE_STANDARD;
        capped("dense", leaves_no_trace, 0, threads);
        pose(3000, 500000, 100, 3);
        capped("sparse", leaves_no_trace, 0, threads);
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    strcmp(argv[1], "caps") == 0 ? caps() : host();
    return 0;
}
