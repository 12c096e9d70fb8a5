file(GENERATE OUTPUT reuse_objects.cmake INPUT reuse_objects.cmake.in)

# How the test configures its copy of the project, one option a line.
set(options -G${CMAKE_GENERATOR} -DCMAKE_PROJECT_INCLUDE=${CMAKE_CURRENT_BINARY_DIR}/reuse_objects.cmake)
foreach(name CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_Fortran_COMPILER Python3_EXECUTABLE)
  list(APPEND options -D${name}=${${name}})
endforeach()
list(JOIN options "\n" lines)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/options.txt "${lines}\n")

add_pytest(bindings.new_function)
