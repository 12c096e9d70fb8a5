!> A put from an array section. With FROM_C, C makes the same put with a committed datatype.
!> A row's word is "ROWS,STEP,COLUMNS": every STEP-th row, ROWS of them, of an array's columns.
module section_puts
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  use mpi_f08
  implicit none (type, external)
  public

  integer(MPI_ADDRESS_KIND), parameter :: place = 0
  real(c_double), allocatable, asynchronous :: a(:, :)
  integer :: rows, step, columns
  type(MPI_Win) :: win

  interface
    subroutine put_from_c(times, a, leading, rows, step, columns, win) bind(c)
      import :: c_double, c_int
      implicit none (type, external)
      integer(c_int), value :: times, leading, rows, step, columns, win
      real(c_double), intent(in) :: a(leading, columns)
    end subroutine put_from_c
  end interface

contains

  subroutine put(times)
    integer, intent(in) :: times
#ifdef FROM_C
    call put_from_c(times, a, size(a, 1), rows, step, columns, win%MPI_VAL)
#else
    integer :: i, n
    n = rows * columns
    do i = 1, times
      call MPI_Put(a(1:rows * step:step, :), n, MPI_REAL8, 1, place, n, MPI_REAL8, win)
      call MPI_Win_flush(1, win)
    end do
#endif
  end subroutine put
end module section_puts

program sections
  use, intrinsic :: iso_c_binding, only: c_ptr
  use section_puts
  use timing, only: measure, report
  implicit none (type, external)
  real(c_double), allocatable, asynchronous :: arrived(:, :)
  real(c_double) :: nanoseconds
  character(len=64) :: word
  type(c_ptr) :: base
  integer :: rank, row, n

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  do row = 1, command_argument_count()
    call get_command_argument(row, word)
    read (word, *) rows, step, columns
    n = rows * columns
    call MPI_Win_allocate(8_MPI_ADDRESS_KIND * n, 8, MPI_INFO_NULL, MPI_COMM_WORLD, base, win)
    if (rank == 0) then
      allocate (a(rows * step + 8, columns), arrived(rows, columns))
      call random_number(a)
      call MPI_Win_lock_all(0, win)
      nanoseconds = measure(put)
      call MPI_Get(arrived, n, MPI_REAL8, 1, place, n, MPI_REAL8, win)
      call MPI_Win_unlock_all(win)
      if (any(abs(arrived - a(1:rows * step:step, :)) > 0)) error stop "the data are wrong"
      call report(word, nanoseconds)
      deallocate (a, arrived)
    end if
    call MPI_Win_free(win)
  end do
  call MPI_Finalize()
end program sections
