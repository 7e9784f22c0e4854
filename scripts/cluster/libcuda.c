/* A stand-in for the NVIDIA driver library: it describes a GPU and runs no kernel.
 * NAME, MAJOR and MINOR come from the command line. */
#include <stdio.h>
#include <stdlib.h>
enum { OK = 0, INVALID_VALUE = 1, NOT_INITIALIZED = 3, NO_DEVICE = 100, INVALID_DEVICE = 101 };
static int devices; /* stays 0 until cuInit succeeds */

static int check(int device) {
    return !devices ? NOT_INITIALIZED : device < 0 || device >= devices ? INVALID_DEVICE : OK;
}
int cuInit(unsigned flags) {
    const char *gpus = getenv("SLURM_STEP_GPUS"), *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (flags) return INVALID_VALUE;
    if (!gpus) gpus = getenv("SLURM_JOB_GPUS");
    if (!gpus || !*gpus || (visible && (!*visible || *visible == '-'))) return NO_DEVICE;
    for (devices = 1; *gpus; gpus++) devices += *gpus == ',';
    return OK;
}
int cuDriverGetVersion(int *version) { *version = 13000; return OK; }
int cuDeviceGetCount(int *count) {
    if (devices) *count = devices;
    return check(0);
}
int cuDeviceGet(int *device, int ordinal) {
    if (!check(ordinal)) *device = ordinal;
    return check(ordinal);
}
int cuDeviceGetName(char *name, int size, int device) {
    if (!check(device)) snprintf(name, size, "%s", NAME);
    return check(device);
}
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    if (check(device)) return check(device);
    if (attribute != 75 && attribute != 76) return INVALID_VALUE;
    *value = attribute == 75 ? MAJOR : MINOR;
    return OK;
}
