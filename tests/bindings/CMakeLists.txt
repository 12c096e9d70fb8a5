add_executable(lifecycle lifecycle.c)
target_link_libraries(lifecycle PRIVATE Transom::mpi)
target_link_options(lifecycle PRIVATE LINKER:--allow-shlib-undefined)

add_test(NAME bindings COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
                               ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(bindings PROPERTIES ENVIRONMENT BUILD_DIRECTORY=${PROJECT_BINARY_DIR})
