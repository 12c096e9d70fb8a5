!> Misuse gives the right class, changes nothing, and leaves the window usable.
module errors
  use windows
  implicit none (type, external)
  private
  public :: run_errors

  integer, parameter :: numbers(2) = [7, 8]
  type(MPI_Win) :: handled_win
  integer :: handled_calls, handled_class

contains

  subroutine run_errors()
    call run("epoch_errors", epoch_errors, every_flavor)
    call run("argument_errors", argument_errors, every_flavor)
    call run("range_errors", range_errors, fixed)
    call run("error_handler", error_handler, every_flavor)
  end subroutine run_errors

  subroutine open_returning_errors(w, length)
    type(window), intent(out) :: w
    integer, intent(in) :: length
    call open_window(w, length, 4)
    call MPI_Win_set_errhandler(w%win, MPI_ERRORS_RETURN)
  end subroutine open_returning_errors

  integer function put(w, length, element)
    type(window), intent(in) :: w
    integer, intent(in) :: length, element
    call MPI_Put(numbers, length, MPI_INTEGER, next, at(w, next, element), length, MPI_INTEGER, &
                 w%win, put)
  end function put

  subroutine check_untouched_and_close(w)
    type(window), intent(inout) :: w
    call MPI_Win_fence(0, w%win)
    call check(all(w%ints == 0), "nothing was written")
    call MPI_Win_fence(0, w%win)
    call check_error(put(w, 1, 0), MPI_SUCCESS)
    call MPI_Win_fence(0, w%win)
    call check(w%ints(0) == numbers(1), "the window still works")
    call close_window(w)
  end subroutine check_untouched_and_close

  subroutine epoch_errors()
    type(window) :: w
    integer :: codes(11), i
    call open_returning_errors(w, 1)
    codes(1) = put(w, 1, 0)
    call MPI_Win_unlock(next, w%win, codes(2))
    call MPI_Win_unlock_all(w%win, codes(3))
    call MPI_Win_flush(next, w%win, codes(4))
    call MPI_Win_complete(w%win, codes(5))
    call MPI_Win_wait(w%win, codes(6))

    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win)
    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win, codes(7))
    call MPI_Win_lock_all(0, w%win, codes(8))
    call MPI_Win_free(w%win, codes(9))
    call MPI_Win_unlock(next, w%win)

    call MPI_Win_start(MPI_GROUP_EMPTY, 0, w%win)
    call MPI_Win_start(MPI_GROUP_EMPTY, 0, w%win, codes(10))
    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win, codes(11))
    call check_error(put(w, 1, 0), MPI_ERR_RMA_SYNC)
    call MPI_Win_complete(w%win)
    do i = 1, size(codes)
      call check_error(codes(i), MPI_ERR_RMA_SYNC)
    end do
    call check_untouched_and_close(w)
  end subroutine epoch_errors

  subroutine argument_errors()
    type(window) :: w
    real(real64) :: reals(3)
    integer(aint) :: place
    integer :: code
    call open_returning_errors(w, 2)
    place = at(w, next, 0)
    reals = 1
    ! A bad rank is reported before the missing epoch.
    call MPI_Put(numbers, 1, MPI_INTEGER, ranks, place, 1, MPI_INTEGER, w%win, code)
    call check_error(code, MPI_ERR_RANK)
    call MPI_Win_lock(-77, next, 0, w%win, code)
    call check_error(code, MPI_ERR_LOCKTYPE)
    call MPI_Win_lock_all(0, w%win)
    call check_error(put(w, -1, 0), MPI_ERR_COUNT)
    call MPI_Put(numbers, 1, MPI_INTEGER, next, place, 1, MPI_DATATYPE_NULL, w%win, code)
    call check_error(code, MPI_ERR_TYPE)
    call MPI_Accumulate(numbers, 1, MPI_INTEGER, next, place, 1, MPI_INTEGER, MPI_OP_NULL, w%win, &
                        code)
    call check_error(code, MPI_ERR_OP)
    call MPI_Compare_and_swap(reals(1), reals(2), reals(3), MPI_REAL8, next, place, w%win, code)
    call check_error(code, MPI_ERR_TYPE)
    call MPI_Win_unlock_all(w%win)
    call check_untouched_and_close(w)
  end subroutine argument_errors

  !> The part of a transfer that would fit is not written either.
  subroutine range_errors()
    type(window) :: w
    integer, asynchronous :: fetched
    integer :: code
    call open_returning_errors(w, 256)
    fetched = -1
    call MPI_Win_lock_all(0, w%win)
    call check_error(put(w, 2, 255), MPI_ERR_RMA_RANGE, "bytes 1020..1028 of a 1024-byte window")
    call MPI_Get(fetched, 1, MPI_INTEGER, next, 256_aint, 1, MPI_INTEGER, w%win, code)
    call check_error(code, MPI_ERR_RMA_RANGE)
    call MPI_Fetch_and_op(numbers, fetched, MPI_INTEGER, next, 256_aint, MPI_SUM, w%win, code)
    call check_error(code, MPI_ERR_RMA_RANGE)
    call MPI_Win_unlock_all(w%win)
    call check(fetched == -1, "nothing was read")
    call check_untouched_and_close(w)
  end subroutine range_errors

  subroutine record_error(win, code)
    type(MPI_Win) :: win
    integer :: code
    handled_win = win
    handled_calls = handled_calls + 1
    call MPI_Error_class(code, handled_class)
  end subroutine record_error

  !> The handler outlives its handle.
  subroutine error_handler()
    type(window) :: w
    type(MPI_Errhandler) :: handler
    integer :: code
    call open_window(w, 1, 4)
    call MPI_Win_get_errhandler(w%win, handler)
    call check(handler == MPI_ERRORS_ARE_FATAL, "the default handler")
    call MPI_Win_create_errhandler(record_error, handler)
    call MPI_Win_set_errhandler(w%win, handler)
    call MPI_Errhandler_free(handler)
    handled_calls = 0
    call MPI_Put(numbers, 1, MPI_INTEGER, ranks, 0_aint, 1, MPI_INTEGER, w%win, code)
    call check_error(code, MPI_ERR_RANK)
    call check(handled_calls == 1 .and. handled_class == MPI_ERR_RANK, "the first error")
    call check(handled_win == w%win, "the handler's window")
    call MPI_Win_call_errhandler(w%win, MPI_ERR_OTHER)
    call check(handled_calls == 2 .and. handled_class == MPI_ERR_OTHER, "the second error")
    call check_untouched_and_close(w)
  end subroutine error_handler
end module errors
