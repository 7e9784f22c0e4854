# Its build waits until the file GATE exists, for at most four minutes.
cmake_minimum_required(VERSION 3.10)
project(waits NONE)
add_custom_target(first ALL COMMAND true)
add_custom_target(wait ALL COMMAND sh ${PROJECT_SOURCE_DIR}/wait.sh ${GATE})
add_dependencies(wait first)
install(FILES wait.sh DESTINATION share)
