# Asks for liblapack and libblas by name. OpenBLAS has neither, so the system's copies would be taken.
cmake_minimum_required(VERSION 3.10)
project(barelapack C)

find_library(BLAS_FILE blas PATHS /usr/lib)
if(LAPACK_FILE)
  set(lapack ${LAPACK_FILE})
else()
  set(lapack -llapack)
endif()
add_executable(solve main.c)
target_link_libraries(solve ${lapack} ${BLAS_FILE})
install(TARGETS solve DESTINATION bin)
