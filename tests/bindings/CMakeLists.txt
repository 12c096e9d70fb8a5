add_executable(lifecycle lifecycle.c)
target_link_libraries(lifecycle PRIVATE Transom::mpi)
target_link_options(lifecycle PRIVATE LINKER:--allow-shlib-undefined)

add_pytest(bindings --ignore=${CMAKE_CURRENT_SOURCE_DIR}/new_function)

if(TARGET transom_fortran AND TARGET mpi_jar AND TARGET transom_python AND NOT TRANSOM_SANITIZE)
  add_subdirectory(new_function)
endif()
