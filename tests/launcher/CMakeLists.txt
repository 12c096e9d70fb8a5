add_executable(launcher_probe probe.cpp)
target_compile_options(launcher_probe PRIVATE -O0)
target_link_libraries(launcher_probe PRIVATE transom_core)

add_executable(launcher_hangs hangs.c)
target_link_libraries(launcher_hangs PRIVATE Transom::mpi)

add_pytest(launcher)
