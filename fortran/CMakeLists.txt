file(GLOB templates CONFIGURE_DEPENDS interfaces/*.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
transom_generate(fortran ${PROJECT_BINARY_DIR})

# The descriptors' layout belongs to the Fortran compiler. Its folder of headers is not searched
# whole, since the others there would not suit another C++ compiler.
execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include/ISO_Fortran_binding.h
                OUTPUT_VARIABLE descriptor_header OUTPUT_STRIP_TRAILING_WHITESPACE)
configure_file(${descriptor_header} compiler/ISO_Fortran_binding.h COPYONLY)

# mpif.h has no interfaces, and a file may pass buffers of several types to one stub.
set(mixed_buffers -fallow-argument-mismatch)

file(GLOB sources CONFIGURE_DEPENDS sections/*.cpp stubs/*.cpp
     ${CMAKE_CURRENT_BINARY_DIR}/generated/*.cpp ${CMAKE_CURRENT_BINARY_DIR}/modules/*.f90)
add_library(transom_fortran SHARED ${sources})
add_library(Transom::fortran ALIAS transom_fortran)
target_include_directories(transom_fortran PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(transom_fortran SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/compiler)
target_link_libraries(transom_fortran PUBLIC mpi_abi)
# A stub is little more than its call to C, so that call skips the procedure linkage table.
target_compile_options(
  transom_fortran
  PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-plt;-fno-semantic-interposition>"
          "$<$<COMPILE_LANGUAGE:Fortran>:${TRANSOM_FORTRAN_WARNINGS}>"
  INTERFACE $<$<COMPILE_LANGUAGE:Fortran>:${mixed_buffers}>)
target_link_options(transom_fortran PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(
  transom_fortran PROPERTIES VERSION 1.0.0 SOVERSION 1 EXPORT_NAME fortran LINKER_LANGUAGE CXX
                             Fortran_PREPROCESS OFF
                             Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include)

transom_add_wrapper(mpifort COMPILER ${CMAKE_Fortran_COMPILER} VARIABLE FC OPTION ${mixed_buffers}
                    LIBRARIES transom_fortran mpi_abi PKG_CONFIG mpi-fort ALIASES mpif90 mpif77)
install(TARGETS transom_fortran EXPORT Transom LIBRARY DESTINATION lib)
foreach(file mpif.h mpi.mod mpi_common.mod mpi_f08.mod)
  install(FILES ${PROJECT_BINARY_DIR}/include/${file} DESTINATION include)
endforeach()
