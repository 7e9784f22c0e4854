# Every spelling under which builds look for a component. `both` is set in the environment and as a CMake
# variable: neither stands in for the other. In braces: root, include_dir, library_dir, libraries (a CMake
# list), last_library, or the role of one of the component's programs.
components:
  cuda:
    both:
      CUDA_TOOLKIT_ROOT_DIR: "{root}" # FindCUDA reads only the CMake variable
      CUDAToolkit_ROOT: "{root}"
      CUDA_HOME: "{root}"
    environment:
      CUDA_PATH: "{root}"
      CUDA_ROOT: "{root}"
      CUDACXX: "{nvcc}"
  cudnn:
    # Not CUDNN_LIBRARY: it is a file in some projects and a directory in others.
    both:
      CUDNN_ROOT_DIR: "{root}"
      CUDNN_ROOT: "{root}"
      CUDNN_HOME: "{root}"
    environment:
      CUDNN_INCLUDE_DIR: "{include_dir}"
      CUDNN_LIB_DIR: "{library_dir}"
  nccl:
    both:
      NCCL_HOME: "{root}"
      NCCL_ROOT: "{root}"
      NCCL_ROOT_DIR: "{root}"
    environment:
      NCCL_INCLUDE_DIR: "{include_dir}"
      NCCL_LIB_DIR: "{library_dir}"
  lapack:
    # FindBLAS tries vendors in its own order, whatever the prefixes' order, so its result is preset.
    both:
      BLAS_LIBRARIES: "{last_library}"
      LAPACK_LIBRARIES: "{libraries}"
      BLAS_ROOT: "{root}"
      LAPACK_ROOT: "{root}"
    vendors:
      OpenBLAS:
        both: {BLA_VENDOR: OpenBLAS}
        environment: {OpenBLAS_HOME: "{root}", OPENBLAS_HOME: "{root}"}
      FlexiBLAS:
        both: {BLA_VENDOR: FlexiBLAS}
      MKL:
        both: {BLA_VENDOR: Intel10_64_dyn}
        environment: {MKLROOT: "{root}"}
      reference:
        both: {BLA_VENDOR: Generic}
  mpi:
    both:
      MPI_HOME: "{root}"
    cmake:
      MPI_C_COMPILER: "{c}"
      MPI_CXX_COMPILER: "{cxx}"
      MPI_Fortran_COMPILER: "{fortran}"
  c:
    environment: {CC: "{command}"}
  cxx:
    environment: {CXX: "{command}"}
  fortran:
    environment: {FC: "{command}"}

# CMake takes a preset result unchecked. Where the project or the user asks for a certain kind, it must look itself.
withheld_if_set:
  BLA_SIZEOF_INTEGER: [BLAS_LIBRARIES, LAPACK_LIBRARIES]
  BLA_STATIC: [BLAS_LIBRARIES, LAPACK_LIBRARIES]

# A result that loads one of these must load the planned copy.
library_names:
  cuda: [cudart, cublas, cublasLt, cufft, curand, cusolver, cusparse, nvrtc]
  cudnn: [cudnn]
  nccl: [nccl]
  lapack: [blas, lapack, openblas, flexiblas, mkl_rt]
  mpi: [mpi, mpich]

# nvcc takes these as its host compiler. For any other it keeps its default, the gcc on PATH.
cuda_host_vendors: [GCC, Clang, NVHPC]

# A job starts from an empty environment. These regular expressions say what it gets from the planning shell,
# besides the search paths and the variables that the project or a loaded modulefile reads.
carry:
  always: '(C|CXX|CPP|F|FC|LD|CUDA)FLAGS|NVCC_\w+|CUDAHOSTCXX|(OMPI|MPICH|I_MPI)_(CC|CXX|FC|F77|F90)|\w+_LICENSE_FILE|PYTHONPATH|VIRTUAL_ENV|SSL_CERT_FILE|(?i:https?|no)_(?i:proxy)'
  if_a_path: '\w+_(DIR|HOME|PREFIX|PATH)|\w+ROOT'
  never: '_.*|(SLURM|SBATCH|XDG|SSH|BASH|LMOD|VSCODE)_\w+|MODULE\w+|LOADEDMODULES|\w+_VISIBLE_DEVICES|(OLD)?PWD|HOST(NAME)?|TMPDIR|DESTDIR|LD_PRELOAD|E?UID|PPID|IFS|SHELLOPTS'
  secret_name: '(?i).*(TOKEN|SECRET|PASSW|CREDENTIAL|_KEY|APIKEY|AUTH).*'
  secret_value: '://[^/]*@'
