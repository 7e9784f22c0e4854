#include <cstdio>
#include <cudnn.h>
#include <nccl.h>

extern "C" void dgesv_(int *n, int *columns, double *a, int *lda, int *pivots, double *b, int *ldb, int *info);

void report() {
    int nccl = 0, n = 2, one = 1, pivots[2], info;
    double a[] = {2, 0, 0, 4}, b[] = {6, 20};
    ncclGetVersion(&nccl);
    dgesv_(&n, &one, a, &n, pivots, b, &n, &info);
    std::printf("nccl %d cudnn %zu solution %g %g\n", nccl, cudnnGetVersion(), b[0], b[1]);
}
