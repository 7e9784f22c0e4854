#include <Python.h>
#ifdef HAVE_NCCL
#include <nccl.h>
#endif

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "collectives"};

PyMODINIT_FUNC PyInit_collectives(void) {
    int version = 0;
#ifdef HAVE_NCCL
    ncclGetVersion(&version);
#endif
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "nccl_version", version);
    return module;
}
