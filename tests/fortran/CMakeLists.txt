set(CMAKE_Fortran_FLAGS_RELEASE -O1)
# The checks compare reals that are exact.
add_compile_options("$<$<COMPILE_LANGUAGE:Fortran>:${TRANSOM_FORTRAN_WARNINGS};-Wno-compare-reals>")

# add_fortran_test(NAME PROGRAM RANKS [mpiexec options...])
function(add_fortran_test name program ranks)
  if(program STREQUAL "rma")
    set(checker Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/c/check_mirrors.py fortran)
  endif()
  add_test(NAME fortran.${name} COMMAND ${checker} ${PROJECT_BINARY_DIR}/bin/mpiexec ${ARGN}
                                        -n ${ranks} $<TARGET_FILE:fortran_${program}>)
  set_tests_properties(fortran.${name} PROPERTIES TIMEOUT 300)
endfunction()

# add_fortran_program(NAME sources...)
function(add_fortran_program name)
  add_executable(fortran_${name} ${ARGN})
  target_link_libraries(fortran_${name} PRIVATE Transom::fortran)
  set_target_properties(fortran_${name} PROPERTIES Fortran_MODULE_DIRECTORY modules/${name})
  add_fortran_test(${name} ${name} 4)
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

# The older interfaces, each at both widths of integers. gfortran has no option but -w for the one
# warning that mixed buffer types give.
foreach(source one_sided.F integers.F90)
  cmake_path(GET source STEM stem)
  foreach(variant mpif_h use_mpi mpif_h_8 use_mpi_8)
    set(name ${stem}_${variant})
    add_fortran_program(${name} legacy/${source})
    if(variant MATCHES "use_mpi")
      target_compile_definitions(fortran_${name} PRIVATE USE_MODULE)
    elseif(NOT stem STREQUAL "one_sided")
      target_compile_options(fortran_${name} PRIVATE -w)
    endif()
    if(variant MATCHES "8$")
      target_compile_options(fortran_${name} PRIVATE -fdefault-integer-8)
      target_include_directories(fortran_${name} PRIVATE ${PROJECT_BINARY_DIR}/include/integer8)
    endif()
  endforeach()
endforeach()
add_fortran_program(mixed legacy/mixed.f90)
target_compile_options(fortran_mixed PRIVATE -w)
add_fortran_program(example ${PROJECT_SOURCE_DIR}/examples/fortran/halo_exchange.f90)

add_test(NAME fortran.sources COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_sources.py
                                      ${PROJECT_BINARY_DIR}/bin/mpifort)

# The benchmark's programs run briefly and check their data. The times are not judged.
add_test(NAME fortran.benchmarks
         COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/benchmarks/run --transom
                 ${PROJECT_BINARY_DIR} --peers none --rounds 1 --seconds 0.001 fortran
                 fortran_sections)
