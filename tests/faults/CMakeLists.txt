add_executable(faults_victim victim.c)
target_link_libraries(faults_victim PRIVATE Transom::mpi)

add_pytest(faults)
