set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

execute_process(COMMAND ${Python3_EXECUTABLE} -c "import pytest" RESULT_VARIABLE lacks_pytest
                ERROR_QUIET)

# Runs pytest on the current folder. Its tests find the build tree in TRANSOM_BUILD.
function(add_pytest name)
  if(lacks_pytest)
    message(STATUS "Skipping the ${name} tests: they need pytest")
    return()
  endif()
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider
                                ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TRANSOM_BUILD=${PROJECT_BINARY_DIR})
endfunction()

add_subdirectory(core)
add_subdirectory(c)
add_subdirectory(bindings)
add_subdirectory(benchmarks)
if(TRANSOM_FORTRAN)
  add_subdirectory(fortran)
endif()
if(TARGET mpi_jar)
  add_subdirectory(java)
endif()
if(TARGET transom_python)
  add_subdirectory(python)
endif()
add_subdirectory(profiler)
add_subdirectory(launcher)
add_subdirectory(packaging)
add_subdirectory(scripts)
