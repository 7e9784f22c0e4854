#pragma once

// y = a * x + y. Returns where it was computed.
const char *saxpy(int n, float a, const float *x, float *y);

// False if no GPU could do it; y is then unchanged.
bool saxpy_on_gpu(int n, float a, const float *x, float *y);
