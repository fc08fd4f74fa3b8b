/* What the C test programs share: checks that end the program, and seeded rows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                      \
    do {                                                                      \
        if (!(condition)) {                                                   \
            fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                          \
        }                                                                     \
    } while (0)

#define NEAR(a, b, tolerance) CHECK(fabs((a) - (b)) <= (tolerance))

enum { FEATURES = 4 };

/* The class of row `i`, from 0. Rows come in the order 1, 0, 2 ... so that order is tested. */
static inline int class_of(int i, int classes) { return (classes + 1 - i % classes) % classes; }

/* Fills `x` with overlapping clouds, one per class. Every fifth value is zero. */
static inline void clouds(double *x, int rows, int classes, unsigned long long seed) {
    for (int i = 0; i < rows * FEATURES; i++) {
        seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
        double noise = (double)(seed >> 52) / 2048 - 1;
        x[i] = i % 5 == 4 ? 0 : noise + 1.25 * (i % FEATURES == class_of(i / FEATURES, classes));
    }
}
