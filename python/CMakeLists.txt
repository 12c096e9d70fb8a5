find_package(Python3 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python3_Development.Module_FOUND)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import pybind11; print(pybind11.get_include())"
                  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_path(PYBIND11_INCLUDE_DIR pybind11/pybind11.h HINTS ${pybind11_hint})
endif()
if(NOT Python3_Development.Module_FOUND OR NOT PYBIND11_INCLUDE_DIR)
  if(SKBUILD)
    message(FATAL_ERROR "The Python package needs Python's headers (python3-dev) and pybind11")
  endif()
  message(STATUS "Skipping the Python package: it needs Python's headers and pybind11")
  return()
endif()

# The build tree holds a whole package, so PYTHONPATH=build/python is enough to use it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/transom)
transom_generate(python ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bindings/generator/python/*.txt
     ${PROJECT_SOURCE_DIR}/bindings/generator/python/*.in transom/MPI/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/transom
     transom/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/transom/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
# For the tests and the benchmark, which must run the Python that the module is for.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/interpreter.txt "${Python3_EXECUTABLE}\n")

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python3_add_library(transom_python MODULE WITH_SOABI ${sources}
                    ${CMAKE_CURRENT_BINARY_DIR}/methods.cpp)
target_include_directories(transom_python PRIVATE native)
target_include_directories(transom_python SYSTEM PRIVATE ${PYBIND11_INCLUDE_DIR})
target_compile_definitions(transom_python PRIVATE NDEBUG PYBIND11_SIMPLE_GIL_MANAGEMENT)
target_link_libraries(transom_python PRIVATE transom_support ${CMAKE_DL_LIBS})
set_target_properties(
  transom_python
  PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/lib"
             CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON
             UNITY_BUILD_BATCH_SIZE 0)

# In a wheel the install prefix is the package's own folder.
if(SKBUILD)
  install(TARGETS transom_python LIBRARY DESTINATION .)
  install(FILES ${package}/_native.pyi DESTINATION .)
endif()
