# How a CMake project shows that it uses a component. Names match without regard to case.
components:
  cuda:
    words: [cuda]
    weak_words: [gpu] # USE_GPU may mean OpenCL, so it counts only where it guards a use of CUDA
    language: CUDA
    packages: [CUDA, CUDAToolkit]
    commands: [cuda_add_executable, cuda_add_library, cuda_compile]
    files: [cudart, cublas, cuda_runtime]
  cudnn:
    words: [cudnn]
    packages: [CUDNN]
    files: [cudnn]
  nccl:
    words: [nccl]
    packages: [NCCL]
    files: [nccl]
  lapack:
    words: [lapack, blas]
    packages: [LAPACK, BLAS]
    vendor_packages: [OpenBLAS, MKL, FlexiBLAS, LAPACKE, CBLAS]
    files: [lapack, blas, openblas, flexiblas, mkl_rt, cblas, lapacke]
  mpi:
    words: [mpi]
    packages: [MPI]
    files: [mpi]
  hdf5:
    words: [hdf5]
    packages: [HDF5]
    files: [hdf5]
  fftw:
    words: [fftw, fftw3]
    packages: [FFTW, FFTW3, FFTW3f]
    files: [fftw3, fftw3f]
  rocm:
    words: [hip, rocm]
    language: HIP
    packages: [hip]
    commands: [hip_add_executable, hip_add_library]
    files: [amdhip64, hip_runtime]
  rccl:
    words: [rccl]
    packages: [RCCL]
    files: [rccl]

# An option with such a name is the component's switch. WORD is one of its words.
switch: '(\w+_)?(USE|WITH|ENABLE)_WORD|(\w+_)?WORD_(SUPPORT|ENABLED?)'
# So is an option that ends in a word and guards a use of the component. Failing both, so is the only one like this:
lone_switch: '((?!BUILD_)[A-Z0-9]+_)?WORD' # BUILD_X may mean a bundled copy
# No name that holds one of these is a switch.
not_a_switch: ["no", disable, without, static, bundled, internal, download, fetch, have, has, test, tests]

# Options that need a value besides the switch, in a project that declares them. In braces: a trait of the component.
settings:
  BUILD_WITH_SHARED_NCCL: {component: nccl, value: "ON"} # else only libnccl_static.a is sought, which many modules lack
  USE_SYSTEM_NCCL: {component: nccl, value: "ON"} # else a bundled copy is built
  GGML_BLAS_VENDOR: {component: lapack, value: "{cmake_vendor}"} # it overwrites BLA_VENDOR

# What lies in these folders is not the project itself, and requires nothing. A vendored project's switches count
# only for a component that the project has no use of its own for, as in a wrapper.
vendored_folders: [third_party, third-party, thirdparty, 3rdparty, external, extern, vendor, deps]
test_folders: [test, tests, examples]
