add_executable(lifecycle lifecycle.c)
target_link_libraries(lifecycle PRIVATE Transom::mpi)
target_link_options(lifecycle PRIVATE LINKER:--allow-shlib-undefined)

add_pytest(bindings)
