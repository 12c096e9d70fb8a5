!> An array without gaps must hold what its count asks for, wherever the call uses it.
module whole_arrays
  use windows
  implicit none (type, external)
  private
  public :: run_whole_arrays

  type(MPI_Datatype), parameter :: int4 = MPI_INTEGER

contains

  subroutine run_whole_arrays()
    call run("small_origins", small_origins, [on_allocate])
    call run("small_windows", small_windows, once)
    call run("small_collective_buffers", small_collective_buffers, once)
    call run("ignored_buffers_may_be_small", ignored_buffers_may_be_small, once)
  end subroutine run_whole_arrays

  subroutine put_four(first, win, code)
    integer, intent(in), asynchronous :: first(*)
    type(MPI_Win), intent(in) :: win
    integer, intent(out) :: code
    call MPI_Put(first, 4, int4, next, 0_aint, 4, int4, win, code)
  end subroutine put_four

  subroutine small_origins()
    type(window) :: w
    type(MPI_Datatype) :: strided, backwards
    integer, asynchronous :: a(2, 2), none(0)
    integer :: codes(5), code
    a = 7
    call MPI_Type_vector(2, 1, 4, int4, strided)
    call MPI_Type_vector(2, 1, -1, int4, backwards)
    call MPI_Type_commit(strided)
    call MPI_Type_commit(backwards)
    call open_window(w, 8, 4)
    call MPI_Win_set_errhandler(w%win, MPI_ERRORS_RETURN)
    call MPI_Win_fence(0, w%win)
    call MPI_Get(a, 5, int4, next, 0_aint, 5, int4, w%win, code)
    call check_error(code, MPI_ERR_COUNT, &
                     "MPI_Get: origin_addr holds 16 bytes, but the transfer spans bytes 0 to 20")
    call MPI_Put(a, 1, strided, next, 0_aint, 2, int4, w%win, code)
    call check_error(code, MPI_ERR_COUNT, "bytes 0 to 20")
    call MPI_Put(a, 1, backwards, next, 0_aint, 2, int4, w%win, code)
    call check_error(code, MPI_ERR_TYPE, "bytes -4 to 4")
    call MPI_Fetch_and_op(a, none, int4, next, 0_aint, MPI_SUM, w%win, code)
    call check_error(code, MPI_ERR_COUNT, "result_addr holds 0 bytes")
    call MPI_Win_fence(0, w%win)
    call check(all(w%ints == 0) .and. all(a == 7), "nothing was moved")

    call MPI_Win_fence(0, w%win)
    call MPI_Put(a, 4, int4, next, 4_aint, 4, int4, w%win, codes(1))
    call MPI_Put(a, 9, int4, MPI_PROC_NULL, 0_aint, 9, int4, w%win, codes(2))
    call put_four(a, w%win, codes(3))
    call MPI_Win_fence(0, w%win)
    call MPI_Put(a(1, 1), 4, int4, next, 0_aint, 4, int4, w%win, codes(4))
    call MPI_Fetch_and_op(none, w%ints(7), int4, rank, 4_aint, MPI_NO_OP, w%win, codes(5))
    call MPI_Win_fence(0, w%win)
    call check(all(codes == MPI_SUCCESS) .and. all(w%ints == 7), "what fits, or has no known size")
    call close_window(w)
    call MPI_Type_free(strided)
    call MPI_Type_free(backwards)
  end subroutine small_origins

  subroutine small_windows()
    type(MPI_Win) :: win
    integer, asynchronous :: a(10)
    integer :: code
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    call MPI_Win_create(a, 80_aint, 4, MPI_INFO_NULL, comm, win, code)
    call check_error(code, MPI_ERR_SIZE, "MPI_Win_create: base holds 40 bytes")
    call MPI_Win_create_dynamic(MPI_INFO_NULL, comm, win)
    call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN)
    call MPI_Win_attach(win, a, 41_aint, code)
    call check_error(code, MPI_ERR_SIZE, "bytes 0 to 41")
    call MPI_Win_free(win)
  end subroutine small_windows

  !> Each rank is alone, so that a refusal leaves nobody waiting.
  subroutine small_collective_buffers()
    type(MPI_Comm) :: alone
    integer :: a(4), b(4), position, code
    a = 1
    b = 0
    call MPI_Comm_dup(MPI_COMM_SELF, alone)
    call MPI_Comm_set_errhandler(alone, MPI_ERRORS_RETURN)
    call MPI_Gatherv(a, 2, int4, b, [2], [3], int4, 0, alone, code)
    call check_error(code, MPI_ERR_COUNT, "recvbuf holds 16 bytes, but the transfer spans bytes 12")
    call MPI_Gatherv(a, 2, int4, b(::2), [2], [1], int4, 0, alone, code)
    call check_error(code, MPI_ERR_COUNT, "recvbuf holds 8 bytes")
    call MPI_Alltoallw(a, [1], [0], [MPI_INTEGER8], b, [1], [9], [MPI_INTEGER8], alone, code)
    call check_error(code, MPI_ERR_COUNT, "bytes 9 to 17")
    call MPI_Reduce_scatter(a, b, [5], int4, MPI_SUM, alone, code)
    call check_error(code, MPI_ERR_COUNT, "sendbuf holds 16 bytes")
    position = 0
    call MPI_Pack(a, 1, int4, b, 17, position, alone, code)
    call check_error(code, MPI_ERR_COUNT, "outbuf holds 16 bytes")
    call MPI_Comm_free(alone)

    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    block
      integer :: short(ranks - 1)
      call MPI_Allgather(a, 1, int4, short, 1, int4, comm, code)
      call check_error(code, MPI_ERR_COUNT, "recvbuf")
      call MPI_Reduce_scatter_block(MPI_IN_PLACE, short, 1, int4, MPI_SUM, comm, code)
      call check_error(code, MPI_ERR_COUNT, "recvbuf")
    end block
    call check(all(b == 0), "nothing was received")
  end subroutine small_collective_buffers

  subroutine ignored_buffers_may_be_small()
    integer, allocatable :: gathered(:), sums(:)
    integer :: mine(1), everyone(ranks)
    mine = rank
    allocate (gathered(merge(ranks, 0, rank == 0)), sums(merge(0, 1, rank == 0)))
    call MPI_Gather(mine, 1, int4, gathered, 1, int4, 0, comm)
    if (rank == 0) call check(all(gathered == from(0, ranks)), "the root has every block")
    call MPI_Scatterv(gathered, spread(1, 1, ranks), from(0, ranks), int4, mine, 1, int4, 0, comm)
    call MPI_Exscan(mine, sums, 1, int4, MPI_SUM, comm)
    call check(all(sums == rank * (rank - 1) / 2), "the sums before this rank")
    everyone = 1
    call MPI_Reduce_scatter(everyone, mine, spread(1, 1, ranks), int4, MPI_SUM, comm)
    call check(mine(1) == ranks, "this rank's block")
    call MPI_Sendrecv(mine, 99, int4, MPI_PROC_NULL, 0, everyone, 99, int4, MPI_PROC_NULL, 0, &
                      comm, MPI_STATUS_IGNORE)
  end subroutine ignored_buffers_may_be_small
end module whole_arrays
