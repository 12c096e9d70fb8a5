cmake_minimum_required(VERSION 3.21)
project(Transom VERSION 0.1.0 DESCRIPTION "MPI built around one-sided communication"
        LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  else()
    # Optimised all the same, without deciding for the enclosing project.
    add_compile_options(-O2)
  endif()
endif()
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
else()
  set(BUILD_TESTING OFF)
endif()
option(TRANSOM_WERROR "Treat warnings as errors" OFF)
option(TRANSOM_JAVA "Build the Java bindings, if there is a JDK and SWIG" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>"
                    "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${TRANSOM_WERROR}>>:-Werror>")

# The build tree has the layout of an install, so that its tools work in place.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

find_package(Threads REQUIRED)
include(cmake/Generate.cmake)
include(cmake/Fortran.cmake)
include(cmake/Optional.cmake)
include(cmake/Wrappers.cmake)

add_subdirectory(core)
add_subdirectory(bindings/c)
if(TRANSOM_FORTRAN)
  add_subdirectory(fortran)
endif()
if(TRANSOM_JAVA)
  add_subdirectory(java)
endif()
add_subdirectory(profiler)

include(cmake/Packaging.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
