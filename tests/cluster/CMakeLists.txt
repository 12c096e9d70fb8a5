add_executable(cluster_job job.c)
target_link_libraries(cluster_job PRIVATE Transom::mpi)
add_executable(cluster_packets verbs/packets.c)
target_link_libraries(cluster_packets PRIVATE Transom::mpi)

add_pytest(cluster)
