file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(mpiexec|transom_info|transom_run)\\.cpp$")
add_library(transom_launcher STATIC ${sources})
target_link_libraries(transom_launcher PUBLIC transom_core)
# Small files that share their heavy headers compile several times faster together.
set_target_properties(transom_launcher PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)

transom_find_optional(HWLOC hwloc>=2.0 "mpiexec --bind-to")
if(HWLOC_FOUND)
  target_compile_definitions(transom_launcher PUBLIC TRANSOM_HAVE_HWLOC)
  target_include_directories(transom_launcher SYSTEM PRIVATE ${HWLOC_INCLUDE_DIRS})
  set_source_files_properties(
    hwloc_functions.cpp
    PROPERTIES COMPILE_DEFINITIONS "TRANSOM_HWLOC_LIBRARY=\"${HWLOC_LIBDIR}/libhwloc.so.15\"")
endif()

add_executable(mpiexec mpiexec.cpp)
add_executable(Transom::mpiexec ALIAS mpiexec)
target_link_libraries(mpiexec PRIVATE transom_launcher)
install(TARGETS mpiexec EXPORT Transom RUNTIME DESTINATION bin)
transom_add_alias(mpirun mpiexec)

add_executable(transom-run transom_run.cpp)
target_link_libraries(transom-run PRIVATE transom_launcher)
install(TARGETS transom-run RUNTIME DESTINATION bin)

add_executable(transom-info transom_info.cpp)
target_link_libraries(transom-info PRIVATE transom_launcher)
install(TARGETS transom-info RUNTIME DESTINATION bin)

get_property(libraries GLOBAL PROPERTY TRANSOM_OPTIONAL_LIBRARIES)
list(JOIN libraries ", " libraries)
if(NOT libraries)
  set(libraries none)
endif()
string(CONCAT languages "C" "$<$<TARGET_EXISTS:Transom::fortran>:, Fortran>"
              "$<$<TARGET_EXISTS:transom_jni>:, Java>" "$<$<TARGET_EXISTS:transom_python>:, Python>")
target_compile_definitions(
  transom-info PRIVATE "TRANSOM_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\""
                       "TRANSOM_LANGUAGES=\"${languages}\"" "TRANSOM_OPTIONAL_LIBRARIES=\"${libraries}\"")
