/* Reads, loads or saves one file under a cap on memory, and prints the status.
 *
 * usage: capped read|load|save FILE SPARE_KIB
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "smo.h"

static void cap_memory(size_t spare) {
    size_t pages;
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (sizes == NULL || fscanf(sizes, "%zu", &pages) != 1 || fclose(sizes) != 0) abort();
    rlim_t bytes = pages * (size_t)sysconf(_SC_PAGESIZE) + spare;
    if (setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) != 0) abort();
}

int main(int count, char **arguments) {
    if (count != 4) return 2;
    const char *job = arguments[1], *path = arguments[2];
    smo_model *model = NULL;
    smo_data *data;
    smo_status status;
    if (strcmp(job, "save") == 0 && smo_model_load(path, &model) != SMO_OK) return 2;
    cap_memory(strtoul(arguments[3], NULL, 10) << 10);
    if (strcmp(job, "read") == 0) {
        status = smo_data_read(NULL, path, NULL, &data);
    } else if (strcmp(job, "load") == 0) {
        status = smo_model_load(path, &model);
    } else {
        void *bytes;
        size_t size;
        status = smo_model_save(model, "saved.smo", SMO_FORMAT_SMO);
        if (status == SMO_OK) status = smo_model_save(model, "saved.txt", SMO_FORMAT_LIBSVM);
        if (status == SMO_OK) status = smo_model_to_bytes(model, SMO_FORMAT_SMO, &bytes, &size);
    }
    puts(status == SMO_OK ? "done" : status == SMO_OUT_OF_MEMORY ? "no memory" : smo_last_error());
    return 0;
}
