# FindCUDA ignores CMAKE_CUDA_ARCHITECTURES, and CUDA_TOOLKIT_ROOT_DIR in the environment.
cmake_minimum_required(VERSION 3.10)
project(oldcuda CXX)
find_package(CUDA REQUIRED)
cuda_add_executable(oldcuda main.cu)
install(TARGETS oldcuda DESTINATION bin)
