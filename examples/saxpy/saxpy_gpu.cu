#include "saxpy.h"

__global__ void saxpy_kernel(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

bool saxpy_on_gpu(int n, float a, const float *x, float *y) {
    const size_t bytes = n * sizeof(float);
    float *both;
    if (cudaMalloc(&both, 2 * bytes) != cudaSuccess) return false;
    cudaMemcpy(both, x, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(both + n, y, bytes, cudaMemcpyHostToDevice);
    saxpy_kernel<<<(n + 255) / 256, 256>>>(n, a, both, both + n);
    bool done = cudaGetLastError() == cudaSuccess &&
                cudaMemcpy(y, both + n, bytes, cudaMemcpyDeviceToHost) == cudaSuccess;
    cudaFree(both);
    return done;
}
