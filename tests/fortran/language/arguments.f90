!> The arguments that Fortran spells differently from C.
module arguments
  use windows
  implicit none (type, external)
  private
  public :: run_arguments

contains

  subroutine run_arguments()
    call run("keywords_and_large_counts", keywords_and_large_counts, once)
    call run("shared_window_of_8_gigabytes", shared_window_of_8_gigabytes, once)
    call run("absolute_addresses", absolute_addresses, once)
    call run("padded_strings", padded_strings, once)
    call run("indices_and_statuses", indices_and_statuses, once)
    call run("topologies_and_type_arrays", topologies_and_type_arrays, once)
    call run("attached_buffers", attached_buffers, once)
    call run("missing_file", missing_file, once)
  end subroutine run_arguments

  subroutine keywords_and_large_counts()
    integer(MPI_COUNT_KIND), parameter :: many = 3000000000_MPI_COUNT_KIND, two = 2
    type(MPI_Datatype) :: large
    type(MPI_Win) :: win
    integer(MPI_COUNT_KIND) :: bytes
    integer, asynchronous :: on_stack(2), sent(4)
    call MPI_Type_contiguous(count=many, oldtype=MPI_INTEGER, newtype=large)
    call MPI_Type_size(size=bytes, datatype=large)
    call check(bytes == 4 * many, "a size beyond 32 bits")
    call MPI_Type_free(large)
    sent = from(rank, 4)
    call MPI_Win_create(base=on_stack, size=8_aint, disp_unit=4_aint, info=MPI_INFO_NULL, &
                        comm=comm, win=win)
    call MPI_Win_fence(win=win, assert=0)
    call MPI_Put(win=win, origin_addr=sent(::2), origin_count=two, origin_datatype=MPI_INTEGER, &
                 target_rank=next, target_disp=0_aint, target_count=two, &
                 target_datatype=MPI_INTEGER)
    call PMPI_Win_fence(0, win)
    call check(all(on_stack == previous + [0, 2]), "the put")
    call MPI_Win_free(win)
  end subroutine keywords_and_large_counts

  !> Its pages are never touched, so it takes no memory.
  subroutine shared_window_of_8_gigabytes()
    integer(aint), parameter :: bytes = 8_aint * 1024**3
    type(MPI_Win) :: win
    type(c_ptr) :: base
    integer(aint) :: queried, attribute
    integer :: unit, code
    logical :: found
    if (rank /= 0) return
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
    call MPI_Win_allocate_shared(bytes, 8, MPI_INFO_NULL, MPI_COMM_SELF, base, win, code)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL)
    if (code /= MPI_SUCCESS) then
      call check_error(code, MPI_ERR_NO_MEM, "8589934592")
      return
    end if
    call MPI_Win_shared_query(win, 0, queried, unit, base)
    call MPI_Win_get_attr(win, MPI_WIN_SIZE, attribute, found)
    call check(found .and. queried == bytes .and. attribute == bytes, "the size has 64 bits")
    call MPI_Win_free(win)
  end subroutine shared_window_of_8_gigabytes

  subroutine absolute_addresses()
    type(MPI_Datatype) :: absolute
    integer(aint) :: addresses(2), bottom
    integer :: first, second, bytes
    complex(real64) :: numbers(2, 3)
    call MPI_Get_address(first, addresses(1))
    call MPI_Get_address(second, addresses(2))
    call MPI_Get_address(MPI_BOTTOM, bottom)
    call check(MPI_Aint_diff(addresses(1), bottom) == addresses(1), "MPI_BOTTOM is address 0")
    call MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INTEGER, absolute)
    call MPI_Type_commit(absolute)
    first = rank
    second = rank + 10
    call MPI_F_sync_reg(first)
    call MPI_F_sync_reg(second)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, ranks - 1, comm)
    call MPI_F_sync_reg(first)
    call MPI_F_sync_reg(second)
    call check(first == ranks - 1 .and. second == ranks + 9, "a broadcast from MPI_BOTTOM")
    call MPI_Type_free(absolute)
    call MPI_Sizeof(numbers, bytes)
    call check(bytes == 16, "MPI_Sizeof gives one element's size")
  end subroutine absolute_addresses

  subroutine padded_strings()
    type(MPI_Info) :: info
    character(len=8) :: text
    integer :: length
    logical :: found
    call MPI_Info_create(info)
    call MPI_Info_set(info, "  key ", "  two words  ")
    call MPI_Info_get_nthkey(info, 0, text)
    call check(text == "key", "keys lose their blanks")
    length = 3
    call MPI_Info_get_string(info, "key", length, text, found)
    call check(found .and. text == "two" .and. length == 9, "a value cut to the given length")
    length = 100
    call MPI_Info_get_string(info, "key", length, text, found)
    call check(text == "two word" .and. length == 9, "a value cut to the variable")
    call MPI_Info_get_string(info, "other", length, text, found)
    call check(.not. found .and. length == 9, "a missing key")
    call MPI_Info_free(info)
    call MPI_Comm_set_name(comm, " ring  ")
    call MPI_Comm_get_name(comm, text, length)
    call check(text == " ring" .and. length == 5, "names keep their leading blanks")
  end subroutine padded_strings

  subroutine indices_and_statuses()
    type(MPI_Request) :: requests(100)
    type(MPI_Status) :: status, statuses(100)
    integer, asynchronous :: received(2)
    integer :: which, indices(100), finished, array(MPI_STATUS_SIZE)
    requests = MPI_REQUEST_NULL
    call MPI_Irecv(received(1), 1, MPI_INTEGER, previous, 5, comm, requests(1))
    call MPI_Send(1, 1, MPI_INTEGER, next, 5, comm)
    call MPI_Waitany(100, requests, which, status)
    call check(which == 1 .and. status%MPI_SOURCE == previous, "indices start at 1")
    call MPI_Status_f082f(status, array)
    call check(array(MPI_SOURCE) == previous .and. array(MPI_TAG) == 5, "a status as an array")
    call MPI_Irecv(received(2), 1, MPI_INTEGER, previous, 6, comm, requests(100))
    call MPI_Send(2, 1, MPI_INTEGER, next, 6, comm)
    call MPI_Waitsome(100, requests, finished, indices, statuses)
    call check(finished == 1 .and. indices(1) == 100 .and. statuses(1)%MPI_TAG == 6, "the last")
    call check(all(requests == MPI_REQUEST_NULL) .and. all(received == [1, 2]), "both have ended")
    call MPI_Waitany(100, requests, which, MPI_STATUS_IGNORE)
    call check(which == MPI_UNDEFINED .and. MPI_STATUS_IGNORE%MPI_TAG == 0, "nothing to wait for")
  end subroutine indices_and_statuses

  subroutine topologies_and_type_arrays()
    type(MPI_Comm) :: grid, graph
    integer :: dims(2), coords(2), sources, destinations, received
    logical :: periods(2), weighted
    call MPI_Cart_create(comm, 2, [ranks, 1], [.true., .false.], .false., grid)
    call MPI_Cart_get(grid, 2, dims, periods, coords)
    call check(all(periods .eqv. [.true., .false.]), "an array of logicals")
    call MPI_Cart_shift(grid, 0, 1, sources, destinations)
    call check(sources == previous .and. destinations == next, "directions start at 0")
    call MPI_Comm_free(grid)
    call MPI_Dist_graph_create_adjacent(comm, 1, [previous], MPI_UNWEIGHTED, 1, [next], &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph)
    call MPI_Dist_graph_neighbors_count(graph, sources, destinations, weighted)
    call check(.not. weighted, "MPI_UNWEIGHTED")
    call MPI_Neighbor_alltoallw(rank, [1], [0_aint], [MPI_INTEGER], received, [1], [0_aint], &
                                [MPI_INTEGER], graph)
    call check(received == previous, "a datatype for each neighbour")
    call MPI_Comm_free(graph)
  end subroutine topologies_and_type_arrays

  subroutine attached_buffers()
    integer, target, asynchronous :: memory(500)
    type(c_ptr) :: detached
    integer :: bytes
    call MPI_Buffer_attach(memory, 2000)
    call MPI_Buffer_detach(detached, bytes)
    call check(transfer(detached, 0_aint) == transfer(c_loc(memory), 0_aint), "the address")
    call check(bytes == 2000, "the size")
    call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0)
    call MPI_Buffer_detach(detached, bytes)
    call check(transfer(detached, 0_aint) == transfer(c_loc(MPI_BUFFER_AUTOMATIC), 0_aint), "none")
  end subroutine attached_buffers

  subroutine missing_file()
    type(MPI_File) :: file
    integer :: code
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    call MPI_File_open(comm, "never", MPI_MODE_RDONLY, MPI_INFO_NULL, file, code)
    call check_error(code, MPI_ERR_NO_SUCH_FILE, "MPI_File_open")
  end subroutine missing_file
end module arguments
