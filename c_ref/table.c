/* Compiles the module named by SOURCE, and offers its eight functions as the array TABLE.
 * They are renamed, so that several modules and the library fit in one test program. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define JOIN(table, name) table##_##name
#define RENAME(table, name) JOIN(table, name)
#define svm_kernel RENAME(TABLE, kernel)
#define svm_parity RENAME(TABLE, parity)
#define svm_smo RENAME(TABLE, smo)
#define svm_alpha_choice RENAME(TABLE, choice)
#define svm_alpha_choice_first RENAME(TABLE, first)
#define svm_alpha_choice_second RENAME(TABLE, second)
#define svm_alpha_choice_random RENAME(TABLE, random)
#define svm RENAME(TABLE, whole)

/* A source that defines s_Sample itself has to come before the header. */
#ifndef SMO_LEGACY_OWN_SAMPLE
#include "smo_legacy.h"
#endif
#include SOURCE
#include "smo_legacy.h"

typedef void (*function)(void);

/* In the order of `Module` in tests/legacy/module.rs. */
const function TABLE[] = {
    (function)svm_kernel,
    (function)svm_parity,
    (function)svm_smo,
    (function)svm_alpha_choice,
    (function)svm_alpha_choice_first,
    (function)svm_alpha_choice_second,
    (function)svm_alpha_choice_random,
    (function)svm,
};
