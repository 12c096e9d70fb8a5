# mpiexec preloads it, and a program that is compiled with --check links it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
transom_add_tool(checker SHARED ${sources})
target_link_options(transom_checker PRIVATE LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# What the compiler wrappers add for --check. GCC's driver would link its own runtime if it saw
# -fsanitize=thread, so a specs file gives that option to the compiler proper.
set(share ${PROJECT_BINARY_DIR}/share/transom)
configure_file(check.specs ${share}/check.specs COPYONLY)
file(GLOB hooks instrumentation/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hooks})
set(wraps "")
foreach(file IN LISTS hooks)
  file(READ ${file} contents)
  string(REGEX MATCHALL "\\(__wrap_[A-Za-z0-9_]+" names "${contents}")
  foreach(name IN LISTS names)
    string(REPLACE "(__wrap_" "--wrap=" option ${name})
    string(APPEND wraps "${option}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${share}/check.wraps CONTENT "${wraps}")
install(FILES ${share}/check.specs ${share}/check.wraps DESTINATION share/transom)
