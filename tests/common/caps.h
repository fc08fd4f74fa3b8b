/* Runs a job in child processes whose address space is capped. Define _GNU_SOURCE first. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns a digest of its results, or NAN if it was told that memory ran out. */
typedef double Job(int threads);

/* Field 0 is the process's size, and field 1 its resident part. */
static inline size_t memory_bytes(int field) {
    size_t pages[2];
    FILE *file = fopen("/proc/self/statm", "r");
    if (file == NULL || fscanf(file, "%zu %zu", &pages[0], &pages[1]) != 2) abort();
    fclose(file);
    return pages[field] * sysconf(_SC_PAGESIZE);
}

/* With `spare` MB to grow by, or any amount if that is 0. The child must end by itself. */
static inline double capped(const char *name, Job *job, double spare, int threads) {
    int status = 0, shared = MAP_SHARED | MAP_ANONYMOUS;
    double *result = mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, shared, -1, 0);
    if (fork() == 0) {
        char count[16];
        sprintf(count, "%d", threads);
        setenv("SMO_CORES", count, 1);
        setenv("OMP_NUM_THREADS", count, 1);
        rlim_t size = memory_bytes(0) + (size_t)(spare * (1 << 20));
        if (spare > 0 && setrlimit(RLIMIT_AS, &(struct rlimit){size, size}) != 0) _exit(1);
        alarm(300);
        *result = job(threads);
        _exit(0);
    }
    if (wait(&status) < 0 || status != 0) {
        fprintf(stderr, "%s, %g MB spare, %d threads: wait status %d\n", name, spare, threads, status);
        exit(1);
    }
    return *result;
}

/* Under every cap the job gives its usual result or runs out, and from `enough` MB it must not run
 * out. SMO_CAP_STEP, the ratio of one cap to the last, makes the sweep finer. */
static inline void sweep(const char *name, Job *job, double enough) {
    const char *setting = getenv("SMO_CAP_STEP");
    double usual = capped(name, job, 0, 1), step = setting ? atof(setting) : 1.974;
    int turn = 0;
    for (double spare = 900; spare > 1.9; spare /= step) {
        int threads = (int[]){16, 4, 2, 1}[turn++ % 4];
        double result = capped(name, job, spare, threads);
        if (result != usual && !(isnan(result) && spare < enough)) {
            fprintf(stderr, "%s, %g MB spare, %d threads: %g, not %g\n", name, spare, threads, result, usual);
            exit(1);
        }
        if (setting) printf("%s, %.1f MB: %s\n", name, spare, isnan(result) ? "ran out" : "done"), fflush(stdout);
    }
}
