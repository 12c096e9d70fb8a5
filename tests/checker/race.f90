! Two ranks put to one place. With an argument, rank 1 instead stores there, in an OpenMP loop.
program race
  use mpi_f08
  implicit none (type, external)
  integer, asynchronous :: cells(4), one
  integer :: rank, cell
  type(MPI_Win) :: win

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  one = 1
  call MPI_Win_create(cells, 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)
  call MPI_Win_fence(0, win)
  if (rank == 0) then
    call MPI_Put(one, 1, MPI_INTEGER, 1, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, win) ! first
  else if (command_argument_count() == 0) then
    call MPI_Put(one, 1, MPI_INTEGER, 1, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, win) ! second
  else
    !$omp parallel do num_threads(2)
    do cell = 1, 4
      cells(cell) = cell ! store
    end do
  end if
  call MPI_Win_fence(0, win)
  call MPI_Win_free(win)
  call MPI_Finalize()
end program race
