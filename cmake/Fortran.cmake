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
  # The stubs follow these compilers' calling convention. Older versions pass wrong C descriptors.
  set(oldest_GNU 12)
  set(oldest_LLVMFlang 22)
  if(NOT oldest_${CMAKE_Fortran_COMPILER_ID} OR CMAKE_Fortran_COMPILER_VERSION VERSION_LESS
                                                oldest_${CMAKE_Fortran_COMPILER_ID})
    message(STATUS "Skipping the Fortran interfaces, which need gfortran 12 or flang 22, or later")
    set(TRANSOM_FORTRAN OFF)
  endif()
endif()

if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  set(TRANSOM_FORTRAN_WARNINGS -Wall -Wextra $<$<BOOL:${TRANSOM_WERROR}>:-Werror>)
endif()
