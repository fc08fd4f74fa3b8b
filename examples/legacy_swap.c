/* A program written for the legacy module. The swap added the two lines marked "new". */
#include <stdio.h>

typedef struct {
    int countx;
    int countf;
    double *x;
    double *y;
} s_Sample;

#define SMO_LEGACY_OWN_SAMPLE /* new */
#include "smo_legacy.h"       /* new */

int main(void) {
    double x[] = {0, 0, 2, 2};
    double y[] = {-1, 1};
    s_Sample sample = {2, 2, x, y};
    printf("training\n");
    svm(&sample);
    printf("done\n");
    return 0;
}
