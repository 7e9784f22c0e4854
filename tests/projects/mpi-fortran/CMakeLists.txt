# Optional MPI behind a switch, in C and Fortran.
cmake_minimum_required(VERSION 3.13)
project(ranks C Fortran)
option(RANKS_WITH_MPI "Use MPI" OFF)

add_executable(ranks main.c square.f90)
if(RANKS_WITH_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(ranks MPI::MPI_C)
  target_compile_definitions(ranks PRIVATE HAVE_MPI)
endif()
install(TARGETS ranks DESTINATION bin)
