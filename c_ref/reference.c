/* Platt's SMO in plain C, with the legacy module's names and the order of its arithmetic.
 * The tests compare the library with it, bit for bit. It is no part of the library. */
#ifndef C
#define C SMO_LEGACY_C
#define T SMO_LEGACY_T
#define EPS SMO_LEGACY_EPS
#endif

static int is_free(double a) { return a > 0 && a < C; }

static double *row(s_Sample *s, int i) { return s->x + (size_t)i * s->countf; }

static double product(s_Sample *s, int i, int j) {
    return svm_kernel(s->countf, row(s, i), row(s, j));
}

/* f(x) - y, taken on trust from the cache if the row is free. */
static double error_of(s_Sample *s, double *alpha, double b, double *cache, int i) {
    return is_free(alpha[i]) ? cache[i] : svm_parity(s, alpha, b, row(s, i)) - s->y[i];
}

double svm_kernel(int n, double *u, double *v) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += u[k] * v[k];
    return sum;
}

double svm_parity(s_Sample *s, double *alpha, double b, double *point) {
    double sum = 0;
    for (int k = 0; k < s->countx; k++)
        if (alpha[k] > 0) sum += alpha[k] * s->y[k] * svm_kernel(s->countf, row(s, k), point);
    return sum - b;
}

int svm_smo(s_Sample *s, double *alpha, double *b, int i, int j, double *cache) {
    if (i == j) return 0;
    const double yi = s->y[i], yj = s->y[j], old_i = alpha[i], old_j = alpha[j];
    const double ei = error_of(s, alpha, *b, cache, i), ej = error_of(s, alpha, *b, cache, j);

    /* The segment on which alpha[j] may move. */
    double low = 0, high = C;
    if (yi == yj) {
        if (old_i + old_j > C) low = old_i + old_j - C;
        else high = old_i + old_j;
    } else {
        if (old_i - old_j > 0) high = C - (old_i - old_j);
        else low = -(old_i - old_j);
    }
    if (low == high) return 0;

    /* The best point on it. */
    const double ii = product(s, i, i), ij = product(s, i, j), jj = product(s, j, j);
    const double eta = 2 * ij - ii - jj;
    double new_j = old_j;
    if (eta < -T) {
        new_j += yj * (ej - ei) / eta;
        if (new_j < low) new_j = low;
        else if (new_j > high) new_j = high;
    } else {
        const double slope = yj * (ei - ej) - eta * old_j;
        const double at_low = eta / 2 * low * low + slope * low;
        const double at_high = eta / 2 * high * high + slope * high;
        if (at_low > at_high + EPS) new_j = low;
        else if (at_high > at_low + EPS) new_j = high;
    }
    if (fabs(new_j - old_j) < EPS) return 0;

    double new_i = old_i - yi * yj * (new_j - old_j);
    if (new_i < 0) {
        new_j += yi * yj * new_i;
        new_i = 0;
    } else if (new_i > C) {
        new_j += yi * yj * (new_i - C);
        new_i = C;
    }

    /* The threshold and the cache follow. */
    const double di = yi * (new_i - old_i), dj = yj * (new_j - old_j), old_b = *b;
    const double for_i = old_b + ei + di * ii + dj * ij, for_j = old_b + ej + di * ij + dj * jj;
    *b = is_free(new_i) ? for_i : is_free(new_j) ? for_j : (for_i + for_j) / 2;
    const double db = *b - old_b;
    for (int k = 0; k < s->countx; k++)
        if (is_free(alpha[k])) cache[k] += di * product(s, i, k) + dj * product(s, j, k) - db;
    cache[i] = cache[j] = 0;
    alpha[i] = new_i;
    alpha[j] = new_j;
    return 1;
}

int svm_alpha_choice_first(s_Sample *s, double *alpha, double *b, int i, double ei, double *cache) {
    int best = -1;
    double widest = 0;
    for (int k = 0; k < s->countx; k++)
        if (is_free(alpha[k]) && fabs(ei - cache[k]) > widest) {
            widest = fabs(ei - cache[k]);
            best = k;
        }
    return best >= 0 && svm_smo(s, alpha, b, i, best, cache);
}

/* Goes once round the rows from a random place, until a step succeeds. */
static int go_round(s_Sample *s, double *alpha, double *b, int i, double *cache, int only_free) {
    const int start = rand() % s->countx;
    for (int k = 0; k < s->countx; k++) {
        const int j = (start + k) % s->countx;
        if (only_free && !is_free(alpha[j])) continue;
        if (svm_smo(s, alpha, b, i, j, cache)) return 1;
    }
    return 0;
}

int svm_alpha_choice_second(s_Sample *s, double *alpha, double *b, int i, double *cache) {
    return go_round(s, alpha, b, i, cache, 1);
}

int svm_alpha_choice_random(s_Sample *s, double *alpha, double *b, int i, double *cache) {
    return go_round(s, alpha, b, i, cache, 0);
}

int svm_alpha_choice(s_Sample *s, double *alpha, double *b, int i, double *cache) {
    const double ei = error_of(s, alpha, *b, cache, i), slack = s->y[i] * ei;
    if (!((slack > T && alpha[i] > 0) || (slack < -T && alpha[i] < C))) return 0;
    return svm_alpha_choice_first(s, alpha, b, i, ei, cache) ||
           svm_alpha_choice_second(s, alpha, b, i, cache) ||
           svm_alpha_choice_random(s, alpha, b, i, cache);
}

void svm(s_Sample *s) {
    double *alpha = calloc(s->countx, sizeof(double)), *cache = calloc(s->countx, sizeof(double));
    double *zeros = calloc(s->countf, sizeof(double)), *fives = calloc(s->countf, sizeof(double));
    double b = 0;
    srand((unsigned)time(NULL));

    for (int all_rows = 1;;) {
        int moved = 0;
        for (int i = 0; i < s->countx; i++)
            if (all_rows || (alpha[i] != 0 && alpha[i] != C))
                moved |= svm_alpha_choice(s, alpha, &b, i, cache);
        if (all_rows && !moved) break;
        all_rows = !moved;
    }

    for (int i = 0; i < s->countx; i++)
        if (alpha[i] > 0 && alpha[i] <= C) printf("alpha%d = %f\n", i, alpha[i]);
    for (int k = 0; k < s->countf; k++) fives[k] = 5;
    printf("%f %f\n", svm_parity(s, alpha, b, zeros), svm_parity(s, alpha, b, fives));
    free(alpha), free(cache), free(zeros), free(fives);
}
