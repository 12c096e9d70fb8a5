program caller
  use, intrinsic :: iso_fortran_env, only: int16
  use mpi_f08
  implicit none (type, external)
  character(len=MPI_MAX_ERROR_STRING) :: message
  integer(int16) :: items(3)
  integer :: code, length
  items = 0
  call MPI_Init()
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
  call MPIX_Comm_fill(MPI_COMM_WORLD, items, 2, MPI_INTEGER2, 1)
  call MPIX_Comm_fill(MPI_COMM_WORLD, items, 4, MPI_INTEGER2, 7, code)
  call MPI_Error_string(code, message, length)
  print "(2(i0, 1x), i0, /, a)", items, message(:length)
  call MPI_Finalize()
end program caller
