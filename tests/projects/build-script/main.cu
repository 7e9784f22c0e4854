#include <cstdio>
#include <cudnn.h>

extern "C" double divide(double b, double a);

__global__ void step(float *x) { x[threadIdx.x] += 1; }

int main() { printf("%g cudnn %zu\n", divide(12, 4), cudnnGetVersion()); }
