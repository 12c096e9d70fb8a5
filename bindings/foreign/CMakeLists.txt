set(generated ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB tables CONFIGURE_DEPENDS parameters.txt */facts.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
transom_generate(foreign ${generated})
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")

set(stubs ${PROJECT_SOURCE_DIR}/fortran/stubs)
add_library(
  foreign_common OBJECT bound_functions.cpp loading.cpp translations.cpp ../support/ranks.cpp
  ${stubs}/attribute_values.cpp ${stubs}/callbacks.cpp ${stubs}/errors.cpp ${stubs}/strings.cpp)
target_include_directories(foreign_common PUBLIC ${generated} ${PROJECT_SOURCE_DIR}/bindings
                           ${PROJECT_SOURCE_DIR}/fortran ${PROJECT_BINARY_DIR}/include)
target_compile_definitions(foreign_common PUBLIC TRANSOM_ABI_ONLY)
target_compile_options(foreign_common PUBLIC -include${generated}/standard.hpp -fvisibility=hidden
                                             -fvisibility-inlines-hidden)

# An empty library that has another MPI's name, and brings in the translating one. Once it is
# preloaded the loader looks for that name no more, while the functions still come after those of
# the program's own PMPI tools.
function(transom_add_stand_in target abi name folder rpath)
  add_library(${target} SHARED ${generated}/empty.c)
  target_link_libraries(${target} PRIVATE transom_${abi})
  target_link_options(${target} PRIVATE LINKER:--no-as-needed)
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME ${name} PREFIX "" SUFFIX "" LINKER_LANGUAGE C
                         LIBRARY_OUTPUT_DIRECTORY ${folder} INSTALL_RPATH "${rpath}")
endfunction()

add_custom_target(foreign_abis)
foreach(abi mpich openmpi)
  add_library(
    transom_${abi} SHARED ${generated}/c.cpp ${generated}/fortran.cpp ${generated}/${abi}/facts.cpp
                          ${abi}/symbols.cpp outside_the_standard.cpp replacements.cpp values.cpp)
  target_include_directories(transom_${abi} PRIVATE ${abi} ${generated}/${abi})
  target_link_libraries(transom_${abi} PRIVATE foreign_common ${CMAKE_DL_LIBS})
  target_link_options(transom_${abi} PRIVATE LINKER:-z,nodelete LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # With no search path of its own it takes the program's libstdc++, which may be the newer one.
  set_target_properties(transom_${abi} PROPERTIES INSTALL_RPATH "")
  add_dependencies(transom_${abi} mpi_abi)
  install(TARGETS transom_${abi} LIBRARY DESTINATION lib)

  file(STRINGS ${generated}/${abi}/libraries.txt names)
  set_property(GLOBAL PROPERTY TRANSOM_LIBRARIES_OF_${abi} ${names})
  foreach(name IN LISTS names)
    # mpiexec preloads the second file, whose name no RPATH of the program can lead elsewhere.
    foreach(file ${name} transom-${name})
      transom_add_stand_in(stand_in_${file} ${abi} ${file} ${PROJECT_BINARY_DIR}/lib/transom/${abi}
                           "$ORIGIN/../..")
      set_target_properties(stand_in_${file} PROPERTIES NO_SONAME ON)
      target_link_options(stand_in_${file} PRIVATE LINKER:-soname,${name})
      add_dependencies(foreign_abis stand_in_${file})
      install(TARGETS stand_in_${file} LIBRARY DESTINATION lib/transom/${abi})
    endforeach()
  endforeach()
endforeach()

# Open MPI lacks the large-count and MPI_Abi functions, and mpi4py would expect more if it found them.
target_sources(transom_mpich PRIVATE ${generated}/recent.cpp)

# mpi4py's wheel looks for an MPI in the lib folder of its environment.
if(SKBUILD)
  set(python python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR})
  set(places ${python}/site-packages ${python}/dist-packages ../lib64/${python}/site-packages)
  list(TRANSFORM places REPLACE ".+" "$ORIGIN/\\0/transom/lib")
  transom_add_stand_in(stand_in_for_mpi4py mpich libmpi.so.12 ${generated}/wheel "${places}")
  install(TARGETS stand_in_for_mpi4py LIBRARY DESTINATION ${SKBUILD_DATA_DIR}/lib)
endif()
