add_test(NAME benchmarks.driver COMMAND ${Python3_EXECUTABLE} -B
                                        ${CMAKE_CURRENT_SOURCE_DIR}/test_driver.py)
set_tests_properties(benchmarks.driver PROPERTIES ENVIRONMENT
                                                  PYTHONPATH=${PROJECT_SOURCE_DIR}/benchmarks)

if(UCX_FOUND AND NOT TRANSOM_SANITIZE)
  set(conditions conditions)
endif()

# Every kind of row runs briefly and checks its data. The times are not judged.
add_test(NAME benchmarks.rows
         COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/benchmarks/run --transom
                 ${PROJECT_BINARY_DIR} --peers none --rounds 1 --seconds 0.001 --timeout 60
                 allocated dynamic fresh contended ${conditions} messages8 applications sweep_c_create)
