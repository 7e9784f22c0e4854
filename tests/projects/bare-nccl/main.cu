#include <cstdio>
#include <nccl.h>

__global__ void step(float *x) { x[threadIdx.x] += 1; }

int main() {
    int version;
    ncclGetVersion(&version);
    printf("nccl %d\n", version);
}
