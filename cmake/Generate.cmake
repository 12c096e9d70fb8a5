find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# Runs one emitter of the generator now, and again whenever it or the description changes.
function(transom_generate emitter directory)
  set(bindings ${PROJECT_SOURCE_DIR}/bindings)
  file(GLOB inputs CONFIGURE_DEPENDS ${bindings}/api/* ${bindings}/c/*.in
       ${bindings}/generator/*.py ${bindings}/generator/${emitter}/*.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  execute_process(COMMAND ${Python3_EXECUTABLE} -B -m generator ${emitter} ${directory}
                  WORKING_DIRECTORY ${bindings} COMMAND_ERROR_IS_FATAL ANY)
endfunction()
