file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     base/*.cpp datatype/*.cpp bootstrap/*.cpp memory/*.cpp transport/*.cpp comm/*.cpp processes/*.cpp
     rma/*.cpp
     io/*.cpp runtime/*.cpp)
add_library(transom_core STATIC ${sources})
transom_compile_by_folder(transom_core)
# The datatype engine's time goes to its loops, not to headers, so its files build side by side.
file(GLOB datatype_sources datatype/*.cpp)
set_source_files_properties(${datatype_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# A thread's canary reads as zero in the middle of a swap, if adopted pages have become its stack.
set_source_files_properties(memory/adoption/swap.cpp PROPERTIES COMPILE_OPTIONS -fno-stack-protector)
target_include_directories(transom_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(transom_core PUBLIC TRANSOM_VERSION="${PROJECT_VERSION}")
target_link_libraries(transom_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(transom_core PROPERTIES CXX_VISIBILITY_PRESET hidden
                                              VISIBILITY_INLINES_HIDDEN ON)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # A prefetch for writing, which the few processors without it ignore.
  target_compile_options(transom_core PRIVATE -mprfchw)
endif()

# Only the header is used here: a job that needs the library loads it.
transom_find_optional(PMIX pmix "start-up through PMIx")
if(PMIX_FOUND)
  set_source_files_properties(
    bootstrap/pmix_client.cpp
    PROPERTIES COMPILE_DEFINITIONS
               "TRANSOM_HAVE_PMIX;TRANSOM_PMIX_LIBRARY=\"${PMIX_LIBDIR}/libpmix.so.2\"")
  target_include_directories(transom_core SYSTEM PRIVATE ${PMIX_INCLUDE_DIRS})
endif()

transom_find_optional(UCX ucx "jobs that span hosts")
if(UCX_FOUND)
  set_source_files_properties(
    transport/network/ucx_fabric.cpp transport/network/uct_device.cpp
    transport/network/uct_interface.cpp
    PROPERTIES COMPILE_DEFINITIONS "TRANSOM_UCX_LIBRARY=\"${UCX_LIBDIR}/libucp.so.0\"")
  target_include_directories(transom_core SYSTEM PRIVATE ${UCX_INCLUDE_DIRS})
endif()

transom_find_optional(DW libdw "source lines in reports")
if(DW_FOUND)
  set_source_files_properties(
    base/sites/source_lines.cpp
    PROPERTIES COMPILE_DEFINITIONS "TRANSOM_DW_LIBRARY=\"${DW_LIBDIR}/libdw.so.1\"")
  target_include_directories(transom_core SYSTEM PRIVATE ${DW_INCLUDE_DIRS})
endif()

add_subdirectory(launcher)
