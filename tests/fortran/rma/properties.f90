!> What a window tells about itself, and the memory of shared and dynamic windows.
module properties
  use windows
  implicit none (type, external)
  private
  public :: run_properties

  integer(aint) :: deleted

contains

  subroutine run_properties()
    call run("window_attributes", window_attributes, every_flavor)
    call run("window_name_and_group", window_name_and_group, every_flavor)
    call run("user_attributes", user_attributes, every_flavor)
    call run("window_info", window_info, every_flavor)
    call run("shared_query", shared_query, [on_shared])
    call run("dynamic_regions", dynamic_regions, [on_dynamic])
  end subroutine run_properties

  integer(aint) function attribute(win, keyval)
    type(MPI_Win), intent(in) :: win
    integer, intent(in) :: keyval
    logical :: found
    call MPI_Win_get_attr(win, keyval, attribute, found)
    call check(found, "the attribute is set")
  end function attribute

  subroutine window_attributes()
    integer, parameter :: created = MPI_WIN_FLAVOR_CREATE
    integer, parameter :: flavors(*) = [MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_SHARED, created, &
                                        created, created, MPI_WIN_FLAVOR_DYNAMIC]
    type(window) :: w
    integer(aint) :: base
    logical :: dynamic
    call open_window(w, rank + 3, 8)
    dynamic = flavor == on_dynamic
    call MPI_Get_address(w%bytes, base)
    call check(attribute(w%win, MPI_WIN_BASE) == merge(0_aint, base, dynamic), "base")
    call check(attribute(w%win, MPI_WIN_SIZE) == merge(0, size(w%bytes), dynamic), "size")
    call check(attribute(w%win, MPI_WIN_DISP_UNIT) == merge(1, 8, dynamic), "unit")
    call check(attribute(w%win, MPI_WIN_CREATE_FLAVOR) == flavors(flavor), "flavour")
    call check(attribute(w%win, MPI_WIN_MODEL) == MPI_WIN_UNIFIED, "model")
    call close_window(w)
  end subroutine window_attributes

  subroutine window_name_and_group()
    type(window) :: w
    type(MPI_Group) :: of_window, of_comm
    character(len=MPI_MAX_OBJECT_NAME) :: name
    integer :: length, comparison
    call open_window(w, 1, 1)
    call MPI_Win_get_name(w%win, name, length)
    call check(length == 0 .and. name == "", "no name at first")
    call MPI_Win_set_name(w%win, "halo cells   ")
    call MPI_Win_get_name(w%win, name, length)
    call check(length == 10 .and. name == "halo cells", "the name")
    call MPI_Win_get_group(w%win, of_window)
    call MPI_Comm_group(comm, of_comm)
    call MPI_Group_compare(of_window, of_comm, comparison)
    call check(comparison == MPI_IDENT, "the group")
    call MPI_Group_free(of_window)
    call MPI_Group_free(of_comm)
    call close_window(w)
  end subroutine window_name_and_group

  subroutine add_deleted_value(win, keyval, attribute_val, factor, ierror)
    type(MPI_Win) :: win
    integer :: keyval, ierror
    integer(aint) :: attribute_val, factor
    call check(win /= MPI_WIN_NULL .and. keyval /= MPI_KEYVAL_INVALID, "the callback's handles")
    deleted = deleted + factor * attribute_val
    ierror = MPI_SUCCESS
  end subroutine add_deleted_value

  !> The callback runs when a value is replaced or deleted, and when the window is freed.
  subroutine user_attributes()
    type(window) :: w
    integer(aint) :: number
    integer :: keyval
    logical :: found
    call open_window(w, 1, 1)
    deleted = 0
    call MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, add_deleted_value, keyval, 2_aint)
    call MPI_Win_set_attr(w%win, keyval, 1_aint)
    call MPI_Win_set_attr(w%win, keyval, 10_aint)
    call check(attribute(w%win, keyval) == 10, "the second value")
    call check(deleted == 2, "after replacing")
    call MPI_Win_delete_attr(w%win, keyval)
    call MPI_Win_get_attr(w%win, keyval, number, found)
    call check(.not. found .and. deleted == 22, "after deleting")
    call MPI_Win_set_attr(w%win, keyval, 100_aint)
    call MPI_Win_free_keyval(keyval)
    call close_window(w)
    call check(deleted == 222, "after freeing")
  end subroutine user_attributes

  !> Blank if the window has no such hint.
  function hint(win, key) result(text)
    type(MPI_Win), intent(in) :: win
    character(len=*), intent(in) :: key
    character(len=40) :: text
    type(MPI_Info) :: info
    integer :: length
    logical :: found
    length = len(text)
    call MPI_Win_get_info(win, info)
    call MPI_Info_get_string(info, key, length, text, found)
    call MPI_Info_free(info)
    if (.not. found) text = ""
  end function hint

  subroutine window_info()
    type(window) :: w
    type(MPI_Info) :: info
    call MPI_Info_create(info)
    call MPI_Info_set(info, "accumulate_ops", "same_op")
    call MPI_Info_set(info, "unknown_key", "ignored")
    call open_window(w, 1, 1, info)
    call check(hint(w%win, "accumulate_ops") == "same_op", "a hint that was given")
    call check(hint(w%win, "no_locks") == "false", "a default")
    call check(hint(w%win, "unknown_key") == "", "an unknown key")
    call MPI_Info_set(info, "accumulate_ordering", "none")
    call MPI_Win_set_info(w%win, info)
    call check(hint(w%win, "accumulate_ordering") == "none", "a changed hint")
    call MPI_Info_free(info)
    call close_window(w)
  end subroutine window_info

  !> The ranks' parts are contiguous, and plain loads and stores reach them.
  subroutine shared_query()
    type(window) :: w
    type(c_ptr) :: first, base
    integer, pointer, asynchronous :: theirs(:)
    integer(aint) :: bytes
    integer :: unit
    call open_window(w, rank + 1, 4)
    call MPI_Win_shared_query(w%win, MPI_PROC_NULL, bytes, unit, first)
    call MPI_Win_shared_query(w%win, next, bytes, unit, base)
    call check(bytes == (next + 1) * 4 .and. unit == 4, "the size and unit")
    call check(transfer(base, bytes) - transfer(first, bytes) == 2 * next * (next + 1), "the base")
    call c_f_pointer(base, theirs, [next + 1])
    call MPI_Win_lock_all(MPI_MODE_NOCHECK, w%win)
    theirs(next + 1) = 50 + rank
    call settle(w)
    call check(w%ints(rank) == 50 + previous, "the neighbour's store")
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine shared_query

  !> 100 regions that share pages. Detaching half of them leaves the others in reach.
  subroutine dynamic_regions()
    integer, parameter :: length = 30
    integer(aint), parameter :: bytes = 4 * length
    integer, asynchronous :: regions(length, 100), share
    type(MPI_Win) :: win
    integer(aint) :: mine, theirs
    integer :: i, step
    regions = 0
    share = rank + 1
    call MPI_Win_create_dynamic(MPI_INFO_NULL, comm, win)
    do i = 1, 100
      call MPI_Win_attach(win, regions(:, i), bytes)
    end do
    call MPI_Get_address(regions, mine)
    call MPI_Sendrecv(mine, 1, MPI_AINT, previous, 0, theirs, 1, MPI_AINT, next, 0, comm, &
                      MPI_STATUS_IGNORE)
    do step = 1, 2
      call MPI_Win_fence(0, win)
      do i = 1, 100, step
        call MPI_Accumulate(share, 1, MPI_INTEGER, next, MPI_Aint_add(theirs, i * bytes - 4), 1, &
                            MPI_INTEGER, MPI_SUM, win)
      end do
      call MPI_Win_fence(0, win)
      do i = 3 - step, 100, 2
        call MPI_Win_detach(win, regions(:, i))
      end do
    end do
    call MPI_Win_free(win)
    call check(all(regions(length, 1::2) == 2 * (previous + 1)), "the regions that stayed")
    call check(all(regions(length, 2::2) == previous + 1), "the regions detached first")
  end subroutine dynamic_regions
end module properties
