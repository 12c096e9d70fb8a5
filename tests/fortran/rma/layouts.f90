!> Operations through derived datatypes.
module layouts
  use windows
  implicit none (type, external)
  private
  public :: run_layouts

  integer, parameter :: side = 40

contains

  subroutine run_layouts()
    call run("strided_transfers", strided_transfers, every_flavor)
    call run("subarray_patch", subarray_patch, every_flavor)
    call run("request_put_with_gap", request_put_with_gap, every_flavor)
    call run("strided_accumulate", strided_accumulate, every_flavor)
  end subroutine run_layouts

  type(MPI_Datatype) function row_type()
    call MPI_Type_vector(side, 1, side, MPI_REAL8, row_type)
    call MPI_Type_commit(row_type)
  end function row_type

  !> A column goes into a row, and comes back into another row.
  subroutine strided_transfers()
    type(window) :: w
    type(MPI_Datatype) :: row
    real(real64), asynchronous :: column(side), copy(side, side)
    call open_window(w, side**2, 8)
    row = row_type()
    column = from(100 * rank + 1, side)
    copy = 0
    call MPI_Win_fence(0, w%win)
    call MPI_Put(column, side, MPI_REAL8, next, at(w, next, side - 1), 1, row, w%win)
    call MPI_Win_fence(0, w%win)
    call MPI_Get(copy(3, 1), 1, row, next, at(w, next, side - 1), 1, row, w%win)
    call MPI_Type_free(row)
    call MPI_Win_fence(0, w%win)
    call check(all(w%reals(side - 1::side) == from(100 * previous + 1, side)), "the last row")
    call check(all(copy(3, :) == column), "the third row")
    call check(count(w%reals /= 0) == side .and. count(copy /= 0) == side, "the other rows")
    call close_window(w)
  end subroutine strided_transfers

  subroutine subarray_patch()
    type(window) :: w
    type(MPI_Datatype) :: inside
    integer, asynchronous :: patch(35)
    integer :: expected(side, side)
    call open_window(w, side**2, 4)
    call MPI_Type_create_subarray(2, [side, side], [5, 7], [3, 11], MPI_ORDER_FORTRAN, &
                                  MPI_INTEGER, inside)
    call MPI_Type_commit(inside)
    patch = from(100 * rank + 1, 35)
    call MPI_Win_fence(0, w%win)
    call MPI_Put(patch, 35, MPI_INTEGER, next, at(w, next, 0), 1, inside, w%win)
    call MPI_Win_fence(0, w%win)
    expected = 0
    expected(4:8, 12:18) = reshape(from(100 * previous + 1, 35), [5, 7])
    call check(all(w%ints == pack(expected, .true.)), "the patch")
    call MPI_Type_free(inside)
    call close_window(w)
  end subroutine subarray_patch

  !> Two blocks with a gap between them, on both sides.
  subroutine request_put_with_gap()
    type(window) :: w
    type(MPI_Datatype) :: blocks
    type(MPI_Request) :: request
    integer, asynchronous :: sent(8)
    call open_window(w, 8, 4)
    sent = from(1, 8)
    call MPI_Type_indexed(2, [2, 3], [0, 5], MPI_INTEGER, blocks)
    call MPI_Type_commit(blocks)
    call MPI_Win_lock_all(0, w%win)
    call MPI_Rput(sent, 1, blocks, next, at(w, next, 0), 1, blocks, w%win, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call settle(w)
    call check(all(w%ints == [1, 2, 0, 0, 0, 6, 7, 8]), "two blocks")
    call MPI_Win_unlock_all(w%win)
    call MPI_Type_free(blocks)
    call close_window(w)
  end subroutine request_put_with_gap

  !> Every rank adds to the same row of rank 0, and then reads it atomically.
  subroutine strided_accumulate()
    type(window) :: w
    type(MPI_Datatype) :: row
    real(real64), asynchronous :: column(side), sums(side)
    integer :: round
    call open_window(w, side**2, 8)
    row = row_type()
    column = from(0, side) + 0.5_real64
    call MPI_Win_lock_all(0, w%win)
    do round = 1, 10
      call MPI_Accumulate(column, side, MPI_REAL8, 0, at(w, 0, 4), 1, row, MPI_SUM, w%win)
    end do
    call settle(w)
    call MPI_Get_accumulate(column, side, MPI_REAL8, sums, side, MPI_REAL8, 0, at(w, 0, 4), 1, &
                            row, MPI_NO_OP, w%win)
    call MPI_Win_unlock_all(w%win)
    call check(all(sums == 10 * ranks * column), "the sums")
    if (rank == 0) call check(all(w%reals(4::side) == sums), "the row")
    call check(count(w%reals /= 0) == merge(side, 0, rank == 0), "the other rows")
    call MPI_Type_free(row)
    call close_window(w)
  end subroutine strided_accumulate
end module layouts
