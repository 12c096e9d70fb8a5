file(GLOB sources CONFIGURE_DEPENDS *.cpp)
transom_add_tool(profiler MODULE ${sources})
target_link_options(transom_profiler PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/bindings/c/exports.map)

# The page is one file, into which mpiexec puts the ranks' records.
foreach(part style.css model.js advice.js heat_map.js view.js)
  file(READ page/${part} ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
set(page ${PROJECT_BINARY_DIR}/share/transom/profile.html)
configure_file(page/page.html.in ${page} @ONLY)

install(FILES ${page} DESTINATION share/transom)
