# A nested CMake build gets none of our -D options, and installs during the build.
cmake_minimum_required(VERSION 3.13)
project(outer NONE)
include(ExternalProject)
ExternalProject_Add(inner SOURCE_DIR ${PROJECT_SOURCE_DIR}/inner CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=${PROJECT_BINARY_DIR}/inner)
install(DIRECTORY ${PROJECT_BINARY_DIR}/inner/ DESTINATION . USE_SOURCE_PERMISSIONS)
