# The libraries that hpcinstall looks for, in the order of their prefixes on CMAKE_PREFIX_PATH.
# CUDA comes last because a toolkit may hold an older cuDNN or NCCL. catalog.py describes the keys.

cudnn:
  title: cuDNN
  words: [cudnn]
  needs: cuda
  system_prefixes: [local/cuda]
  flavours:
    - library: cudnn
      header: cudnn.h
      version_headers: [cudnn_version.h, cudnn.h] # cudnn.h up to release 7
      version_macros: [CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL]

nccl:
  title: NCCL
  words: [nccl]
  needs: cuda
  system_prefixes: [local/cuda]
  flavours:
    - library: nccl
      header: nccl.h
      version_macros: [NCCL_MAJOR, NCCL_MINOR, NCCL_PATCH]

lapack:
  title: BLAS/LAPACK
  words: [lapack, blas, mkl, libsci]
  flavours:
    - vendor: MKL
      library: mkl_rt
      also_serves: [blas, lapack]
      version_headers: [mkl_version.h]
      version_macros: [__INTEL_MKL__, __INTEL_MKL_MINOR__, __INTEL_MKL_UPDATE__]
    - vendor: FlexiBLAS
      library: flexiblas
      also_serves: [blas, lapack]
    - vendor: LibSci
      library: sci_(cray|gnu|intel|nvidia|aocc|amd)(_\d+)?
      also_serves: [blas, lapack]
    - vendor: OpenBLAS
      library: openblas
      also_serves: [blas, lapack]
      version_headers: [openblas_config.h, openblas/openblas_config.h]
      version_macros: [OPENBLAS_VERSION]
    - vendor: reference
      library: lapack
      companion: blas

mpi:
  title: MPI
  words: [mpi, mvapich]
  programs: {c: [mpicc], cxx: [mpicxx, mpic++], fortran: [mpifort, mpif90]}
  system_prefixes: [lib/*/openmpi, lib/*/mpich]
  flavours:
    - vendor: Open MPI
      library: mpi
      header: mpi.h
      version_macros: [OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION, OMPI_RELEASE_VERSION]
      told_by_version: true
    # These two derive from MPICH and define its macros too, so they stand before it.
    - vendor: Intel MPI
      library: mpi
      header: mpi.h
      version_macros: [I_MPI_VERSION]
      told_by_version: true
    - vendor: MVAPICH
      library: mpi
      header: mpi.h
      version_macros: [MVAPICH2_VERSION]
      told_by_version: true
    - vendor: MPICH
      library: mpi(ch)?
      header: mpi.h
      version_macros: [MPICH_VERSION]
      told_by_version: true
    - library: mpi
      header: mpi.h

cuda: # found by cuda.py: a toolkit is known by its compiler
  title: CUDA
  words: [cuda]
  system_prefixes: [local/cuda, ../opt/cuda]
