#include "saxpy.h"

const char *saxpy(int n, float a, const float *x, float *y) {
#ifdef HAVE_CUDA
    if (saxpy_on_gpu(n, a, x, y)) return "the GPU";
#endif
    for (int i = 0; i < n; i++) y[i] += a * x[i];
    return "the CPU";
}
