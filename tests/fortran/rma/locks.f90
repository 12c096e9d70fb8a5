!> Locks exclude and share, and passive targets always progress.
module locks
  use windows
  implicit none (type, external)
  private
  public :: run_locks

  integer, parameter :: exclusive = 0, one_shared = 1, all_shared = 2

contains

  subroutine run_locks()
    integer, parameter :: two(2) = [on_allocate, on_heap]
    call run("writers_exclude_all_holders", writers_exclude_all_holders, every_flavor)
    call run("long_transfers_stay_inside_their_lock", long_transfers_stay_inside, two)
    call run("shared_locks_are_held_together", shared_locks_are_held_together, every_flavor)
    call run("locks_on_several_targets", locks_on_several_targets, every_flavor)
    call run("locks_in_one_order_do_not_deadlock", locks_in_one_order, two)
    call run("locks_on_two_windows_do_not_deadlock", locks_on_two_windows, [on_allocate])
    call run("own_lock_guards_stores", own_lock_guards_stores, every_flavor)
    call run("no_locks_needs_nocheck", no_locks_needs_nocheck, every_flavor)
    call run("progress_covers_all_windows", progress_covers_all_windows, several_at_once)
    call run("unflushed_put_arrives", unflushed_put_arrives, every_flavor)
  end subroutine run_locks

  !> Adds to a target's first element, and gives what it held.
  integer function add(w, owner, amount)
    type(window), intent(in) :: w
    integer, intent(in) :: owner, amount
    integer, asynchronous :: operand, before
    operand = amount
    call MPI_Fetch_and_op(operand, before, MPI_INTEGER, owner, at(w, owner, 0), MPI_SUM, w%win)
    call MPI_Win_flush(owner, w%win)
    add = before
  end function add

  subroutine lock_root(w, sort)
    type(window), intent(in) :: w
    integer, intent(in) :: sort
    if (sort == all_shared) then
      call MPI_Win_lock_all(0, w%win)
    else
      call MPI_Win_lock(merge(MPI_LOCK_EXCLUSIVE, MPI_LOCK_SHARED, sort == exclusive), 0, 0, w%win)
    end if
  end subroutine lock_root

  subroutine unlock_root(w, sort)
    type(window), intent(in) :: w
    integer, intent(in) :: sort
    if (sort == all_shared) then
      call MPI_Win_unlock_all(w%win)
    else
      call MPI_Win_unlock(0, w%win)
    end if
  end subroutine unlock_root

  !> Each holder counts itself in: a writer as 1,000, a reader as 1.
  subroutine writers_exclude_all_holders()
    type(window) :: w
    integer :: round, sort, weight
    call open_window(w, 1, 4)
    do round = 1, 15
      sort = modulo(round + rank, 3)
      weight = merge(1000, 1, sort == exclusive)
      call lock_root(w, sort)
      call check(add(w, 0, weight) < merge(1, 1000, sort == exclusive), "a writer has company")
      call check(add(w, 0, -weight) >= weight, "a holder is counted")
      call unlock_root(w, sort)
    end do
    call close_window(w)
  end subroutine writers_exclude_all_holders

  subroutine long_transfers_stay_inside()
    integer, parameter :: most = 150000, lengths(0:5) = [2048, 2049, 9000, 16384, 16385, most]
    integer, allocatable, asynchronous :: data(:)
    type(window) :: w
    integer :: round, length
    allocate (data(most))
    call open_window(w, most, 4)
    do round = 0, 11
      length = lengths(modulo(round, 6))
      if (modulo(round / 6 + rank, 2) == 1) then
        data = round * ranks + rank
        call lock_root(w, exclusive)
        call MPI_Put(data, most, MPI_INTEGER, 0, 0_aint, most, MPI_INTEGER, w%win)
        call MPI_Win_flush_local(0, w%win)
        data = -1
        call unlock_root(w, exclusive)
      else
        data = -1
        call lock_root(w, one_shared)
        call MPI_Get(data, length, MPI_INTEGER, 0, 0_aint, length, MPI_INTEGER, w%win)
        call unlock_root(w, one_shared)
        call check(data(1) >= 0 .and. all(data(:length) == data(1)), "one writer's data")
      end if
    end do
    call close_window(w)
  end subroutine long_transfers_stay_inside

  subroutine shared_locks_are_held_together()
    type(window) :: w
    call open_window(w, 1, 4)
    call lock_root(w, one_shared + modulo(rank, 2))
    call check(add(w, 0, 1) < ranks, "each rank counts once")
    call MPI_Barrier(comm)
    call check(add(w, 0, 0) == ranks, "all hold the lock")
    call unlock_root(w, one_shared + modulo(rank, 2))
    call close_window(w)
  end subroutine shared_locks_are_held_together

  subroutine locks_on_several_targets()
    type(window) :: w
    integer :: turns(0:ranks - 1), owner
    call open_window(w, 1, 4)
    do owner = 0, ranks - 1
      call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, w%win)
      turns(owner) = add(w, owner, 1)
    end do
    do owner = 0, ranks - 1
      call MPI_Win_unlock(owner, w%win)
    end do
    call check(all(turns == turns(0)), "the same turn everywhere")
    call close_window(w)
  end subroutine locks_on_several_targets

  subroutine locks_in_one_order()
    type(window) :: w
    integer :: round, owner
    call open_window(w, 1, 4)
    do round = 0, 4
      call MPI_Barrier(comm)
      do owner = 0, ranks - 1
        call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, w%win)
      end do
      call check(add(w, ranks - 1, 1) / ranks == round, "one turn in each round")
      do owner = 0, ranks - 1
        call MPI_Win_unlock(owner, w%win)
      end do
    end do
    call close_window(w)
  end subroutine locks_in_one_order

  subroutine locks_on_two_windows()
    type(window) :: outer, inner
    integer :: round, turn
    call open_window(outer, 1, 4)
    call open_window(inner, 1, 4)
    do round = 1, 5
      call MPI_Barrier(comm)
      call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, outer%win)
      call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, ranks - 1, 0, inner%win)
      turn = add(outer, 0, 1)
      call check(add(inner, ranks - 1, 1) == turn, "the same turn in both")
      call MPI_Win_unlock(ranks - 1, inner%win)
      call MPI_Win_unlock(0, outer%win)
    end do
    call close_window(inner)
    call close_window(outer)
  end subroutine locks_on_two_windows

  subroutine own_lock_guards_stores()
    type(window) :: w
    integer, asynchronous :: seen(2)
    integer :: round
    call open_window(w, 2, 4)
    do round = 1, 30
      call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w%win)
      w%ints(0) = round
      call MPI_Win_sync(w%win)
      w%ints(1) = round
      call MPI_Win_unlock(rank, w%win)
      call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win)
      call MPI_Get(seen, 2, MPI_INTEGER, next, at(w, next, 0), 2, MPI_INTEGER, w%win)
      call MPI_Win_unlock(next, w%win)
      call check(seen(1) == seen(2), "both stores or neither")
    end do
    call close_window(w)
  end subroutine own_lock_guards_stores

  subroutine no_locks_needs_nocheck()
    type(window) :: w
    type(MPI_Info) :: hints
    integer :: code
    call MPI_Info_create(hints)
    call MPI_Info_set(hints, "no_locks", "true")
    call open_window(w, 1, 4, hints)
    call MPI_Info_free(hints)
    call MPI_Win_set_errhandler(w%win, MPI_ERRORS_RETURN)
    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win, code)
    call check_error(code, MPI_ERR_RMA_SYNC, "no_locks")
    call MPI_Win_lock_all(0, w%win, code)
    call check_error(code, MPI_ERR_RMA_SYNC)
    call MPI_Win_set_errhandler(w%win, MPI_ERRORS_ARE_FATAL)
    call MPI_Win_lock(MPI_LOCK_SHARED, next, MPI_MODE_NOCHECK, w%win)
    call check(add(w, next, 5) == 0, "the first sum")
    call check(add(w, next, 0) == 5, "the second sum")
    call MPI_Win_unlock(next, w%win)
    call close_window(w)
  end subroutine no_locks_needs_nocheck

  !> Rank 0 polls one window while the others first need it on another.
  subroutine progress_covers_all_windows()
    type(window) :: polled, other
    real(real64) :: deadline
    call open_window(polled, 1, 4)
    call open_window(other, 1, 4)
    deadline = MPI_Wtime() + 60
    call MPI_Win_lock_all(0, polled%win)
    call lock_root(other, exclusive)
    call check(add(other, 0, 1) < ranks, "each rank counts once")
    call unlock_root(other, exclusive)
    call check(add(polled, 0, 1) < ranks, "each rank reports once")
    do while (rank == 0)
      if (add(polled, 0, 0) == ranks) exit
      call check(MPI_Wtime() < deadline, "the others never reported")
    end do
    call MPI_Win_unlock_all(polled%win)
    call check(rank /= 0 .or. other%ints(0) == ranks, "all have counted")
    call close_window(other)
    call close_window(polled)
  end subroutine progress_covers_all_windows

  subroutine unflushed_put_arrives()
    type(window) :: w
    real(real64) :: deadline
    call open_window(w, 1, 4)
    deadline = MPI_Wtime() + 60
    call MPI_Win_lock_all(0, w%win)
    call MPI_Put(1, 1, MPI_INTEGER, next, at(w, next, 0), 1, MPI_INTEGER, w%win)
    call MPI_Win_flush_local(next, w%win)
    do while (w%ints(0) == 0)
      call check(MPI_Wtime() < deadline, "the put never arrived")
      call MPI_Win_sync(w%win)
    end do
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine unflushed_put_arrives
end module locks
