! Every way in which a default INTEGER or LOGICAL crosses into MPI, outside mpi_f08.
module integers
  use checks
  implicit none (type)
  public
  !> It fills an integer of either width.
  integer, parameter :: large = 2**(bit_size(0) - 8) + 5
  integer :: next, previous, noted(2)

contains

  subroutine messages()
    integer, target :: sent(3), received(4)
    integer :: requests(2), statuses(MPI_STATUS_SIZE, 3), number, which
    sent = large + rank
    received = -1
    statuses = -77
    call MPI_Irecv(received, 4, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, world, requests(2), &
                   ierror)
    call MPI_Isend(sent, 3, MPI_INTEGER, next, 9, world, requests(1), ierror)
    call MPI_Waitall(2, requests, statuses, ierror)
    call check(all(received == [sent - rank + previous, -1]), "the data")
    call check(all(requests == MPI_REQUEST_NULL) .and. all(statuses(:, 3) == -77), "two requests")
    call check(statuses(MPI_SOURCE, 2) == previous .and. statuses(MPI_TAG, 2) == 9, "the status")
    call MPI_Get_count(statuses(1, 2), MPI_INTEGER, number, ierror)
    call check(number == 3, "the count")
    call MPI_Ibarrier(world, requests(2), ierror)
    call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, ierror)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
    call check(which == 2 .and. all(MPI_STATUSES_IGNORE == 0), "ignored statuses")
  end subroutine messages

  subroutine add_integers(from, into, length, datatype)
    integer, intent(in) :: length, datatype, from(length)
    integer, intent(inout) :: into(length)
    if (datatype == MPI_INTEGER) into = into + from
  end subroutine add_integers

  subroutine collectives()
    integer :: each(ranks), ones(ranks), places(ranks), types(ranks), pair(2), total(1), op, i
    logical :: flags(2)
    ones = 1
    places = [(ranks - i, i = 1, ranks)]
    total = large + rank
    call MPI_Allgatherv(total, 1, MPI_INTEGER, each, ones, places, MPI_INTEGER, world, ierror)
    call check(all(each == large + places), "counts and displacements")
    types = MPI_INTEGER
    each = rank
    call MPI_Alltoallw(MPI_IN_PLACE, ones, places, types, each, ones, places * width, types, &
                       world, ierror)
    call check(all(each == places), "an array of datatypes")
    flags = [.true., rank /= 0]
    call MPI_Allreduce(MPI_IN_PLACE, flags, 2, MPI_LOGICAL, MPI_LAND, world, ierror)
    call check(flags(1) .and. .not. flags(2), "logicals")
    pair = [large - rank, large + rank]
    call MPI_Allreduce(MPI_IN_PLACE, pair, 1, MPI_2INTEGER, MPI_MINLOC, world, ierror)
    call check(all(pair == [large - ranks + 1, large + ranks - 1]), "pairs")
    call MPI_Op_create(add_integers, .true., op, ierror)
    total = large
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, op, world, ierror)
    call check(total(1) == large * ranks, "a user's operation")
    call MPI_Op_free(op, ierror)
  end subroutine collectives

  subroutine topologies()
    integer :: dims(2), coords(3), ranges(3, 1), sources(1), targets(1), weights(1, 2)
    integer :: grid, graph, group, last, found
    logical :: periods(2), weighted
    dims = [0, 1]
    coords = -77
    call MPI_Dims_create(ranks, 2, dims, ierror)
    call MPI_Cart_create(world, 2, dims, [.false., .true.], .false., grid, ierror)
    call MPI_Cart_get(grid, 2, dims, periods, coords, ierror)
    call check(all(coords == [rank, 0, -77]) .and. periods(2) .and. .not. periods(1), "a grid")
    call MPI_Cart_rank(grid, [next, 5], found, ierror)
    call check(found == next, "coordinates")
    call MPI_Comm_free(grid, ierror)
    call MPI_Dist_graph_create(world, 1, [rank], [1], [next], [rank + 3], MPI_INFO_NULL, .false., &
                               graph, ierror)
    call MPI_Dist_graph_neighbors(graph, 1, sources, weights(:, 1), 1, targets, weights(:, 2), &
                                  ierror)
    call check(sources(1) == previous .and. all(weights(1, :) == [previous, rank] + 3), "weights")
    call MPI_Comm_free(graph, ierror)
    call MPI_Dist_graph_create_adjacent(world, 1, sources, MPI_UNWEIGHTED, 1, targets, &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, ierror)
    call MPI_Dist_graph_neighbors_count(graph, dims(1), dims(2), weighted, ierror)
    call check(all(dims == 1) .and. .not. weighted, "no weights")
    call MPI_Comm_free(graph, ierror)
    ranges(:, 1) = [ranks - 1, 0, -1]
    call MPI_Comm_group(world, group, ierror)
    call MPI_Group_range_incl(group, 1, ranges, last, ierror)
    call MPI_Group_rank(last, found, ierror)
    call check(found == ranks - 1 - rank, "ranges")
  end subroutine topologies

  subroutine datatypes()
    integer :: a(3), places(2), made, bytes, numbers(3), combiner
    external :: MPI_Address, MPI_Type_extent, MPI_Type_struct
    call MPI_Type_indexed(2, [1, 2], [0, 4], MPI_INTEGER, made, ierror)
    call MPI_Type_size(made, bytes, ierror)
    call MPI_Type_get_envelope(made, numbers(1), numbers(2), numbers(3), combiner, ierror)
    call check(bytes == 3 * width .and. all(numbers == [5, 0, 1]), "a derived datatype")
    call MPI_Address(a(1), places(1), ierror)
    call MPI_Address(a(3), places(2), ierror)
    call MPI_Type_struct(2, [1, 1], places - places(1), [MPI_INTEGER, MPI_LOGICAL], made, ierror)
    call MPI_Type_extent(made, bytes, ierror)
    call check(bytes == 3 * width, "the removed routines")
