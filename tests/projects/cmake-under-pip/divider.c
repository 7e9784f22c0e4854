#include <Python.h>

void dgesv_(int *n, int *columns, double *a, int *lda, int *pivots, double *b, int *ldb, int *info);

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "divider"};

PyMODINIT_FUNC PyInit_divider(void) {
    int one = 1, pivot, info;
    double a = 4, b = 12;
    dgesv_(&one, &one, &a, &one, &pivot, &b, &one, &info);
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "answer", b);
    return module;
}
