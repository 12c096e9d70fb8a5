!> The accumulate family: results, atomicity and order.
module atomics
  use windows
  implicit none (type, external)
  private
  public :: run_atomics

contains

  subroutine run_atomics()
    call run("accumulate_operations", accumulate_operations, every_flavor)
    call run("get_accumulate_chain", get_accumulate_chain, every_flavor)
    call run("fetch_and_op_tickets", fetch_and_op_tickets, every_flavor)
    call run("compare_and_swap_election", compare_and_swap_election, every_flavor)
    call run("accumulate_ordering", accumulate_ordering, every_flavor)
    call run("minloc_maxloc", minloc_maxloc, every_flavor)
  end subroutine run_atomics

  subroutine accumulate_operations()
    type(MPI_Op), parameter :: ops(*) = [MPI_SUM, MPI_PROD, MPI_MAX, MPI_MIN, MPI_BAND, MPI_BOR, &
                                         MPI_BXOR, MPI_REPLACE]
    type(MPI_Op), parameter :: logical_ops(*) = [MPI_LAND, MPI_LOR, MPI_LXOR]
    type(window) :: w
    integer :: i
    call open_window(w, 11, 4)
    w%ints(:7) = 12
    w%ints(8:) = transfer(.true., 0)
    call MPI_Win_fence(0, w%win)
    do i = 1, size(ops)
      call MPI_Accumulate(10, 1, MPI_INTEGER, next, at(w, next, i - 1), 1, MPI_INTEGER, ops(i), &
                          w%win)
    end do
    do i = 1, size(logical_ops)
      call MPI_Accumulate(.true., 1, MPI_LOGICAL, next, at(w, next, 7 + i), 1, MPI_LOGICAL, &
                          logical_ops(i), w%win)
    end do
    call MPI_Win_fence(0, w%win)
    call check(all(w%ints(:7) == [22, 120, 12, 10, 8, 14, 6, 10]), "10 applied to 12")
    call check(all(transfer(w%ints(8:), [.true.]) .eqv. [.true., .true., .false.]), "logicals")
    call close_window(w)
  end subroutine accumulate_operations

  !> Each call returns what the one before it left. MPI_NO_OP ignores its origin.
  subroutine get_accumulate_chain()
    type(MPI_Datatype), parameter :: double = MPI_DOUBLE_PRECISION
    real(real64), asynchronous :: first(2), second(2), seen(2, 3)
    type(window) :: w
    integer(aint) :: place
    call open_window(w, 2, 8)
    place = at(w, next, 0)
    first = [1.5_real64, -2.0_real64]
    second = [4, 8]
    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win)
    call MPI_Get_accumulate(first, 2, double, seen(:, 1), 2, double, next, place, 2, double, &
                            MPI_REPLACE, w%win)
    call MPI_Get_accumulate(second, 2, double, seen(:, 2), 2, double, next, place, 2, double, &
                            MPI_PROD, w%win)
    call MPI_Get_accumulate(MPI_BOTTOM, 0, MPI_DATATYPE_NULL, seen(:, 3), 2, double, next, place, &
                            2, double, MPI_NO_OP, w%win)
    call MPI_Win_unlock(next, w%win)
    call check(all(seen(:, 1) == 0 .and. seen(:, 2) == first), "the first two results")
    call check(all(seen(:, 3) == first * second), "the product")
    call close_window(w)
  end subroutine get_accumulate_chain

  !> The owner of the counter and the others never draw the same ticket.
  subroutine fetch_and_op_tickets()
    integer, parameter :: draws = 50
    integer(int64), asynchronous :: ticket
    integer :: drawn(0:draws * ranks - 1), i
    type(window) :: w
    call open_window(w, 1, 8)
    drawn = 0
    call MPI_Win_lock_all(0, w%win)
    do i = 1, draws
      call MPI_Fetch_and_op(1_int64, ticket, MPI_INTEGER8, 0, at(w, 0, 0), MPI_SUM, w%win)
      call MPI_Win_flush(0, w%win)
      call check(ticket >= 0 .and. ticket < size(drawn), "the ticket is in range")
      drawn(ticket) = drawn(ticket) + 1
    end do
    call MPI_Win_unlock_all(w%win)
    call MPI_Allreduce(MPI_IN_PLACE, drawn, size(drawn), MPI_INTEGER, MPI_SUM, comm)
    call check(all(drawn == 1), "each ticket is drawn once")
    call close_window(w)
  end subroutine fetch_and_op_tickets

  !> All ranks race for each slot. One wins it, and the others see the winner.
  subroutine compare_and_swap_election()
    integer, parameter :: slots = 20, vacant = 0
    integer, asynchronous :: me, seen(slots), winners(slots)
    type(window) :: w
    integer :: i
    call open_window(w, slots, 4)
    me = rank + 1
    call MPI_Win_lock_all(0, w%win)
    do i = 1, slots
      call MPI_Compare_and_swap(me, vacant, seen(i), MPI_INTEGER, 0, at(w, 0, i - 1), w%win)
    end do
    call settle(w)
    call MPI_Get(winners, slots, MPI_INTEGER, 0, at(w, 0, 0), slots, MPI_INTEGER, w%win)
    call MPI_Win_unlock_all(w%win)
    call check(all(winners >= 1 .and. winners <= ranks), "each slot has a winner")
    call check(all(seen == merge(vacant, winners, winners == me)), "losers saw the winner")
    call close_window(w)
  end subroutine compare_and_swap_election

  !> Long and short accumulates from one origin, with no flush between them, apply in order.
  subroutine accumulate_ordering()
    integer, parameter :: length = 16000
    integer, asynchronous :: sevens(length), seen(5)
    type(window) :: w
    integer :: round
    call open_window(w, length, 4)
    sevens = 7
    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win)
    do round = 1, size(seen)
      call MPI_Accumulate(sevens, length, MPI_INTEGER, next, at(w, next, 0), length, MPI_INTEGER, &
                          MPI_REPLACE, w%win)
      call MPI_Accumulate(3, 1, MPI_INTEGER, next, at(w, next, length - 1), 1, MPI_INTEGER, &
                          MPI_PROD, w%win)
      call MPI_Fetch_and_op(3, seen(round), MPI_INTEGER, next, at(w, next, length - 1), MPI_SUM, &
                            w%win)
    end do
    call MPI_Win_unlock(next, w%win)
    call MPI_Barrier(comm)
    call check(all(seen == 21) .and. w%ints(length - 1) == 24, "replace, multiply, add")
    call close_window(w)
  end subroutine accumulate_ordering

  !> A tie goes to the lower index.
  subroutine minloc_maxloc()
    integer, asynchronous :: high(2), low(2)
    type(window) :: w
    integer :: top
    call open_window(w, 4, 4)
    high = [5 + rank / 2, rank]
    low = [-5 - rank / 2, rank]
    call MPI_Win_fence(0, w%win)
    call MPI_Accumulate(high, 1, MPI_2INTEGER, 0, at(w, 0, 0), 1, MPI_2INTEGER, MPI_MAXLOC, w%win)
    call MPI_Accumulate(low, 1, MPI_2INTEGER, 0, at(w, 0, 2), 1, MPI_2INTEGER, MPI_MINLOC, w%win)
    call MPI_Win_fence(0, w%win)
    top = (ranks - 1) / 2
    if (rank == 0) call check(all(w%ints == [5 + top, 2 * top, -5 - top, 2 * top]), "the pairs")
    call close_window(w)
  end subroutine minloc_maxloc
end module atomics
