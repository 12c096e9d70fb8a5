# Gives a program in bin/ a second name, in the build tree and in an install.
function(transom_add_alias alias program)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  file(CREATE_LINK ${program} ${PROJECT_BINARY_DIR}/bin/${alias} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/bin/${alias} DESTINATION bin)
endfunction()

# Writes and installs a compiler wrapper, and a pkg-config file with the same flags. Both find
# include/ and lib/ from their own place.
#   COMPILER    the default compiler
#   VARIABLE    CC, CXX or FC: TRANSOM_<VARIABLE> overrides the compiler
#   OPTION      one that every compilation needs
#   LIBRARIES   names for -l, in order
#   PKG_CONFIG  the names of the pkg-config files
#   ALIASES     other names of the wrapper
function(transom_add_wrapper name)
  cmake_parse_arguments(PARSE_ARGV 1 wrapper "" "COMPILER;VARIABLE;OPTION"
                        "LIBRARIES;PKG_CONFIG;ALIASES")
  list(JOIN wrapper_LIBRARIES " " wrapper_LIBRARIES)
  string(REPLACE " " " -l" wrapper_LINK_FLAGS "-l${wrapper_LIBRARIES}")
  configure_file(${PROJECT_SOURCE_DIR}/cmake/compiler_wrapper.sh.in ${PROJECT_BINARY_DIR}/bin/${name}
                 @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin)
  foreach(alias IN LISTS wrapper_ALIASES)
    transom_add_alias(${alias} ${name})
  endforeach()
  foreach(module IN LISTS wrapper_PKG_CONFIG)
    set(file ${PROJECT_BINARY_DIR}/lib/pkgconfig/${module}.pc)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/transom.pc.in ${file} @ONLY)
    install(FILES ${file} DESTINATION lib/pkgconfig)
  endforeach()
endfunction()
