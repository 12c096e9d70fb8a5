add_executable(known_traffic traffic.c)
target_link_libraries(known_traffic PRIVATE Transom::mpi Threads::Threads)
target_link_options(known_traffic PRIVATE LINKER:--allow-shlib-undefined)

if(UCX_FOUND)
  add_pytest(profiler)
else()
  add_pytest(profiler -k "not two_hosts")
endif()
