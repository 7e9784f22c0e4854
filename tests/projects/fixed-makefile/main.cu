#include <cstdio>
#ifdef USE_NCCL
#include <nccl.h>
#endif

__global__ void step(float *x) { x[threadIdx.x] += 1; }

int main() {
    int version = 0;
#ifdef USE_NCCL
    ncclGetVersion(&version);
#endif
    printf("nccl %d\n", version);
}
