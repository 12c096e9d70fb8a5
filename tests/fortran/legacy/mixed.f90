! One file with all three interfaces, mpif.h in free form, and buffers of several types.
module mixed
  implicit none (type, external)
  private
  public :: removed_routines, through_header, through_module

contains

  subroutine through_header(comm, rank)
    include "mpif.h"
    integer, intent(in) :: comm, rank
    external :: mpi_allreduce, mpi_attr_get, mpi_attr_put, mpi_bcast, mpi_keyval_create
    integer :: integers(2), keyval, attribute, ierror
    real :: number
    character(len=5) :: word
    logical :: found
    integers = rank
    number = rank
    word = merge("hello", "     ", rank == 0)
    call mpi_allreduce(MPI_IN_PLACE, integers, 2, MPI_INTEGER, MPI_MIN, comm, ierror)
    call mpi_bcast(number, 1, MPI_REAL, 0, comm, ierror)
    call mpi_bcast(word, 5, MPI_CHARACTER, 0, comm, ierror)
    if (any(integers /= 0) .or. number /= 0 .or. word /= "hello") error stop "mixed buffers"
    call mpi_keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, keyval, 0, ierror)
    call mpi_attr_put(comm, keyval, -7, ierror)
    call mpi_attr_get(comm, keyval, attribute, found, ierror)
    if (.not. found .or. attribute /= -7) error stop "a default INTEGER attribute"
  end subroutine through_header

  subroutine removed_routines(comm)
    include "mpif.h"
    integer, intent(in) :: comm
    external :: mpi_address, mpi_errhandler_get, mpi_errhandler_set, mpi_type_extent, &
      mpi_type_hindexed, mpi_type_hvector, mpi_type_lb, mpi_type_struct, mpi_type_ub
    integer :: a(3), places(2), types(2), whole, bounds(3), handler, ierror
    call mpi_address(a(1), places(1), ierror)
    call mpi_address(a(3), places(2), ierror)
    call mpi_type_hvector(2, 1, places(2) - places(1), MPI_INTEGER, types(1), ierror)
    call mpi_type_hindexed(1, [2], [4], MPI_INTEGER, types(2), ierror)
    call mpi_type_struct(2, [1, 1], [8, 20], types, whole, ierror)
    call mpi_type_lb(whole, bounds(1), ierror)
    call mpi_type_ub(whole, bounds(2), ierror)
    call mpi_type_extent(whole, bounds(3), ierror)
    if (any(bounds /= [8, 32, 24])) error stop "MPI-1 datatypes"
    call mpi_errhandler_set(comm, MPI_ERRORS_ABORT, ierror)
    call mpi_errhandler_get(comm, handler, ierror)
    if (handler /= MPI_ERRORS_ABORT) error stop "MPI-1 error handlers"
  end subroutine removed_routines

  subroutine through_module(comm, rank)
    use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_ptr
    use mpi
    integer, intent(in) :: comm, rank
    integer(MPI_ADDRESS_KIND) :: bytes
    type(c_ptr) :: base, again
    real, pointer, asynchronous :: memory(:)
    real :: total(2)
    integer :: request, win, unit, ierror
    bytes = 16
    call MPI_Alloc_mem(bytes, MPI_INFO_NULL, base, ierror)
    call c_f_pointer(base, memory, [4])
    memory = rank + 1
    call MPI_Ibcast(memory(::2), 2, MPI_REAL, 0, comm, request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    if (any(memory /= [1, rank + 1, 1, rank + 1])) error stop "a section"
    call MPI_Allreduce(memory([3, 1]), total, 2, MPI_REAL, MPI_MAX, comm, ierror)
    if (any(total /= 1)) error stop "a vector subscript"
    call MPI_Free_mem(memory, ierror)
    call MPI_Win_allocate(bytes, 4, MPI_INFO_NULL, comm, base, win, ierror)
    if (.not. c_associated(base)) error stop "MPI_Win_allocate with TYPE(C_PTR)"
    call MPI_Win_free(win, ierror)
    call MPI_Win_allocate_shared(bytes, 4, MPI_INFO_NULL, MPI_COMM_SELF, base, win, ierror)
    call MPI_Win_shared_query(win, 0, bytes, unit, again, ierror)
    if (.not. c_associated(base, again)) error stop "MPI_Win_shared_query with TYPE(C_PTR)"
    call MPI_Win_free(win, ierror)
  end subroutine through_module
end module mixed

program three_interfaces
  use mixed, only: removed_routines, through_header, through_module
  use mpi_f08
  implicit none (type, external)
  type(MPI_Comm) :: comm
  integer :: rank
  call MPI_Init()
  call MPI_Comm_dup(MPI_COMM_WORLD, comm)
  call MPI_Comm_rank(comm, rank)
  call through_header(comm%MPI_VAL, rank)
  call removed_routines(comm%MPI_VAL)
  call through_module(comm%MPI_VAL, rank)
  call MPI_Bcast(rank, 1, MPI_INTEGER, 0, comm)
  if (rank /= 0) error stop "a broadcast"
  call MPI_Finalize()
end program three_interfaces
