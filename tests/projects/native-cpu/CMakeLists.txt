# It compiles for the CPU that builds it, and so does its Makefile.
cmake_minimum_required(VERSION 3.10)
project(native C)
add_compile_options(-march=native)
add_executable(vectors vectors.c)
install(TARGETS vectors DESTINATION bin)
