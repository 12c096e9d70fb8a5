! The same line as ring.c prints, from a reduction.
program ring
  use mpi_f08
  implicit none (type, external)
  integer :: rank, last, length
  character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: version
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Allreduce(rank, last, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD)
  call MPI_Get_library_version(version, length)
  if (rank == 0) print '(a, ": rank 0 got ", i0)', version(1:7), last
  call MPI_Finalize()
end program ring
