add_executable(launcher_probe probe.cpp)
target_compile_options(launcher_probe PRIVATE -O0)
target_link_libraries(launcher_probe PRIVATE transom_core)

foreach(program departures hangs)
  add_executable(launcher_${program} ${program}.c)
  target_link_libraries(launcher_${program} PRIVATE Transom::mpi)
endforeach()

add_pytest(launcher)
