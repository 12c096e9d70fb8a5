!> An 8-byte put or fetch-and-op, and its flush, through the interface that a macro picks.
module small_operations
  use, intrinsic :: iso_fortran_env, only: int64
#if defined(USE_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none (type)
  public
#ifdef MPIF_H
  include "mpif.h"
#endif
#ifdef USE_F08
  type(MPI_Win) :: win
#else
  integer :: win
#endif

  integer(MPI_ADDRESS_KIND), parameter :: place = 0
  integer(int64), volatile :: sent(1), fetched(1)
  integer(int64) :: expected
  integer :: ierror

contains

  subroutine put(times)
    integer, intent(in) :: times
    integer :: i
    sent = expected + times
    do i = 1, times
      call MPI_Put(sent, 1, MPI_INTEGER8, 1, place, 1, MPI_INTEGER8, win, ierror)
      call MPI_Win_flush(1, win, ierror)
    end do
    expected = sent(1)
  end subroutine put

  subroutine fetch_and_op(times)
    integer, intent(in) :: times
    integer :: i
    sent = 1
    do i = 1, times
      call MPI_Fetch_and_op(sent, fetched, MPI_INTEGER8, 1, place, MPI_SUM, win, ierror)
      call MPI_Win_flush(1, win, ierror)
    end do
    expected = expected + times
    if (fetched(1) /= expected - 1) error stop "the last fetch is wrong"
  end subroutine fetch_and_op
end module small_operations

program small
  use, intrinsic :: iso_c_binding, only: c_ptr
  use, intrinsic :: iso_fortran_env, only: real64
  use small_operations
  use timing, only: measure, report
  implicit none (type)
  integer(MPI_ADDRESS_KIND), parameter :: bytes = 4096
  character(len=64) :: word
  real(real64) :: nanoseconds
  type(c_ptr) :: base
  integer :: rank, row

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Win_allocate(bytes, 8, MPI_INFO_NULL, MPI_COMM_WORLD, base, win, ierror)
  call MPI_Win_lock_all(0, win, ierror)
  do row = 1, command_argument_count()
    call get_command_argument(row, word)
    if (rank == 0) then
      expected = 0
      call put(1)
      if (index(word, "fetch_and_op") > 0) then
        nanoseconds = measure(fetch_and_op)
      else
        nanoseconds = measure(put)
      end if
      call MPI_Get(fetched, 1, MPI_INTEGER8, 1, place, 1, MPI_INTEGER8, win, ierror)
      call MPI_Win_flush(1, win, ierror)
      if (fetched(1) /= expected) error stop "the target's value is wrong"
      call report(word, nanoseconds)
    end if
    call MPI_Barrier(MPI_COMM_WORLD, ierror)
  end do
  call MPI_Win_unlock_all(win, ierror)
  call MPI_Win_free(win, ierror)
  call MPI_Finalize(ierror)
end program small
