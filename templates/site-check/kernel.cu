#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

__global__ void twice(float *values) { values[threadIdx.x] *= 2; }

void launch(float *values) { twice<<<1, 1>>>(values); }
