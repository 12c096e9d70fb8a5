add_executable(known_traffic traffic.c)
target_link_libraries(known_traffic PRIVATE Transom::mpi Threads::Threads)
target_link_options(known_traffic PRIVATE LINKER:--allow-shlib-undefined)

add_test(NAME profiler COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
                               ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(profiler PROPERTIES ENVIRONMENT BUILD_DIRECTORY=${PROJECT_BINARY_DIR})
