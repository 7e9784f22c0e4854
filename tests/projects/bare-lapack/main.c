#include <stdio.h>

void dgesv_(int *n, int *columns, double *a, int *lda, int *pivots, double *b, int *ldb, int *info);

int main(void) {
    int one = 1, pivot, info;
    double a = 4, b = 12;
    dgesv_(&one, &one, &a, &one, &pivot, &b, &one, &info);
    printf("%g\n", b);
}
