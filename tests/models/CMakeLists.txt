find_program(SPIN spin)
if(NOT SPIN)
  message(STATUS "Skipping the protocol models: they need spin")
  return()
endif()

file(GLOB models CONFIGURE_DEPENDS *.pml)
foreach(model IN LISTS models)
  cmake_path(GET model STEM name)
  add_test(NAME models.${name} COMMAND ${Python3_EXECUTABLE} -B
                                       ${CMAKE_CURRENT_SOURCE_DIR}/verify.py ${model})
  set_tests_properties(models.${name} PROPERTIES TIMEOUT 120)
endforeach()
