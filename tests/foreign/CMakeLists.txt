# scripts/test unpacks the other MPIs' headers here.
set(TRANSOM_PEER_HEADERS ${PROJECT_BINARY_DIR}/peer_headers CACHE PATH
    "A folder with the headers of MPICH in mpich/, and those of Open MPI in openmpi/")
if(NOT EXISTS ${TRANSOM_PEER_HEADERS}/mpich/mpi.h OR NOT EXISTS ${TRANSOM_PEER_HEADERS}/openmpi/mpi.h)
  message(STATUS "Skipping the tests of other ABIs: they need headers in ${TRANSOM_PEER_HEADERS}")
  return()
endif()
if(TRANSOM_SANITIZE)
  # The sanitizers refuse RTLD_DEEPBIND, and the tests build programs without them.
  return()
endif()

set(suite ${PROJECT_SOURCE_DIR}/tests/c)
file(GLOB harness CONFIGURE_DEPENDS ${suite}/harness/*.c)
# Those of its files that need nothing newer than MPI 3.1.
set(sample rma/atomics.c rma/epochs.c rma/errors.c rma/layouts.c rma/transfers.c one_sided/creation.c
           communicators/groups.c datatypes/packing.c environment/attributes.c topologies/topologies.c)
list(TRANSFORM sample PREPEND ${suite}/)

foreach(abi mpich openmpi)
  add_executable(foreign_${abi} ${harness} ${sample} translation.c)
  target_include_directories(foreign_${abi} PRIVATE ${suite}/harness)
  target_include_directories(foreign_${abi} SYSTEM PRIVATE ${TRANSOM_PEER_HEADERS}/${abi})
  # The headers mark old functions, and make GCC suspect MPI_STATUSES_IGNORE and its kin.
  target_compile_options(foreign_${abi} PRIVATE -O0 -g1 -w)
  target_link_libraries(foreign_${abi} PRIVATE transom_${abi} Threads::Threads m)
  add_test(NAME foreign.${abi} COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 3
                                       $<TARGET_FILE:foreign_${abi}> --verbose)
  set_tests_properties(foreign.${abi} PROPERTIES TIMEOUT 300)
endforeach()

add_pytest(foreign.programs)
if(TEST foreign.programs)
  set_property(TEST foreign.programs APPEND PROPERTY ENVIRONMENT
                                                     PEER_HEADERS=${TRANSOM_PEER_HEADERS})
endif()
