# A program with a library of its own, and a GPU kernel if CUDA is switched on.
cmake_minimum_required(VERSION 3.13)
project(saxpy VERSION 1.0 LANGUAGES CXX)

option(USE_CUDA "Build the GPU kernel" OFF)

add_library(saxpy_core SHARED saxpy.cpp)
if(USE_CUDA)
  enable_language(CUDA)
  target_sources(saxpy_core PRIVATE saxpy_gpu.cu)
  target_compile_definitions(saxpy_core PRIVATE HAVE_CUDA)
endif()

add_executable(saxpy main.cpp)
target_link_libraries(saxpy PRIVATE saxpy_core)

install(TARGETS saxpy saxpy_core RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
