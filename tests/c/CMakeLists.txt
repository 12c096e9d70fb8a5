file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
add_library(c_harness STATIC ${harness_sources})
target_include_directories(c_harness PUBLIC harness)
target_compile_options(c_harness PUBLIC -O0 -g1)
target_link_libraries(c_harness PUBLIC Transom::mpi Threads::Threads m)
target_link_options(c_harness PUBLIC LINKER:--allow-shlib-undefined)

# add_scenarios(NAME FOLDER RANKS [LAUNCH options...] [ENVIRONMENT settings...])
function(add_scenarios name folder ranks)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "LAUNCH;ENVIRONMENT")
  add_test(NAME c.${name} COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec ${arg_LAUNCH} -n ${ranks}
                                  $<TARGET_FILE:c_${folder}> --verbose)
  set_tests_properties(c.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${arg_ENVIRONMENT}")
endfunction()

# One program for each folder.
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(FILTER folders EXCLUDE REGEX "^harness$|^__|\\.")
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(c_${folder} ${sources})
  target_link_libraries(c_${folder} PRIVATE c_harness)
  add_scenarios(${folder} ${folder} 4)
endforeach()

foreach(folder rma)
  add_scenarios(${folder}.alone ${folder} 1)
  add_scenarios(${folder}.adoption_off ${folder} 3 ENVIRONMENT TRANSOM_ADOPTION=off)
  add_scenarios(${folder}.adoption_always ${folder} 3 ENVIRONMENT TRANSOM_ADOPTION=always)
endforeach()

add_test(NAME c.mirrors COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check_mirrors.py)
