include(CMakePackageConfigHelpers)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/TransomConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(EXPORT Transom NAMESPACE Transom:: FILE TransomTargets.cmake DESTINATION lib/cmake/Transom)
install(FILES cmake/TransomConfig.cmake ${PROJECT_BINARY_DIR}/TransomConfigVersion.cmake
        DESTINATION lib/cmake/Transom)

foreach(abi IN ITEMS "" mpich openmpi)
  string(JOIN - module transom ${abi})
  set(modulefile share/modulefiles/${module}/${PROJECT_VERSION})
  configure_file(packaging/modulefile.in ${modulefile} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${modulefile} DESTINATION share/modulefiles/${module})
endforeach()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME transom)
set(CPACK_PACKAGE_VENDOR "The Transom project")
set(CPACK_PACKAGE_CONTACT "The Transom project")
set(CPACK_PACKAGE_DESCRIPTION
    "An MPI library with the MPI 5.0 standard ABI, its launcher and its compiler wrappers.")
set(CPACK_PACKAGE_FILE_NAME transom-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackagePrefix.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libhwloc15")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, gfortran, default-jdk-headless, libpmix2, libucx0")
include(CPack)
