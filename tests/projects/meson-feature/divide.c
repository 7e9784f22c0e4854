void dgesv_(int *n, int *columns, double *a, int *lda, int *pivots, double *b, int *ldb, int *info);

double divide(double b, double a) {
#ifdef HAVE_LAPACK
    int one = 1, pivot, info;
    dgesv_(&one, &one, &a, &one, &pivot, &b, &one, &info);
#endif
    return b;
}
