/* Trains on the 8 published rows, or on the file given, and prints the model. Run by `make demo`.
 * A file's first line is `rows,columns`. Each later line is a row, with its label (-1 or 1) last. */
#include <stdio.h>
#include <stdlib.h>

#include "smo_legacy.h"

static void fail(const char *subject, const char *cause) {
    fprintf(stderr, "%s: %s\n", subject, cause);
    exit(1);
}

static double *doubles(size_t count) {
    double *values = calloc(count, sizeof(double));
    if (!values) fail("demo", "out of memory");
    return values;
}

static s_Sample read_sample(const char *path) {
    FILE *file = fopen(path, "r");
    s_Sample sample;
    int columns;
    char next;
    if (!file) perror(path), exit(1);
    if (fscanf(file, "%*[\xEF\xBB\xBF]") == EOF) fail(path, "there is nothing to read");
    if (fscanf(file, "%9d ,%9d", &sample.countx, &columns) != 2 || sample.countx < 1 || columns < 2)
        fail(path, "line 1 must be `rows,columns`");
    sample.countf = columns - 1;
    sample.x = doubles((size_t)sample.countx * sample.countf);
    sample.y = doubles(sample.countx);
    for (int i = 0; i < sample.countx; i++) {
        double *row = sample.x + (size_t)i * sample.countf;
        for (int k = 0; k < columns; k++)
            if (fscanf(file, k ? " ,%lf" : "%lf", k < sample.countf ? &row[k] : &sample.y[i]) != 1) {
                fprintf(stderr, "%s: no number for row %d, column %d\n", path, i + 1, k + 1);
                exit(1);
            }
    }
    if (fscanf(file, " %c", &next) != EOF) fail(path, "there is more data than line 1 says");
    fclose(file);
    return sample;
}

/* f(x) at the point whose features all have one value. */
static double probe(s_Sample *sample, double *alpha, double b, double value) {
    double *point = doubles(sample->countf);
    for (int k = 0; k < sample->countf; k++) point[k] = value;
    double f = svm_parity(sample, alpha, b, point);
    free(point);
    return f;
}

int main(int argc, char **argv) {
    double x[] = {0, 0, 0, 2, 1, 1, 2, 0, 1, 3, 2, 2, 3, 1, 3, 3};
    double y[] = {-1, -1, -1, -1, 1, 1, 1, 1};
    s_Sample sample = {8, 2, x, y};
    if (argc > 1) sample = read_sample(argv[1]);

    double *alpha = doubles(sample.countx);
    smo_legacy_fit fit;
    srand(1);
    if (smo_legacy_train(NULL, &sample, NULL, alpha, NULL, &fit) != SMO_OK)
        fail("training failed", smo_last_error());

    for (int i = 0; i < sample.countx; i++)
        if (alpha[i] > 0) printf("alpha%d = %f\n", i, alpha[i]);
    printf("b = %f\ndual objective = %.4f\n", fit.b, fit.objective);
    printf("%f %f\n", probe(&sample, alpha, fit.b, 0), probe(&sample, alpha, fit.b, 5));

    free(alpha);
    if (argc > 1) free(sample.x), free(sample.y);
    return 0;
}
