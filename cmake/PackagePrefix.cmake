# Read by CPack for each generator. Other MPIs own /usr/bin/mpicc and /usr/bin/mpiexec.
if(CPACK_GENERATOR STREQUAL DEB)
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/transom)
endif()
