!> The timed loops of c/rma.h, through the interface that a macro picks.
#ifdef USE_F08
#define HANDLE(kind, value) kind(value)
#else
#define HANDLE(kind, value) value
#endif
module rma_loop
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_int, c_int8_t, c_int64_t, c_loc
#if defined(USE_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none (type)
  private
  public :: fortran_origin, fortran_target
#ifdef MPIF_H
  include "mpif.h"
#endif

  enum, bind(c)
    enumerator :: put, get, accumulate, get_accumulate, fetch_and_op, compare_and_swap
    enumerator :: rput, rget, raccumulate, rget_accumulate
  end enum
  enum, bind(c)
    enumerator :: flush, flush_local, flush_all, no_sync
    enumerator :: lock, shared_lock, lock_all, fence, post_start
  end enum
  integer, parameter :: peer = 1

  type, bind(c) :: row_type
    integer(c_int64_t) :: start, origin_step, target_step, iterations_so_far
    integer(c_int) :: call, sync, batch, count, target_count
    integer(c_int) :: type, target_type, op, win, other
  end type row_type

#ifdef USE_F08
  type(MPI_Win) :: win
  type(MPI_Datatype) :: type, target_type
  type(MPI_Op) :: op
  type(MPI_Group) :: other
  type(MPI_Request) :: request
#else
  integer :: win, type, target_type, op, other, request
#endif
  integer :: ierror

contains

  subroutine take_handles(row)
    type(row_type), intent(in) :: row
    win = HANDLE(MPI_Win, row%win)
    type = HANDLE(MPI_Datatype, row%type)
    target_type = HANDLE(MPI_Datatype, row%target_type)
    op = HANDLE(MPI_Op, row%op)
    other = HANDLE(MPI_Group, row%other)
  end subroutine take_handles

  subroutine issue(row, data, fetched, place, iteration)
    type(row_type), intent(in) :: row
    integer(c_int8_t), intent(inout), asynchronous, target :: data(row%origin_step), &
                                                              fetched(row%origin_step)
    integer(MPI_ADDRESS_KIND), intent(in) :: place
    integer(c_int64_t), intent(in) :: iteration
    integer(c_int64_t), pointer, contiguous, asynchronous :: operands(:)

    associate (count => row%count, target_count => row%target_count)
      select case (row%call)
      case (put)
        call MPI_Put(data, count, type, peer, place, target_count, target_type, win, ierror)
      case (get)
        call MPI_Get(fetched, count, type, peer, place, target_count, target_type, win, ierror)
      case (accumulate)
        call MPI_Accumulate(data, count, type, peer, place, target_count, target_type, op, win, &
                            ierror)
      case (get_accumulate)
        call MPI_Get_accumulate(data, count, type, fetched, count, type, peer, place, &
                                target_count, target_type, op, win, ierror)
      case (fetch_and_op)
        call MPI_Fetch_and_op(data, fetched, type, peer, place, op, win, ierror)
      case (compare_and_swap)
        call c_f_pointer(c_loc(data), operands, [2])
        operands = [iteration + 1, iteration]
        call MPI_Compare_and_swap(operands(1), operands(2), fetched, type, peer, place, win, ierror)
      case (rput)
        call MPI_Rput(data, count, type, peer, place, target_count, target_type, win, request, &
                      ierror)
      case (rget)
        call MPI_Rget(fetched, count, type, peer, place, target_count, target_type, win, &
                      request, ierror)
      case (raccumulate)
        call MPI_Raccumulate(data, count, type, peer, place, target_count, target_type, op, win, &
                             request, ierror)
      case (rget_accumulate)
        call MPI_Rget_accumulate(data, count, type, fetched, count, type, peer, place, &
                                 target_count, target_type, op, win, request, ierror)
      case default
        error stop "the row names no call"
      end select
    end associate
    if (row%call >= rput) call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  end subroutine issue

  subroutine begin_epoch(sync)
    integer, intent(in) :: sync
    if (sync == lock) call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win, ierror)
    if (sync == shared_lock) call MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, win, ierror)
    if (sync == lock_all) call MPI_Win_lock_all(0, win, ierror)
    if (sync == post_start) call MPI_Win_start(other, 0, win, ierror)
  end subroutine begin_epoch

  subroutine complete(sync)
    integer, intent(in) :: sync
    if (sync == flush) call MPI_Win_flush(peer, win, ierror)
    if (sync == flush_local) call MPI_Win_flush_local(peer, win, ierror)
    if (sync == flush_all) call MPI_Win_flush_all(win, ierror)
    if (sync == lock .or. sync == shared_lock) call MPI_Win_unlock(peer, win, ierror)
    if (sync == lock_all) call MPI_Win_unlock_all(win, ierror)
    if (sync == fence) call MPI_Win_fence(0, win, ierror)
    if (sync == post_start) call MPI_Win_complete(win, ierror)
  end subroutine complete

  subroutine fortran_origin(row, data, fetched, iterations) bind(c)
    type(row_type), intent(in) :: row
    integer(c_int8_t), intent(inout) :: data(row%origin_step, row%batch), &
                                        fetched(row%origin_step, row%batch)
    integer(c_int64_t), value :: iterations
    integer(c_int64_t) :: iteration
    integer :: slot

    call take_handles(row)
    do iteration = row%iterations_so_far, row%iterations_so_far + iterations - 1
      call begin_epoch(row%sync)
      do slot = 1, row%batch
        call issue(row, data(:, slot), fetched(:, slot), &
                   row%start + (slot - 1) * row%target_step, iteration)
      end do
      call complete(row%sync)
    end do
  end subroutine fortran_origin

  subroutine fortran_target(row, iterations) bind(c)
    type(row_type), intent(in) :: row
    integer(c_int64_t), value :: iterations
    integer(c_int64_t) :: iteration

    call take_handles(row)
    do iteration = 1, iterations
      if (row%sync == fence) then
        call MPI_Win_fence(0, win, ierror)
      else
        call MPI_Win_post(other, 0, win, ierror)
        call MPI_Win_wait(win, ierror)
      end if
    end do
  end subroutine fortran_target
end module rma_loop
