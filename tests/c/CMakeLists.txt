file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
add_library(c_harness STATIC ${harness_sources})
target_include_directories(c_harness PUBLIC harness)
target_compile_options(c_harness PUBLIC -O0 -g1)
target_link_libraries(c_harness PUBLIC Transom::mpi Threads::Threads m)

# add_scenarios(NAME FOLDER RANKS [LAUNCH options...] [ARGUMENTS words...] [ENVIRONMENT settings...])
function(add_scenarios name folder ranks)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "LAUNCH;ARGUMENTS;ENVIRONMENT")
  add_test(NAME c.${name} COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec ${arg_LAUNCH} -n ${ranks}
                                  $<TARGET_FILE:c_${folder}> --verbose ${arg_ARGUMENTS})
  set_tests_properties(c.${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
                                            ENVIRONMENT "${arg_ENVIRONMENT}")
endfunction()

# One program for each folder.
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(FILTER folders EXCLUDE REGEX "^harness$|^__|\\.")
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(c_${folder} ${sources})
  target_link_libraries(c_${folder} PRIVATE c_harness)
  if(NOT folder STREQUAL rdma)
    add_scenarios(${folder} ${folder} 4)
  endif()
endforeach()
# Keeping a registration needs the same means as adoption.
target_sources(c_rdma PRIVATE adoption/denied.c)

foreach(folder rma one_sided)
  add_scenarios(${folder}.alone ${folder} 1)
  add_scenarios(${folder}.adoption_off ${folder} 3 ENVIRONMENT TRANSOM_ADOPTION=off)
  add_scenarios(${folder}.adoption_always ${folder} 3 ENVIRONMENT TRANSOM_ADOPTION=always)
endforeach()

# The leak sanitizer needs rights that these tests give up.
set(as_user RUN_AS=user LSAN_OPTIONS=detect_leaks=0)
foreach(folder rma one_sided adoption)
  add_scenarios(${folder}.user ${folder} 3 ENVIRONMENT ${as_user})
endforeach()
add_scenarios(rma.user.adoption_always rma 2 ENVIRONMENT ${as_user} TRANSOM_ADOPTION=always)
foreach(scenario many_mappings_stop_adoption stranded_pages_act_as_private_ones
                 a_pull_from_shared_pages_needs_no_adoption
                 a_send_takes_no_pages_that_another_thread_has_unmapped
                 a_window_takes_no_pages_that_another_thread_has_unmapped)
  add_scenarios(adoption.${scenario} adoption 2 ARGUMENTS ${scenario} ENVIRONMENT ${as_user})
endforeach()
foreach(call ptrace userfaultfd)
  add_scenarios(adoption.without_${call} adoption 2 ARGUMENTS a_denied_call_is_named
                ENVIRONMENT ${as_user} DENY=${call})
  add_test(NAME c.adoption.skipped_without_${call} COMMAND c_adoption)
  set_tests_properties(
    c.adoption.skipped_without_${call} PROPERTIES ENVIRONMENT "${as_user};CONTAINER_DENIES=${call}"
    PASS_REGULAR_EXPRESSION "^Skipped: adoption needs (ptrace|${call})")
endforeach()
add_scenarios(adoption.container adoption 2 ARGUMENTS children.c concurrency.c memory_kinds.c
              ENVIRONMENT ${as_user} DENY=userfaultfd TRANSOM_RAW_SYSTEM_CALLS=never)
add_scenarios(adoption.random adoption 2 ARGUMENTS random_memory_calls --steps=1500
              ENVIRONMENT ${as_user} TRANSOM_ADOPTION=always)
if(NOT TRANSOM_SANITIZE)
  add_test(NAME c.adoption.allocators COMMAND ${Python3_EXECUTABLE} -B
                                              ${CMAKE_CURRENT_SOURCE_DIR}/adoption/prove.py ${PROJECT_BINARY_DIR} 0)
  set_tests_properties(c.adoption.allocators PROPERTIES SKIP_RETURN_CODE 77)
endif()

# Collectives change their algorithms above eight ranks.
foreach(ranks 1 7 11)
  add_scenarios(collectives.ranks_${ranks} collectives ${ranks} ARGUMENTS --seed=${ranks})
endforeach()
add_scenarios(collectives.never_eager collectives 3 ENVIRONMENT TRANSOM_EAGER_BYTES=0)
add_scenarios(io.alone io 1)
add_scenarios(io.user io 2 ARGUMENTS --seed=3 --steps=10 ENVIRONMENT RUN_AS=user ${no_leak_check})
add_scenarios(communicators.ranks_5 communicators 5)
add_scenarios(point_to_point.little_memory point_to_point 3
              ARGUMENTS early_messages_are_bounded flood_keeps_its_order
              ENVIRONMENT TRANSOM_UNEXPECTED_BYTES=60000)

file(GLOB sources CONFIGURE_DEPENDS rma/*.c)
add_executable(c_two_jobs two_jobs.c ${sources})
target_link_libraries(c_two_jobs PRIVATE c_harness)
add_scenarios(rma.two_jobs two_jobs 1 ENVIRONMENT TRANSOM_ADOPTION=always)

add_test(NAME c.processes.no_launcher COMMAND c_processes --verbose)
set_tests_properties(c.processes.no_launcher PROPERTIES TIMEOUT 300)

if(UCX_FOUND)
  add_scenarios(rma.two_jobs_two_hosts two_jobs 2 LAUNCH --virtual-hosts 2)
  add_scenarios(processes.two_hosts processes 2 LAUNCH --virtual-hosts 2 ARGUMENTS --steps=8)
  foreach(folder rma one_sided collectives point_to_point communicators)
    add_scenarios(${folder}.two_hosts ${folder} 4 LAUNCH --virtual-hosts 2)
  endforeach()
  add_scenarios(io.two_hosts io 3 LAUNCH --virtual-hosts 2 ARGUMENTS --seed=2 --steps=15)
  add_scenarios(rma.three_hosts rma 3 LAUNCH --virtual-hosts 3)

  # The kernel's copies between processes stand in for an adapter.
  set(as_if_adapter LAUNCH --virtual-hosts 2 ENVIRONMENT TRANSOM_RDMA=always)
  add_scenarios(rdma rdma 4 ${as_if_adapter})
  add_scenarios(rdma.pure_target rdma 2 ARGUMENTS a_pure_target_sees_its_pages_change ${as_if_adapter})
  add_scenarios(rdma.near_the_limit rdma 4 ARGUMENTS a_key_is_renewed_near_the_limit ${as_if_adapter})
  add_scenarios(rma.rdma rma 4 ${as_if_adapter})
  add_scenarios(random_programs.rdma one_sided 3 ARGUMENTS random_programs.c ${as_if_adapter})
  add_scenarios(adoption.rdma adoption 4
                ARGUMENTS rdma_falls_back_to_messages rdma_meets_adoption_and_fork
                ${as_if_adapter} TRANSOM_ADOPTION=always)
  add_scenarios(collectives.three_hosts collectives 7 LAUNCH --virtual-hosts 3 ARGUMENTS --steps=20)
endif()

add_scenarios(fence_ring_of_256 rma 256 ARGUMENTS put_get_fence --flavor=allocate)

add_scenarios(no_room_for_views one_sided 2 ARGUMENTS a_window_needs_no_room_for_views)
add_test(NAME c.small_shared_file
         COMMAND prlimit --fsize=16777216 ${PROJECT_BINARY_DIR}/bin/mpiexec -n 2
                 $<TARGET_FILE:c_one_sided> windows_outgrow_the_shared_file)
set_tests_properties(c.small_shared_file PROPERTIES TIMEOUT 300)

set(host_counts 1)
if(UCX_FOUND)
  list(APPEND host_counts 2)
endif()
foreach(hosts IN LISTS host_counts)
  add_scenarios(lock_chain.hosts_${hosts} one_sided 3 LAUNCH --virtual-hosts ${hosts}
                ARGUMENTS a_chain_of_locks_is_no_cycle)
  add_scenarios(lock_cycle.hosts_${hosts} one_sided 3 LAUNCH --virtual-hosts ${hosts}
                ARGUMENTS a_cycle_of_locks_ends_the_job)
  string(REPEAT "\n  rank [0-2] holds the lock of target [0-2] on window '[a-z]+', and its MPI_[^\n]*"
         3 cycle)
  set_tests_properties(
    c.lock_cycle.hosts_${hosts}
    PROPERTIES PASS_REGULAR_EXPRESSION "wait for each other's locks:${cycle}"
               FAIL_REGULAR_EXPRESSION "outlived")
endforeach()

add_scenarios(late_unlock one_sided 2 ARGUMENTS a_busy_thread_may_yet_unlock)
add_scenarios(exit_handler one_sided 2 ARGUMENTS window_works_in_an_exit_handler)

add_scenarios(fatal_error one_sided 2 ARGUMENTS fatal_range_error)
set_tests_properties(
  c.fatal_error
  PROPERTIES PASS_REGULAR_EXPRESSION
             "ank 0.*MPI_Put.*MPI_ERR_RMA_RANGE.*bytes 1..1025 of a 1024-byte window on rank 1"
             FAIL_REGULAR_EXPRESSION "outlived")

foreach(example halo pipeline task_counter transpose)
  add_executable(example_${example} ${PROJECT_SOURCE_DIR}/examples/c/${example}.c)
  target_link_libraries(example_${example} PRIVATE Transom::mpi m)
  add_test(NAME c.example.${example} COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 4
                                             $<TARGET_FILE:example_${example}>)
  set_tests_properties(c.example.${example} PROPERTIES TIMEOUT 60)
endforeach()

add_executable(example_checkpoint ${PROJECT_SOURCE_DIR}/examples/c/checkpoint.c)
target_link_libraries(example_checkpoint PRIVATE Transom::mpi)
add_test(NAME c.example.checkpoint
         COMMAND sh -c "rm -f grid.dat && \"$0\" -n 4 \"$1\" grid.dat && \"$0\" -n 3 \"$1\" grid.dat"
                 ${PROJECT_BINARY_DIR}/bin/mpiexec $<TARGET_FILE:example_checkpoint>)
set_tests_properties(c.example.checkpoint PROPERTIES TIMEOUT 60 PASS_REGULAR_EXPRESSION
                                                     "steps 25 to 50 on 3 ranks: the grid is right")
