# Enables Fortran, or turns TRANSOM_FORTRAN off and says why.
option(TRANSOM_FORTRAN "Build the Fortran interfaces" ON)

if(TRANSOM_FORTRAN)
  # CMake remembers that there was none, and would not look again.
  if(NOT CMAKE_Fortran_COMPILER)
    unset(CMAKE_Fortran_COMPILER CACHE)
  endif()
  # CMake would prefer the name f95, by which build systems do not recognise the compiler.
  if(NOT DEFINED CMAKE_Fortran_COMPILER AND NOT DEFINED ENV{FC})
    find_program(CMAKE_Fortran_COMPILER gfortran)
  endif()
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
  # The stubs follow gfortran's calling convention, and older versions pass wrong C descriptors.
  if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" OR CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 12)
    message(STATUS "Skipping the Fortran interfaces, which need gfortran 12 or later")
    set(TRANSOM_FORTRAN OFF)
  endif()
endif()

set(TRANSOM_FORTRAN_WARNINGS -Wall -Wextra $<$<BOOL:${TRANSOM_WERROR}>:-Werror>)
