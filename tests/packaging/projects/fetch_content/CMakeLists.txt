cmake_minimum_required(VERSION 3.21)
project(ring C)
include(FetchContent)
FetchContent_Declare(Transom GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(Transom)

add_executable(ring ../ring.c)
target_link_libraries(ring Transom::mpi)
add_custom_target(launch COMMAND Transom::mpiexec -n 3 $<TARGET_FILE:ring>)
