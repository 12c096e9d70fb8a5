execute_process(COMMAND ${Python3_EXECUTABLE} -c "import hypothesis, ml_dtypes, mypy, numpy, pytest, scikit_build_core"
                RESULT_VARIABLE lacks_tools ERROR_QUIET)
if(lacks_tools)
  message(STATUS "Skipping the Python tests: they need the packages in scripts/requirements.txt")
  return()
endif()

set(TRANSOM_OTHER_MPI "" CACHE PATH "Another MPI with the standard ABI, to run the tests on too")
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python OPENBLAS_NUM_THREADS=1
                PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/cache)

# add_python_test(NAME [AROUND command...] [MPIEXEC path] [LAUNCH options...]
#                 [ENVIRONMENT settings...] RUN arguments...)
function(add_python_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MPIEXEC" "AROUND;LAUNCH;ENVIRONMENT;RUN")
  if(arg_LAUNCH AND NOT arg_MPIEXEC)
    set(arg_MPIEXEC ${PROJECT_BINARY_DIR}/bin/mpiexec)
  endif()
  add_test(NAME python.${name} COMMAND ${arg_AROUND} ${arg_MPIEXEC} ${arg_LAUNCH} ${Python3_EXECUTABLE} ${arg_RUN})
  set(settings ${environment} TRANSOM_BUILD=${PROJECT_BINARY_DIR} ${arg_ENVIRONMENT})
  set_tests_properties(python.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${settings}")
endfunction()

set(pytest -m pytest -q -p no:cacheprovider)
set(ranks ${pytest} -s ${CMAKE_CURRENT_SOURCE_DIR}/ranks)
add_python_test(ranks AROUND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/c/check_mirrors.py python
                LAUNCH -n 3 RUN ${ranks})
if(UCX_FOUND)
  add_python_test(ranks.two_hosts LAUNCH -n 2 --virtual-hosts 2
                  RUN ${ranks} -m "not one_host" -k "not agrees_with_numpy")
endif()
add_python_test(jobs RUN ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/jobs)
add_python_test(wheel RUN ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_wheel.py)
add_python_test(mypy RUN -m mypy --strict --cache-dir mypy_cache -p transom)
add_python_test(mypy.programs RUN -m mypy --strict --cache-dir mypy_cache_programs
                ${PROJECT_SOURCE_DIR}/examples/python ${PROJECT_SOURCE_DIR}/benchmarks/python)
add_python_test(stubtest RUN -m mypy.stubtest transom --allowlist
                ${CMAKE_CURRENT_SOURCE_DIR}/stubtest_allowlist.txt --ignore-unused-allowlist)

if(TRANSOM_OTHER_MPI)
  add_python_test(other_mpi MPIEXEC ${TRANSOM_OTHER_MPI}/bin/mpiexec LAUNCH -n 2
                  ENVIRONMENT TRANSOM_MPI_LIBRARY=${TRANSOM_OTHER_MPI}/lib/libmpi_abi.so.1
                  RUN ${ranks} -m "not promise")
endif()
