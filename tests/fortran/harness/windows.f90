!> A window of the running scenario's flavour, on `comm`.
module windows
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use harness
  implicit none (type, external)
  public

  type :: window
    type(MPI_Win) :: win
    type(c_ptr) :: base
    integer :: unit
    !> Three views of this rank's memory, indexed from 0 as displacements are.
    integer(int8), pointer :: bytes(:) => null()
    integer, pointer :: ints(:) => null()
    real(real64), pointer :: reals(:) => null()
    integer(int64), pointer, private :: heap(:) => null()
    integer(aint), allocatable, private :: addresses(:)
  end type window

  integer(int64), target, private :: static_memory(150000)

contains

  !> Collective. Every rank's memory is zero by the time any rank returns.
  subroutine open_window(w, count, unit, hints)
    type(window), intent(out) :: w
    integer, intent(in) :: count, unit
    type(MPI_Info), intent(in), optional :: hints
    type(MPI_Info) :: info
    integer(aint) :: bytes

    info = MPI_INFO_NULL
    if (present(hints)) info = hints
    bytes = count * unit
    w%unit = unit
    select case (flavor)
    case (on_allocate)
      call MPI_Win_allocate(bytes, unit, info, comm, w%base, w%win)
    case (on_shared)
      call MPI_Win_allocate_shared(bytes, unit, info, comm, w%base, w%win)
    case (on_alloc_mem)
      call MPI_Alloc_mem(bytes, MPI_INFO_NULL, w%base)
    case (on_static)
      w%base = c_loc(static_memory)
    case default
      allocate (w%heap(bytes / 8 + 1))
      w%base = c_loc(w%heap)
    end select
    call make_views(w, bytes)
    if (flavor == on_dynamic) then
      call MPI_Win_create_dynamic(info, comm, w%win)
      if (bytes > 0) call MPI_Win_attach(w%win, w%bytes, bytes)
      allocate (w%addresses(0:ranks - 1))
      call MPI_Get_address(w%heap, w%addresses(rank))
      call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, w%addresses, 1, MPI_AINT, comm)
    else if (flavor > on_shared) then
      call MPI_Win_create(w%bytes, bytes, unit, info, comm, w%win)
    end if
    w%bytes = 0
    call MPI_Barrier(comm)
  end subroutine open_window

  subroutine make_views(w, length)
    type(window), intent(inout) :: w
    integer(aint), intent(in) :: length
    integer(int8), pointer :: bytes(:)
    integer, pointer :: ints(:)
    real(real64), pointer :: reals(:)
    call c_f_pointer(w%base, bytes, [length])
    call c_f_pointer(w%base, ints, [length / 4])
    call c_f_pointer(w%base, reals, [length / 8])
    w%bytes(0:) => bytes
    w%ints(0:) => ints
    w%reals(0:) => reals
  end subroutine make_views

  subroutine close_window(w)
    type(window), intent(inout) :: w
    if (flavor == on_dynamic) then
      call MPI_Barrier(comm)
      if (size(w%bytes) > 0) call MPI_Win_detach(w%win, w%bytes)
    end if
    call MPI_Win_free(w%win)
    call check(w%win == MPI_WIN_NULL, "a freed window is null")
    if (flavor == on_alloc_mem) call MPI_Free_mem(w%bytes)
    if (associated(w%heap)) deallocate (w%heap)
  end subroutine close_window

  !> The displacement of a target's element. In a dynamic window all ranks must have one unit.
  integer(aint) function at(w, owner, element)
    type(window), intent(in) :: w
    integer, intent(in) :: owner, element
    at = element
    if (flavor == on_dynamic) at = MPI_Aint_add(w%addresses(owner), at * w%unit)
  end function at

  !> In a lock-all epoch, makes all ranks' operations and local stores visible to all.
  subroutine settle(w)
    type(window), intent(in) :: w
    call MPI_Win_flush_all(w%win)
    call MPI_Win_sync(w%win)
    call MPI_Barrier(comm)
    call MPI_Win_sync(w%win)
  end subroutine settle

  !> The group of one rank of `comm`. The caller frees it.
  type(MPI_Group) function group_of(member)
    integer, intent(in) :: member
    type(MPI_Group) :: everyone
    call MPI_Comm_group(comm, everyone)
    call MPI_Group_incl(everyone, 1, [member], group_of)
    call MPI_Group_free(everyone)
  end function group_of
end module windows
