transom_generate(c ${PROJECT_BINARY_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ${PROJECT_BINARY_DIR}/api/*.cpp)
add_library(mpi_abi SHARED ${sources})
transom_compile_by_folder(mpi_abi)
add_library(Transom::mpi ALIAS mpi_abi)
# Threads' destructors and the progress thread may run its code after a dlclose.
target_link_options(mpi_abi PRIVATE LINKER:-z,nodelete)
set_target_properties(mpi_abi PROPERTIES EXPORT_NAME mpi)
target_include_directories(
  mpi_abi
  PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE ${PROJECT_SOURCE_DIR}/bindings ${PROJECT_BINARY_DIR})
target_link_libraries(mpi_abi PRIVATE transom_core)
# Page adoption cannot let the dynamic linker run in the middle of a swap, so all is bound at once.
target_link_options(mpi_abi PRIVATE LINKER:-z,now LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(mpi_abi PROPERTIES VERSION 1.0.0 SOVERSION 1 CXX_VISIBILITY_PRESET hidden
                                         VISIBILITY_INLINES_HIDDEN ON)

install(TARGETS mpi_abi EXPORT Transom LIBRARY DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/include/mpi.h DESTINATION include)

transom_add_wrapper(mpicc COMPILER ${CMAKE_C_COMPILER} VARIABLE CC LIBRARIES mpi_abi
                    PKG_CONFIG transom mpi mpi-c ALIASES mpicc_abi)
transom_add_wrapper(mpicxx COMPILER ${CMAKE_CXX_COMPILER} VARIABLE CXX LIBRARIES mpi_abi
                    PKG_CONFIG mpi-cxx ALIASES mpic++ mpicxx_abi)
