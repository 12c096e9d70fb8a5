!> Fortran procedures that MPI calls, and objects that C and Fortran share.
module callbacks
  use windows
  implicit none (type, external)
  private
  public :: run_callbacks

  integer(aint) :: freed_state

  interface
    !> The rank in a communicator that Fortran made, and a duplicate that C makes.
    subroutine c_rank_and_duplicate(original, own_rank, duplicate) bind(c)
      import :: MPI_Comm, MPI_INTEGER_KIND
      implicit none (type, external)
      type(MPI_Comm), intent(in) :: original
      integer(MPI_INTEGER_KIND), intent(out) :: own_rank
      type(MPI_Comm), intent(out) :: duplicate
    end subroutine c_rank_and_duplicate

    !> Reads the integer that an attribute points to, and then sets the attribute to a pointer.
    subroutine c_swap_attribute(holder, keyval, seen, address) bind(c)
      import :: MPI_ADDRESS_KIND, MPI_Comm, MPI_INTEGER_KIND
      implicit none (type, external)
      type(MPI_Comm), intent(in) :: holder
      integer(MPI_INTEGER_KIND), intent(in) :: keyval
      integer(MPI_ADDRESS_KIND), intent(out) :: seen, address
    end subroutine c_swap_attribute

    !> -1 for MPI_STATUS_IGNORE.
    integer(MPI_INTEGER_KIND) function c_tag_of(status) bind(c)
      import :: MPI_INTEGER_KIND, MPI_Status
      implicit none (type, external)
      type(MPI_Status), intent(in) :: status
    end function c_tag_of

    !> How often a profiling tool written in C has seen MPI_Barrier.
    integer(MPI_INTEGER_KIND) function c_barriers_seen() bind(c)
      import :: MPI_INTEGER_KIND
      implicit none (type, external)
    end function c_barriers_seen
  end interface

contains

  subroutine run_callbacks()
    call run("user_reduction", user_reduction, once)
    call run("attributes_across_languages", attributes_across_languages, once)
    call run("handles_across_languages", handles_across_languages, once)
    call run("generalized_request", generalized_request, once)
  end subroutine run_callbacks

  subroutine append_digits(invec, inoutvec, length, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: length
    type(MPI_Datatype) :: datatype
    integer, pointer :: left(:), right(:)
    call check(datatype == MPI_INTEGER, "the reduction's datatype")
    call c_f_pointer(invec, left, [length])
    call c_f_pointer(inoutvec, right, [length])
    right = 10 * left + right
  end subroutine append_digits

  subroutine user_reduction()
    type(MPI_Op) :: op
    integer :: digits(2)
    logical :: commutes
    call MPI_Op_create(append_digits, .false., op)
    call MPI_Op_commutative(op, commutes)
    digits = [3, 4]
    call MPI_Reduce_local([1, 2], digits, 2, MPI_INTEGER, op)
    call check(all(digits == [13, 24]) .and. .not. commutes, "the operands' order")
    call MPI_Op_free(op)
  end subroutine user_reduction

  subroutine add_on_copy(original, keyval, extra_state, old_value, new_value, flag, ierror)
    type(MPI_Comm) :: original
    integer :: keyval, ierror
    integer(aint) :: extra_state, old_value, new_value
    logical :: flag
    call check(original == comm .and. keyval /= MPI_KEYVAL_INVALID, "the callback's handles")
    new_value = old_value + extra_state
    flag = .true.
    ierror = MPI_SUCCESS
  end subroutine add_on_copy

  subroutine attributes_across_languages()
    integer(aint), parameter :: wide = 2_aint**40
    type(MPI_Comm) :: duplicate
    integer(aint) :: seen, address
    integer :: keyval
    logical :: found
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, seen, found)
    call check(found .and. seen == huge(0), "a predefined attribute is a value")
    call MPI_Comm_create_keyval(add_on_copy, MPI_COMM_NULL_DELETE_FN, keyval, wide)
    call MPI_Comm_set_attr(comm, keyval, -3_aint)
    call MPI_Comm_dup(comm, duplicate)
    call c_swap_attribute(duplicate, keyval, seen, address)
    call check(seen == wide - 3, "C sees a pointer to Fortran's integer")
    call MPI_Comm_get_attr(duplicate, keyval, seen, found)
    call check(found .and. seen == address, "Fortran sees the value of C's pointer")
    call MPI_Comm_get_attr(comm, keyval, seen, found)
    call check(found .and. seen == -3, "the original is unchanged")
    call MPI_Comm_free(duplicate)
    call MPI_Comm_free_keyval(keyval)
  end subroutine attributes_across_languages

  subroutine handles_across_languages()
    type(MPI_Comm) :: duplicate
    type(MPI_Status) :: status
    integer :: own_rank, comparison, before
    call c_rank_and_duplicate(comm, own_rank, duplicate)
    call MPI_Comm_compare(comm, duplicate, comparison)
    call check(own_rank == rank .and. comparison == MPI_CONGRUENT, "communicators both ways")
    call MPI_Sendrecv_replace(own_rank, 1, MPI_INTEGER, next, 9, previous, 9, duplicate, status)
    call check(c_tag_of(status) == 9, "a status")
    call check(c_tag_of(MPI_STATUS_IGNORE) == -1, "an ignored status")
    before = c_barriers_seen()
    call MPI_Barrier(duplicate)
    call PMPI_Barrier(duplicate)
    call check(c_barriers_seen() == before + 1, "a C tool sees MPI_ calls, and not PMPI_ calls")
    call MPI_Comm_free(duplicate)
  end subroutine handles_across_languages

  subroutine query(extra_state, status, ierror)
    integer(aint) :: extra_state
    type(MPI_Status) :: status
    integer :: ierror
    status%MPI_TAG = int(extra_state)
    call MPI_Status_set_cancelled(status, .false., ierror)
  end subroutine query

  subroutine release(extra_state, ierror)
    integer(aint) :: extra_state
    integer :: ierror
    freed_state = extra_state
    ierror = MPI_SUCCESS
  end subroutine release

  subroutine cancel(extra_state, complete, ierror)
    integer(aint) :: extra_state
    logical :: complete
    integer :: ierror
    if (.not. complete) extra_state = extra_state + 1
    ierror = MPI_SUCCESS
  end subroutine cancel

  subroutine generalized_request()
    type(MPI_Request) :: request
    type(MPI_Status) :: status
    integer(aint), volatile :: state
    state = 41
    freed_state = 0
    call MPI_Grequest_start(query, release, cancel, state, request)
    call MPI_Cancel(request)
    call MPI_Grequest_complete(request)
    call MPI_Wait(request, status)
    call check(status%MPI_TAG == 42 .and. freed_state == 42, "all three callbacks share the state")
    call check(state == 42, "a change reaches the caller's variable")
  end subroutine generalized_request
end module callbacks
