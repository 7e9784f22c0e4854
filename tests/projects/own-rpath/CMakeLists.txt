# Keeps its library in an unusual folder, and replaces the RPATH and linker flags with its own.
cmake_minimum_required(VERSION 3.10)
project(ownrpath C)
set(CMAKE_EXE_LINKER_FLAGS "-Wl,--as-needed")
set(CMAKE_INSTALL_RPATH "${CMAKE_BINARY_DIR};.")

add_library(answer SHARED answer.c)
add_executable(ask main.c)
target_link_libraries(ask answer)
install(TARGETS answer LIBRARY DESTINATION lib/ownrpath/private)
install(TARGETS ask RUNTIME DESTINATION libexec/ownrpath)
