set(CMAKE_Fortran_FLAGS_RELEASE -O1)
# The checks compare reals that are exact.
add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${TRANSOM_FORTRAN_WARNINGS};-Wno-compare-reals>")

# add_fortran_test(NAME PROGRAM RANKS [mpiexec options...] [ARGUMENTS words...])
function(add_fortran_test name program ranks)
  cmake_parse_arguments(PARSE_ARGV 3 test "" "" "ARGUMENTS")
  if(program STREQUAL "rma")
    set(checker Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/c/check_mirrors.py fortran)
  endif()
  add_test(NAME fortran.${name} COMMAND ${checker} ${PROJECT_BINARY_DIR}/bin/mpiexec
                                        ${test_UNPARSED_ARGUMENTS} -n ${ranks}
                                        $<TARGET_FILE:fortran_${program}> ${test_ARGUMENTS})
  set_tests_properties(fortran.${name} PROPERTIES TIMEOUT 300)
endfunction()

# add_fortran_program(NAME sources... [RANKS number] [ARGUMENTS words...])
function(add_fortran_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "RANKS" "ARGUMENTS")
  if(NOT program_RANKS)
    set(program_RANKS 4)
  endif()
  add_executable(fortran_${name} ${program_UNPARSED_ARGUMENTS})
  target_link_libraries(fortran_${name} PRIVATE Transom::fortran)
  set_target_properties(fortran_${name} PROPERTIES Fortran_MODULE_DIRECTORY modules/${name})
  add_fortran_test(${name} ${name} ${program_RANKS} ARGUMENTS ${program_ARGUMENTS})
endfunction()

add_library(fortran_harness STATIC harness/harness.f90 harness/windows.f90)
target_link_libraries(fortran_harness PUBLIC Transom::fortran)
target_include_directories(fortran_harness PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

foreach(folder language rma)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.f90 ${folder}/*.c)
  add_fortran_program(${folder} ${sources})
  target_link_libraries(fortran_${folder} PRIVATE fortran_harness)
  target_link_options(fortran_${folder} PRIVATE -fopenmp)
  add_fortran_test(${folder}.alone ${folder} 1)
  if(UCX_FOUND)
    add_fortran_test(${folder}.two_hosts ${folder} 4 --virtual-hosts 2)
  endif()
endforeach()
set_source_files_properties(language/sections.f90 rma/threads.f90 PROPERTIES COMPILE_OPTIONS -fopenmp)

# use_interface(PROGRAM VARIANT), where the variant is an interface, and _8 for wide integers.
function(use_interface program variant)
  if(variant STREQUAL "f08")
    target_compile_definitions(fortran_${program} PRIVATE USE_F08)
  elseif(variant MATCHES "use_mpi")
    target_compile_definitions(fortran_${program} PRIVATE USE_MODULE)
  else()
    # gfortran has no other option for the one warning that mixed buffer types give.
    target_compile_options(fortran_${program} PRIVATE -w)
  endif()
  if(variant MATCHES "_8$")
    target_compile_options(fortran_${program} PRIVATE $<$<COMPILE_LANGUAGE:Fortran>:-fdefault-integer-8>)
    target_include_directories(fortran_${program} PRIVATE ${PROJECT_BINARY_DIR}/include/integer8)
  endif()
endfunction()

foreach(variant mpif_h use_mpi mpif_h_8 use_mpi_8 f08)
  set(programs files processes)
  add_fortran_program(files_${variant} interfaces/checks.F90 interfaces/files.F90
                      ARGUMENTS files_${variant}.dat)
  add_fortran_program(processes_${variant} interfaces/checks.F90 interfaces/processes.F90
                      interfaces/loopback.c RANKS 2)
  if(NOT variant STREQUAL "f08")
    list(APPEND programs integers one_sided)
    add_fortran_program(integers_${variant} interfaces/checks.F90 interfaces/integers.F90)
    add_fortran_program(one_sided_${variant} legacy/one_sided.F)
  endif()
  foreach(program IN LISTS programs)
    use_interface(${program}_${variant} ${variant})
  endforeach()
endforeach()

add_fortran_program(mixed legacy/mixed.f90)
target_compile_options(fortran_mixed PRIVATE -w)
add_fortran_program(example ${PROJECT_SOURCE_DIR}/examples/fortran/halo_exchange.f90)

add_test(NAME fortran.sources COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_sources.py
                                      ${PROJECT_BINARY_DIR}/bin/mpifort)

# The benchmark's programs run briefly and check their data. The times are not judged.
add_test(NAME fortran.benchmarks
         COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/benchmarks/run --transom
                 ${PROJECT_BINARY_DIR} --peers none --rounds 1 --seconds 0.001 fortran
                 fortran_sections)
