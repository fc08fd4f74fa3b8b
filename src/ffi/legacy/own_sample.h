/* A program that has its own s_Sample defines it, and SMO_LEGACY_OWN_SAMPLE, before this header.
 * If the next line does not compile, that struct does not begin with
 *     int countx; int countf; double *x; double *y;
 * and the library would misread it. */
typedef char smo_legacy_s_Sample_has_another_layout[
    offsetof(s_Sample, countx) == 0 && sizeof(((s_Sample *)0)->countx) == sizeof(int) &&
    offsetof(s_Sample, countf) == sizeof(int) && sizeof(((s_Sample *)0)->countf) == sizeof(int) &&
    offsetof(s_Sample, x) == 2 * sizeof(int) && sizeof(((s_Sample *)0)->x) == sizeof(double *) &&
    offsetof(s_Sample, y) == 2 * sizeof(int) + sizeof(double *) &&
    sizeof(((s_Sample *)0)->y) == sizeof(double *) &&
    /* Only an integer has a remainder, and only a double stays as wide when times a float. */
    sizeof(((s_Sample *)0)->countx % 2) == sizeof(((s_Sample *)0)->countf % 2) &&
    sizeof(((s_Sample *)0)->x[0] * 1.0f) == sizeof(double) &&
    sizeof(((s_Sample *)0)->y[0] * 1.0f) == sizeof(double) ? 1 : -1];
