transom_generate(tools ${PROJECT_BINARY_DIR})

# A library in front of the MPI_ functions, which hands each call to transom::NAME::observe.
function(transom_add_tool name type)
  set(target transom_${name})
  set(tools ${PROJECT_SOURCE_DIR}/tools)
  add_library(${target} ${type} ${ARGN} ${tools}/lifecycle.cpp ${tools}/record_file.cpp
                                ${PROJECT_BINARY_DIR}/tools/wrappers.cpp)
  transom_compile_by_folder(${target})
  set_source_files_properties(${PROJECT_BINARY_DIR}/tools/wrappers.cpp
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  target_compile_definitions(${target} PRIVATE TRANSOM_TOOL=transom::${name}
                                               TRANSOM_TOOL_HEADER="tools/${name}/observe.hpp")
  target_link_libraries(${target} PRIVATE mpi_abi transom_core)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
  install(TARGETS ${target} LIBRARY DESTINATION lib)
endfunction()

add_subdirectory(checker)
add_subdirectory(profiler)

# The library looks for it beside itself.
add_executable(transom-backtrace backtrace/main.cpp)
target_link_libraries(transom-backtrace PRIVATE transom_core)
set_target_properties(transom-backtrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                   ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS transom-backtrace RUNTIME DESTINATION lib)

# Only the header is used, so Java's lines show even where the bindings are built apart.
find_program(JAVAC javac)
get_filename_component(javac "${JAVAC}" REALPATH)
get_filename_component(jdk_bin "${javac}" DIRECTORY)
find_path(JVMTI_HEADERS jvmti.h HINTS ${jdk_bin}/../include ${jdk_bin}/../lib/jvm/include)
if(JVMTI_HEADERS)
  set_source_files_properties(
    ${PROJECT_SOURCE_DIR}/core/base/sites/java_line.cpp TARGET_DIRECTORY transom_core
    PROPERTIES COMPILE_DEFINITIONS TRANSOM_HAVE_JVMTI
               COMPILE_OPTIONS "-isystem${JVMTI_HEADERS};-isystem${JVMTI_HEADERS}/linux")
endif()
