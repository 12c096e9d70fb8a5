!> Array sections as the buffers of collectives, which work on copies.
module collective_sections
  use harness
  implicit none (type, external)
  private
  public :: run_collective_sections

contains

  subroutine run_collective_sections()
    call run("blocking_collectives", blocking_collectives, once)
    call run("nonblocking_collectives", nonblocking_collectives, once)
    call run("persistent_collectives", persistent_collectives, once)
  end subroutine run_collective_sections

  subroutine blocking_collectives()
    integer :: a(8), b(12), table(2, ranks), position, code
    integer, allocatable, save :: unused(:)
    a = from(rank, 8)
    b = -1
    call MPI_Allreduce(a(::2), b(::3), 4, MPI_INTEGER, MPI_MAX, comm)
    call check(all(b(::3) == ranks - 1 + [0, 2, 4, 6]) .and. count(b == -1) == 8, "two layouts")
    call MPI_Allreduce(MPI_IN_PLACE, a(8:1:-2), 2, MPI_INTEGER, MPI_MIN, comm)
    call check(all(a == [from(rank, 5), 5, rank + 6, 7]), "in place, and short of the section")
    table = -1
    if (rank == 0) then
      call MPI_Gather(rank, 1, MPI_INTEGER, table(2, :), 1, MPI_INTEGER, 0, comm)
      call check(all(table(2, :) == from(0, ranks) .and. table(1, :) == -1), "a block from each")
    else
      call MPI_Gather(rank, 1, MPI_INTEGER, unused, 1, MPI_INTEGER, 0, comm)
    end if
    b = -1
    position = 0
    call MPI_Pack(a(::2), 3, MPI_INTEGER, b(::2), 24, position, comm)
    call check(all(b(:5:2) == a(:5:2)) .and. count(b == -1) == 9, "packing")
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    call MPI_Allreduce(a, b(::3), 5, MPI_INTEGER, MPI_MAX, comm, code)
    call check_error(code, MPI_ERR_COUNT, "recvbuf holds 16 bytes")
  end subroutine blocking_collectives

  !> The elements beyond the count stay the program's own while the request is pending.
  subroutine nonblocking_collectives()
    integer, asynchronous :: a(8), b(8, 2)
    type(MPI_Request) :: requests(2)
    logical :: done
    a = from(1, 8)
    b = 0
    call MPI_Iallreduce(a(::2), b(::2, 1), 3, MPI_INTEGER, MPI_SUM, comm, requests(1))
    call MPI_Iallreduce(a(2::2), b(::2, 2), 4, MPI_INTEGER, MPI_SUM, comm, requests(2))
    b(7, 1) = 99
    done = .false.
    do while (.not. done)
      call MPI_Request_get_status(requests(1), done, MPI_STATUS_IGNORE)
    end do
    call check(all(b(:, 1) == [ranks, 0, 3 * ranks, 0, 5 * ranks, 0, 99, 0]), "once seen complete")
    b(1, 1) = -5
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(all(b(::2, 2) == ranks * [2, 4, 6, 8]) .and. b(1, 1) == -5, "after the wait")
  end subroutine nonblocking_collectives

  subroutine persistent_collectives()
    integer, asynchronous :: a(6), b(6)
    type(MPI_Request) :: request
    integer :: round
    a = 0
    b = 0
    call MPI_Allreduce_init(a(::2), b(2::2), 3, MPI_INTEGER, MPI_SUM, comm, MPI_INFO_NULL, request)
    do round = 1, 4
      a = from(round / 2, 6)
      b = -1
      call MPI_Start(request)
      call MPI_Wait(request, MPI_STATUS_IGNORE)
      call check(all(b(2::2) == ranks * a(::2) .and. b(::2) == -1), "each start reads the section")
    end do
    b = 7
    call MPI_Request_free(request)
    call check(all(b == 7), "freeing writes nothing")
  end subroutine persistent_collectives
end module collective_sections
