file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(transom_profiler MODULE ${sources} ${PROJECT_BINARY_DIR}/tools/wrappers.cpp)
target_include_directories(transom_profiler PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
target_link_libraries(transom_profiler PRIVATE mpi_abi transom_core)
target_compile_options(transom_profiler PRIVATE -fno-plt)
target_link_options(transom_profiler PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/bindings/c/exports.map)
set_target_properties(transom_profiler PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                  VISIBILITY_INLINES_HIDDEN ON)

# The page is one file, into which mpiexec puts the ranks' records.
foreach(part style.css model.js advice.js heat_map.js view.js)
  file(READ page/${part} ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
set(page ${PROJECT_BINARY_DIR}/share/transom/profile.html)
configure_file(page/page.html.in ${page} @ONLY)

install(TARGETS transom_profiler LIBRARY DESTINATION lib)
install(FILES ${page} DESTINATION share/transom)
