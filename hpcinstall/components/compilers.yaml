# Compiler families. Where one provider has several, or none was asked for, the first here wins:
# a vendor's toolchain loads GCC beneath it, and LLVM often comes only as some library's dependency.
# `says` is looked for in the output of --version, and `only_beside` must be in the same directory.
variables: {c: CC, cxx: CXX, fortran: FC}
families:
  # Cray's wrappers call the loaded compiler, and add MPI, LibSci and the GPU transport. They beat any module's own.
  - {vendor: Cray, says: '^Cray ', only_beside: ftn, wraps: true, programs: {c: [cc], cxx: [CC], fortran: [ftn]}}
  - vendor: Intel
    says: 'Intel|\((ICC|IFORT|IFX)\)'
    programs: {c: [icx, icc], cxx: [icpx, icpc], fortran: [ifx, ifort]}
    # Intel MPI's plain mpif90 gives gfortran's module files.
    mpi_wrappers: {icx: mpiicx, icc: mpiicc, icpx: mpiicpx, icpc: mpiicpc, ifx: mpiifx, ifort: mpiifort}
  - {vendor: NVHPC, says: 'NVIDIA Compilers|PGI Compilers', programs: {c: [nvc], cxx: [nvc++], fortran: [nvfortran]}}
  - {vendor: GCC, says: 'Free Software Foundation|\(GCC\)', programs: {c: [gcc], cxx: [g++], fortran: [gfortran]}}
  - {vendor: Clang, says: '[cf]lang', programs: {c: [clang], cxx: [clang++], fortran: [flang]}}

# Modules of compilers and tools. Such a module beats one that merely holds a compiler, as ROCm holds clang.
module_names:
  gcc: '(gcc|gnu)(core|-native|-toolset)?[-_\d.]*|devtoolset.*'
  clang: '(clang|llvm|aocc)[-_\d.]*'
  intel: '(intel|oneapi)(-oneapi)?(-compilers?)?(-classic)?[-_\d.]*|compiler'
  nvhpc: '(nvhpc|nvidia|pgi).*'
  cmake: 'cmake[-_\d.]*'
  ninja: 'ninja[-_\d.]*'

# A directory that holds one of these is a compiler's own runtime, and goes on the RPATH.
runtime_libraries: 'stdc\+\+|gfortran|c\+\+|omp|iomp5|nvomp'

# nvcc takes these as its host compiler. For any other it keeps its default, the g++ on PATH.
cuda_host_vendors: [GCC, Clang, NVHPC]