#ifdef USE_MODULE
    call MPI_Sizeof(a, bytes, ierror)
    call check(bytes == width, "MPI_Sizeof")
#endif
  end subroutine datatypes

  subroutine on_error(comm, code)
    integer, intent(in) :: comm, code
    noted = [comm, code]
  end subroutine on_error

  subroutine on_query(extra, status, code)
    integer(aint), intent(in) :: extra
    integer, intent(inout) :: status(MPI_STATUS_SIZE)
    integer, intent(out) :: code
    status(MPI_TAG) = int(extra)
    call MPI_Status_set_elements(status, MPI_INTEGER, 6, code)
  end subroutine on_query

  subroutine on_free(extra, code)
    integer(aint), intent(in) :: extra
    integer, intent(out) :: code
    noted = int(extra)
    code = MPI_SUCCESS
  end subroutine on_free

  subroutine callbacks()
    character(len=MPI_MAX_ERROR_STRING) :: text
    integer(aint) :: attribute
    integer :: comm, handler, keyval, request, status(MPI_STATUS_SIZE), number, code
    logical :: found
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, 0_aint, ierror)
    call MPI_Comm_set_attr(world, keyval, -9_aint, ierror)
    call MPI_Comm_dup(world, comm, ierror)
    call MPI_Comm_get_attr(comm, keyval, attribute, found, ierror)
    call check(found .and. attribute == -9, "a copied attribute")
    call MPI_Grequest_start(on_query, on_free, on_free, 41_aint, request, ierror)
    call MPI_Grequest_complete(request, ierror)
    call MPI_Wait(request, status, ierror)
    call MPI_Get_count(status, MPI_INTEGER, number, ierror)
    call check(status(MPI_TAG) == 41 .and. number == 6 .and. noted(1) == 41, "a request's status")

    call MPI_Comm_create_errhandler(on_error, handler, ierror)
    call MPI_Comm_set_errhandler(comm, handler, ierror)
    call MPI_Probe(0, -large, comm, status, code)
    call MPI_Error_class(code, number, ierror)
    call check(number == merge(MPI_ERR_VALUE_TOO_LARGE, MPI_ERR_TAG, width == 8), "a bad tag")
    call check(all(noted == [comm, code]), "the error handler")
    call MPI_Error_string(code, text, number, ierror)
    call check(index(text, "tag") > 0 .and. number == len_trim(text), text)
  end subroutine callbacks
end module integers

program default_integers
  use integers
  implicit none (type)
  ierror = -1
  rank = -1
  ranks = -1
  call start()
  call check(MPI_INTEGER_KIND == kind(0) .and. rank >= 0 .and. ranks > rank, "results fill them")
  next = modulo(rank + 1, ranks)
  previous = modulo(rank - 1, ranks)
  call messages()
  call collectives()
  call topologies()
  call datatypes()
  call callbacks()
  call MPI_Finalize(ierror)
end program default_integers
