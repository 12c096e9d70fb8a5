add_executable(launcher_probe probe.cpp)
target_compile_options(launcher_probe PRIVATE -O0)
target_link_libraries(launcher_probe PRIVATE transom_core)

add_executable(launcher_libraries libraries.cpp)
target_link_libraries(launcher_libraries PRIVATE transom_core)
target_link_options(launcher_libraries PRIVATE "LINKER:--disable-new-dtags,-rpath,$ORIGIN/own")

foreach(program connected departures hangs)
  add_executable(launcher_${program} ${program}.c)
  target_link_libraries(launcher_${program} PRIVATE Transom::mpi)
endforeach()

add_pytest(launcher)
