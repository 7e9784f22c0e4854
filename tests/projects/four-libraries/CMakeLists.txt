# Needs CUDA, cuDNN, NCCL and LAPACK, each found in a way that plain `module load` does not serve.
cmake_minimum_required(VERSION 3.18)
project(solver VERSION 2.1 LANGUAGES CXX CUDA)

find_package(CUDAToolkit REQUIRED)
find_package(LAPACK REQUIRED)
find_path(CUDNN_HEADERS cudnn.h HINTS ${CUDNN_ROOT_DIR}/include NO_DEFAULT_PATH REQUIRED)
find_library(CUDNN_FILE cudnn HINTS ${CUDNN_ROOT_DIR}/lib NO_DEFAULT_PATH REQUIRED)
find_path(NCCL_HEADERS nccl.h HINTS $ENV{NCCL_HOME}/include NO_DEFAULT_PATH REQUIRED)
find_library(NCCL_FILE nccl HINTS $ENV{NCCL_HOME}/lib NO_DEFAULT_PATH REQUIRED)

add_library(solver_core SHARED core.cpp kernel.cu)
set_target_properties(solver_core PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_include_directories(solver_core PRIVATE ${CUDNN_HEADERS} ${NCCL_HEADERS})
target_link_libraries(solver_core PRIVATE ${CUDNN_FILE} ${NCCL_FILE} LAPACK::LAPACK CUDA::cudart)

add_executable(solver main.cpp kernel.cu)
target_link_libraries(solver PRIVATE solver_core)
install(TARGETS solver solver_core)
