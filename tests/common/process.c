/* Puts one C interface through what a process can do to a library.
 *
 * usage: process JOB.so once|threads|fork|dlclose|locale ROWS
 * The job is linked with the library, and has the four functions below. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static void *(*train)(const double *x, int rows);
static double (*predict)(const void *model, const double *x, int rows); /* sums decision values */
static void *(*through_file)(const void *model, const char *path);
static void (*release)(void *model);

static int rows;
static double *x, expected;
static void *shared_model;

static void *open_job(const char *path) {
    void *job = dlopen(path, RTLD_NOW);
    if (job == NULL) fprintf(stderr, "%s\n", dlerror());
    CHECK(job != NULL);
    *(void **)&train = dlsym(job, "job_train");
    *(void **)&predict = dlsym(job, "job_predict");
    *(void **)&through_file = dlsym(job, "job_through_file");
    *(void **)&release = dlsym(job, "job_release");
    return job;
}

/* Trains afresh, and must get the first model's values to the bit. */
static void train_again(void) {
    void *model = train(x, rows);
    CHECK(predict(model, x, rows) == expected);
    release(model);
}

static void reload(const char *path) {
    void *loaded = through_file(shared_model, path);
    NEAR(predict(loaded, x, rows), expected, 1e-6 * rows);
    release(loaded);
}

static void *in_thread(void *path) {
    CHECK(predict(shared_model, x, rows) == expected);
    train_again();
    reload(path);
    return NULL;
}

static void eight_threads(void) {
    pthread_t threads[8];
    char paths[8][16];
    /* A model that has never predicted, so that the threads meet in its first use. */
    release(shared_model);
    shared_model = train(x, rows);
    for (int i = 0; i < 8; i++) {
        sprintf(paths[i], "%d.model", i);
        CHECK(pthread_create(&threads[i], NULL, in_thread, paths[i]) == 0);
    }
    for (int i = 0; i < 8; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

static void after_fork(void) {
    int status;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) alarm(120);
    CHECK(predict(shared_model, x, rows) == expected);
    train_again();
    if (child == 0) _exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void decimal_commas(void) {
    char text[8];
    reload("points.model");
    CHECK(setlocale(LC_ALL, "de_DE") != NULL);
    train_again();
    reload("commas.model");
    CHECK(system("cmp points.model commas.model") == 0);
    sprintf(text, "%.1f", 0.5);
    CHECK(strcmp(text, "0,5") == 0);
}

static int thread_count(void) {
    int entries = 0;
    DIR *tasks = opendir("/proc/self/task");
    while (readdir(tasks) != NULL) entries++;
    closedir(tasks);
    return entries - 2;
}

static volatile int watching = 1, most_threads;

static void *watch(void *unused) {
    while (watching) {
        int count = thread_count();
        if (count > most_threads) most_threads = count;
        usleep(100);
    }
    return unused;
}

/* Each close comes at once after training, while the library's threads may still be ending. */
static void closing(const char *path) {
    pthread_t watcher;
    CHECK(pthread_create(&watcher, NULL, watch, NULL) == 0);
    for (int round = 0; round < 5 || most_threads <= 2; round++) {
        CHECK(round < 100); /* The problem must be large enough to start threads. */
        void *job = open_job(path);
        release(train(x, rows));
        CHECK(dlclose(job) == 0);
    }
    watching = 0;
    CHECK(pthread_join(watcher, NULL) == 0);
    while (thread_count() > 1) usleep(1000);
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    alarm(300);
    rows = atoi(argv[3]);
    x = malloc(sizeof *x * rows * FEATURES);
    clouds(x, rows, 2, 1);
    if (strcmp(argv[2], "dlclose") == 0) {
        closing(argv[1]);
    } else {
        open_job(argv[1]);
        shared_model = train(x, rows);
        expected = predict(shared_model, x, rows);
        CHECK(expected > rows / 4); /* Most rows are on their own side. */
        if (strcmp(argv[2], "threads") == 0) eight_threads();
        else if (strcmp(argv[2], "fork") == 0) after_fork();
        else if (strcmp(argv[2], "locale") == 0) decimal_commas();
        else CHECK(strcmp(argv[2], "once") == 0);
        release(shared_model);
    }
    free(x);
    return 0;
}
