# Compiler families. Where one provider has several, or none was asked for, the first here wins:
# a vendor's toolchain loads GCC beneath it, and LLVM often comes only as some library's dependency.
# `says` is looked for in the output of --version, and `only_beside` must be in the same directory.
variables: {c: CC, cxx: CXX, fortran: FC}
families:
  - {vendor: Cray, says: '^Cray ', only_beside: ftn, programs: {c: [cc], cxx: [CC], fortran: [ftn]}}
  - {vendor: Intel, says: 'Intel|\((ICC|IFORT|IFX)\)', programs: {c: [icx, icc], cxx: [icpx, icpc], fortran: [ifx, ifort]}}
  - {vendor: NVHPC, says: 'NVIDIA Compilers|PGI Compilers', programs: {c: [nvc], cxx: [nvc++], fortran: [nvfortran]}}
  - {vendor: GCC, says: 'Free Software Foundation|\(GCC\)', programs: {c: [gcc], cxx: [g++], fortran: [gfortran]}}
  - {vendor: Clang, says: '[cf]lang', programs: {c: [clang], cxx: [clang++], fortran: [flang]}}
# A directory that holds one of these is a compiler's own runtime, and goes on the RPATH.
runtime_libraries: 'stdc\+\+|gfortran|c\+\+|omp|iomp5|nvomp'
