# What `hpcinstall site check --build` builds on each kind of node.
cmake_minimum_required(VERSION 3.13)
project(site_check VERSION 1 LANGUAGES CXX)

option(USE_CUDA "Build a kernel for NVIDIA's GPUs" OFF)
option(USE_HIP "Build a kernel for AMD's GPUs" OFF)

add_executable(site_check main.cpp)
if(USE_CUDA)
  enable_language(CUDA)
  target_sources(site_check PRIVATE kernel.cu)
elseif(USE_HIP)
  enable_language(HIP)
  target_sources(site_check PRIVATE kernel.cu)
  set_source_files_properties(kernel.cu PROPERTIES LANGUAGE HIP)
endif()

install(TARGETS site_check RUNTIME DESTINATION bin)
