find_package(PkgConfig QUIET)

# Looks for a library that Transom can do without, unless -DTRANSOM_<name>=OFF. Sets <name>_FOUND
# and the other variables of pkg_check_modules, and defines the target PkgConfig::<name>.
macro(transom_find_optional name module purpose)
  option(TRANSOM_${name} "Support ${purpose}, if ${module} is installed" ON)
  set(${name}_FOUND FALSE)
  if(TRANSOM_${name} AND PKG_CONFIG_FOUND)
    unset(${name}_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  endif()
  if(${name}_FOUND)
    string(REGEX REPLACE "[<>=].*" "" module_name "${module}")
    set_property(GLOBAL APPEND PROPERTY TRANSOM_OPTIONAL_LIBRARIES "${module_name} ${${name}_VERSION}")
  elseif(TRANSOM_${name})
    message(STATUS "Skipping ${purpose}: it needs pkg-config and ${module}")
  endif()
endmacro()
