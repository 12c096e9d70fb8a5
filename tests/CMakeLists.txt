set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(core)
add_subdirectory(c)
add_subdirectory(bindings)
add_subdirectory(benchmarks)
if(TARGET mpi_jar)
  add_subdirectory(java)
endif()
