find_package(OpenMP QUIET COMPONENTS C)
if(TRANSOM_SANITIZE)
  # The sanitizers need rights that these tests give up, or rule adoption out.
  return()
endif()

add_executable(conditions_pair pair.c)
target_link_libraries(conditions_pair PRIVATE Transom::mpi Threads::Threads)
if(OpenMP_C_FOUND)
  target_link_libraries(conditions_pair PRIVATE OpenMP::OpenMP_C)
endif()

add_pytest(conditions)
