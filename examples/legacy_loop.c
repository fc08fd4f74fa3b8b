/* A program that owns its loop. On these rows the steps go round in a circle for ever, so the
 * loop has a cap and the library finishes the state. */
#include <stdio.h>

#include "smo_legacy.h"

int main(void) {
    double x[] = {-6, 2, 1, 6};
    double y[] = {1, -1, 1, -1};
    s_Sample sample = {4, 1, x, y};
    double alpha[4] = {0}, svm_e[4] = {0}, b = 0, violation;

    for (int pass = 0, moved = 1; moved && pass < 1000; pass++) {
        moved = 0;
        for (int i = 0; i < sample.countx; i++)
            moved += svm_alpha_choice(&sample, alpha, &b, i, svm_e);
    }
    if (smo_legacy_finish(NULL, &sample, alpha, &b, svm_e) != SMO_OK ||
        smo_legacy_violation(NULL, &sample, alpha, b, &violation) != SMO_OK) {
        fprintf(stderr, "%s\n", smo_last_error());
        return 1;
    }
    printf("b = %f, violation = %f\n", b, violation);
    return 0;
}
