#include <torch/extension.h>
#if HAVE_GPU
#include <THC/THC.h>

void choose(int device) { THCudaCheck(cudaSetDevice(device)); }
#endif
