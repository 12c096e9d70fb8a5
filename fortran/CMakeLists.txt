file(GLOB templates CONFIGURE_DEPENDS interfaces/*.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
transom_generate(fortran ${PROJECT_BINARY_DIR})

# The descriptors' layout belongs to the Fortran compiler. Its folder of headers is not searched
# whole, since the others there would not suit another C++ compiler.
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include/ISO_Fortran_binding.h
                  OUTPUT_VARIABLE descriptor_header OUTPUT_STRIP_TRAILING_WHITESPACE)
  # mpif.h has no interfaces, and a file may pass buffers of several types to one stub.
  set(mixed_buffers -fallow-argument-mismatch)
else()
  file(REAL_PATH ${CMAKE_Fortran_COMPILER} compiler)
  cmake_path(GET compiler PARENT_PATH compiler_folder)
  find_file(descriptor_header flang/ISO_Fortran_binding.h HINTS ${compiler_folder}/../include
            NO_CACHE REQUIRED)
endif()
configure_file(${descriptor_header} compiler/ISO_Fortran_binding.h COPYONLY)

set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
file(GLOB sources CONFIGURE_DEPENDS sections/*.cpp stubs/*.cpp wide/*.cpp
     ${CMAKE_CURRENT_BINARY_DIR}/generated/*.cpp)

# add_fortran_modules(NAME FOLDER sources...)
function(add_fortran_modules name folder)
  add_library(${name} OBJECT ${ARGN})
  target_compile_options(${name} PRIVATE ${TRANSOM_FORTRAN_WARNINGS})
  set_target_properties(${name} PROPERTIES Fortran_PREPROCESS OFF
                                           Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()
add_fortran_modules(fortran_modules include ${modules}/mpi_common.f90 ${modules}/mpi_f08.f90)
# These two are not linked: their objects hold only the marks of the width of a program's integers.
add_fortran_modules(fortran_module_mpi include ${modules}/mpi.f90)
target_link_libraries(fortran_module_mpi PRIVATE fortran_modules)
add_fortran_modules(fortran_module_wide include/integer8 ${modules}/mpi_wide.f90)
target_compile_options(fortran_module_wide PRIVATE -fdefault-integer-8)

add_library(transom_fortran SHARED ${sources})
add_dependencies(transom_fortran fortran_modules fortran_module_mpi fortran_module_wide)
add_library(Transom::fortran ALIAS transom_fortran)
target_include_directories(transom_fortran PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(transom_fortran SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/compiler)
# The modules come after the sentinels' definitions, or the linker warns that those are larger.
target_link_libraries(transom_fortran PUBLIC mpi_abi
                      PRIVATE $<BUILD_INTERFACE:$<TARGET_OBJECTS:fortran_modules>> transom_support)
# A stub is little more than its call to C, so that call skips the procedure linkage table.
target_compile_options(
  transom_fortran
  PRIVATE -fno-plt -fno-semantic-interposition
  INTERFACE $<$<COMPILE_LANGUAGE:Fortran>:${mixed_buffers}>)
target_link_options(transom_fortran PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(
  transom_fortran PROPERTIES VERSION 1.0.0 SOVERSION 1 EXPORT_NAME fortran LINKER_LANGUAGE CXX)

transom_add_wrapper(mpifort COMPILER ${CMAKE_Fortran_COMPILER} VARIABLE FC OPTION ${mixed_buffers}
                    LIBRARIES transom_fortran mpi_abi PKG_CONFIG mpi-fort ALIASES mpif90 mpif77)
install(TARGETS transom_fortran EXPORT Transom LIBRARY DESTINATION lib)
foreach(file mpif.h mpi.mod mpi_common.mod mpi_f08.mod)
  install(FILES ${PROJECT_BINARY_DIR}/include/${file} DESTINATION include)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/include/integer8/mpi.mod DESTINATION include/integer8)
