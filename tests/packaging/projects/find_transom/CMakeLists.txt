cmake_minimum_required(VERSION 3.21)
project(ring C)
find_package(Transom 0.1 REQUIRED)

add_executable(ring ../ring.c)
target_link_libraries(ring Transom::mpi)
add_custom_target(launch ALL COMMAND Transom::mpiexec -n 3 $<TARGET_FILE:ring>)

if(WITH_FORTRAN)
  enable_language(Fortran)
  add_executable(ring_fortran ../ring.f90)
  target_link_libraries(ring_fortran Transom::fortran)
endif()
