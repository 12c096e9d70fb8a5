!> Each misuse of a window names its cause, and changes nothing.
module misuse
  use windows
  implicit none (type, external)
  private
  public :: run_misuse

  integer, parameter :: length = 256, ones(4) = 1
  type(MPI_Datatype), parameter :: int4 = MPI_INTEGER

contains

  subroutine run_misuse()
    call run("bounds_cover_types_and_overflow", bounds_cover_types_and_overflow, fixed)
    call run("bad_types_and_operations", bad_types_and_operations, every_flavor)
    call run("epochs_do_not_nest", epochs_do_not_nest, [on_allocate, on_heap, on_dynamic])
    call run("null_and_freed_windows", null_and_freed_windows, [on_allocate])
  end subroutine run_misuse

  subroutine open_locked(w)
    type(window), intent(out) :: w
    call open_window(w, length, 4)
    call MPI_Win_lock_all(0, w%win)
    call MPI_Win_set_errhandler(w%win, MPI_ERRORS_RETURN)
  end subroutine open_locked

  subroutine check_untouched_and_close(w)
    type(window), intent(inout) :: w
    call MPI_Win_set_errhandler(w%win, MPI_ERRORS_ARE_FATAL)
    call settle(w)
    call check(all(w%ints == 0), "nothing was written")
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine check_untouched_and_close

  type(MPI_Datatype) function two_integers(stride)
    integer, intent(in) :: stride
    call MPI_Type_vector(2, 1, stride, int4, two_integers)
    call MPI_Type_commit(two_integers)
  end function two_integers

  subroutine bounds_cover_types_and_overflow()
    integer(aint), parameter :: wraps = 2_aint**62
    type(window) :: w
    type(MPI_Datatype) :: forwards, backwards
    integer :: code
    call open_locked(w)
    forwards = two_integers(length)
    backwards = two_integers(-1)
    call MPI_Put(ones, 2, int4, next, 0_aint, 1, forwards, w%win, code)
    call check_error(code, MPI_ERR_RMA_RANGE, "bytes 0..1028 of a 1024-byte window")
    call MPI_Put(ones, 2, int4, next, 0_aint, 1, backwards, w%win, code)
    call check_error(code, MPI_ERR_RMA_RANGE)
    call MPI_Accumulate(ones, 4, int4, next, length - 3_aint, 4, int4, MPI_SUM, w%win, code)
    call check_error(code, MPI_ERR_RMA_RANGE)
    call MPI_Put(ones, 1, int4, next, -1_aint, 1, int4, w%win, code)
    call check_error(code, MPI_ERR_RMA_RANGE)
    call MPI_Put(ones, 1, int4, next, wraps, 1, int4, w%win, code)
    call check_error(code, MPI_ERR_RMA_RANGE)
    call MPI_Put(ones, wraps + 1, int4, next, 0_aint, wraps + 1, int4, w%win, code)
    call check_error(code, MPI_ERR_COUNT, "origin_addr holds 16 bytes")
    call MPI_Type_free(forwards)
    call MPI_Type_free(backwards)
    call check_untouched_and_close(w)
  end subroutine bounds_cover_types_and_overflow

  subroutine never_called(invec, inoutvec, items, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: items
    type(MPI_Datatype) :: datatype
    call check(c_associated(invec, inoutvec) .and. items < 0 .and. datatype == int4, "it ran")
  end subroutine never_called

  subroutine bad_types_and_operations()
    type(window) :: w
    type(MPI_Datatype) :: derived, uncommitted, mixed
    type(MPI_Op) :: own
    integer(aint) :: place
    integer, asynchronous :: fetched(4)
    integer :: types(5), operations(3), sizes(3), code, i
    call open_locked(w)
    place = at(w, next, 0)
    fetched = -1
    derived = two_integers(2)
    call MPI_Type_contiguous(2, int4, uncommitted)
    call MPI_Type_create_struct(2, [1, 1], [0_aint, 4_aint], [int4, MPI_REAL], mixed)
    call MPI_Type_commit(mixed)
    call MPI_Op_create(never_called, .true., own)
    call MPI_Put(ones, 2, int4, next, place, 1, uncommitted, w%win, types(1))
    call MPI_Accumulate(ones, 1, int4, next, place, 1, MPI_REAL, MPI_SUM, w%win, types(2))
    call MPI_Accumulate(ones, 1, mixed, next, place, 1, mixed, MPI_SUM, w%win, types(3))
    call MPI_Fetch_and_op(ones, fetched, derived, next, place, MPI_SUM, w%win, types(4))
    call MPI_Compare_and_swap(ones, ones, fetched, derived, next, place, w%win, types(5))
    call MPI_Accumulate(ones, 1, int4, next, place, 1, int4, own, w%win, operations(1))
    call MPI_Accumulate(ones, 1, int4, next, place, 1, int4, MPI_NO_OP, w%win, operations(2))
    call MPI_Accumulate(ones, 1, MPI_REAL, next, place, 1, MPI_REAL, MPI_BOR, w%win, operations(3))
    call MPI_Put(ones, 4, int4, next, place, 2, int4, w%win, sizes(1))
    call MPI_Get(fetched, 1, int4, next, place, 2, int4, w%win, sizes(2))
    call MPI_Get_accumulate(ones, 2, int4, fetched, 1, int4, next, place, 2, int4, MPI_SUM, w%win, &
                            sizes(3))
    do i = 1, size(types)
      call check_error(types(i), MPI_ERR_TYPE)
    end do
    do i = 1, size(operations)
      call check_error(operations(i), MPI_ERR_OP)
    end do
    call check(all(sizes /= MPI_SUCCESS), "the two sides differ in size")
    call MPI_Put(MPI_BOTTOM, 1, int4, next, place, 1, int4, w%win, code)
    call check_error(code, MPI_ERR_BUFFER)
    call MPI_Put(ones, 1, int4, 123456, place, 1, int4, w%win, code)
    call check_error(code, MPI_ERR_RANK, "123456")
    call MPI_Put(ones, -789, int4, next, place, 1, int4, w%win, code)
    call check_error(code, MPI_ERR_COUNT, "-789")
    call MPI_Put(ones, 1, MPI_Datatype(987654), next, place, 1, int4, w%win, code)
    call check_error(code, MPI_ERR_TYPE, "MPI_Put")
    call MPI_Op_free(own)
    call MPI_Type_free(mixed)
    call MPI_Type_free(derived)
    call MPI_Type_free(uncommitted)
    call check_untouched_and_close(w)
    call check(all(fetched == -1), "nothing was fetched")
  end subroutine bad_types_and_operations

  subroutine epochs_do_not_nest()
    type(window) :: w
    integer, asynchronous :: fetched
    integer :: refused(11), accepted(4), code, i
    call open_locked(w)
    call MPI_Win_lock_all(0, w%win, refused(1))
    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win, refused(2))
    call MPI_Win_unlock(next, w%win, refused(3))
    call MPI_Win_start(MPI_GROUP_EMPTY, 0, w%win, refused(4))
    call MPI_Win_fence(0, w%win, refused(5))
    call MPI_Win_unlock_all(w%win, accepted(1))

    call MPI_Win_post(MPI_GROUP_EMPTY, 0, w%win)
    call MPI_Win_post(MPI_GROUP_EMPTY, 0, w%win, refused(6))
    call MPI_Win_free(w%win, refused(7))
    call MPI_Win_wait(w%win, accepted(2))

    call MPI_Win_fence(0, w%win)
    call MPI_Get(fetched, 1, int4, next, at(w, next, 0), 1, int4, w%win)
    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win, refused(8))
    call MPI_Win_free(w%win, refused(9))
    call MPI_Win_fence(2**20, w%win, code)
    call check_error(code, MPI_ERR_ASSERT)
    call MPI_Win_fence(MPI_MODE_NOSUCCEED, w%win, accepted(3))
    call MPI_Put(ones, 1, int4, next, at(w, next, 0), 1, int4, w%win, refused(10))

    call MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, w%win)
    if (ranks > 1) call MPI_Put(ones, 1, int4, next, at(w, next, 0), 1, int4, w%win, refused(11))
    call MPI_Win_unlock(rank, w%win, accepted(4))
    do i = 1, merge(11, 10, ranks > 1)
      call check_error(refused(i), MPI_ERR_RMA_SYNC)
    end do
    call check(all(accepted == MPI_SUCCESS), "each epoch ends")
    call MPI_Win_lock_all(0, w%win)
    call check_untouched_and_close(w)
  end subroutine epochs_do_not_nest

  subroutine null_and_freed_windows()
    type(window) :: w
    type(MPI_Win) :: freed
    character(len=MPI_MAX_OBJECT_NAME) :: name
    integer :: code, name_length
    call open_window(w, 1, 4)
    freed = w%win
    call close_window(w)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
    call MPI_Win_fence(0, MPI_WIN_NULL, code)
    call check_error(code, MPI_ERR_WIN)
    call MPI_Put(ones, 1, int4, next, 0_aint, 1, int4, freed, code)
    call check_error(code, MPI_ERR_WIN)
    call MPI_Win_free(freed, code)
    call check_error(code, MPI_ERR_WIN)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL)
    call MPI_Win_get_name(MPI_WIN_NULL, name, name_length)
    call check(name == "MPI_WIN_NULL", "the null window's name")
  end subroutine null_and_freed_windows
end module misuse
