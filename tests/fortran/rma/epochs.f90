!> Each kind of synchronisation, and changes from one kind to another.
module epochs
  use windows
  implicit none (type, external)
  private
  public :: run_epochs

contains

  subroutine run_epochs()
    call run("post_start_ring", post_start_ring, every_flavor)
    call run("post_start_empty_groups", post_start_empty_groups, every_flavor)
    call run("exclusive_lock_counter", exclusive_lock_counter, every_flavor)
    call run("lock_all_flushes", lock_all_flushes, every_flavor)
    call run("lock_or_start_after_fence", lock_or_start_after_fence, every_flavor)
    call run("progress_without_target", progress_without_target, every_flavor)
  end subroutine run_epochs

  subroutine add_one(w, owner)
    type(window), intent(in) :: w
    integer, intent(in) :: owner
    call MPI_Accumulate(1, 1, MPI_INTEGER, owner, at(w, owner, 0), 1, MPI_INTEGER, MPI_SUM, w%win)
  end subroutine add_one

  subroutine post_start_ring()
    type(window) :: w
    type(MPI_Group) :: origins, targets
    integer, asynchronous :: sent
    integer :: round
    logical :: done
    call open_window(w, 1, 4)
    origins = group_of(previous)
    targets = group_of(next)
    do round = 1, 6
      sent = 100 * round + rank
      w%ints(0) = -1
      call MPI_Win_post(origins, 0, w%win)
      call MPI_Win_start(targets, 0, w%win)
      call MPI_Put(sent, 1, MPI_INTEGER, next, at(w, next, 0), 1, MPI_INTEGER, w%win)
      call MPI_Win_complete(w%win)
      done = modulo(round, 2) == 1
      if (done) call MPI_Win_wait(w%win)
      do while (.not. done)
        call MPI_Win_test(w%win, done)
      end do
      call check(w%ints(0) == 100 * round + previous, "the put of this round")
    end do
    call MPI_Group_free(origins)
    call MPI_Group_free(targets)
    call close_window(w)
  end subroutine post_start_ring

  !> Only rank 0 is exposed, to everyone. The others post to the empty group.
  subroutine post_start_empty_groups()
    type(window) :: w
    type(MPI_Group) :: everyone, root
    call open_window(w, 1, 4)
    root = group_of(0)
    call MPI_Win_get_group(w%win, everyone)
    call MPI_Win_start(MPI_GROUP_EMPTY, 0, w%win)
    call MPI_Win_complete(w%win)
    call MPI_Win_post(merge(everyone, MPI_GROUP_EMPTY, rank == 0), 0, w%win)
    call MPI_Win_start(root, 0, w%win)
    call add_one(w, 0)
    call MPI_Win_complete(w%win)
    call MPI_Win_wait(w%win)
    call check(w%ints(0) == merge(ranks, 0, rank == 0), "the sum")
    call MPI_Group_free(everyone)
    call MPI_Group_free(root)
    call close_window(w)
  end subroutine post_start_empty_groups

  !> A get and a put make an increment, which only the lock keeps whole.
  subroutine exclusive_lock_counter()
    type(window) :: w
    integer, asynchronous :: counter
    integer :: round
    call open_window(w, 1, 4)
    do round = 1, 20
      call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w%win)
      call MPI_Get(counter, 1, MPI_INTEGER, 0, at(w, 0, 0), 1, MPI_INTEGER, w%win)
      call MPI_Win_flush(0, w%win)
      counter = counter + 1
      call MPI_Put(counter, 1, MPI_INTEGER, 0, at(w, 0, 0), 1, MPI_INTEGER, w%win)
      call MPI_Win_unlock(0, w%win)
    end do
    call MPI_Barrier(comm)
    call MPI_Win_lock(MPI_LOCK_SHARED, 0, MPI_MODE_NOCHECK, w%win)
    call MPI_Get(counter, 1, MPI_INTEGER, 0, at(w, 0, 0), 1, MPI_INTEGER, w%win)
    call MPI_Win_unlock(0, w%win)
    call check(counter == 20 * ranks, "no increment is lost")
    call close_window(w)
  end subroutine exclusive_lock_counter

  !> After each kind of flush, the origin's buffer may change.
  subroutine lock_all_flushes()
    type(window) :: w
    integer, asynchronous :: number
    integer :: i
    call open_window(w, 4, 4)
    call MPI_Win_lock_all(0, w%win)
    do i = 0, 3
      number = 10 * rank + i + 1
      call MPI_Put(number, 1, MPI_INTEGER, next, at(w, next, i), 1, MPI_INTEGER, w%win)
      if (i == 0) call MPI_Win_flush_local(next, w%win)
      if (i == 1) call MPI_Win_flush_local_all(w%win)
      if (i == 2) call MPI_Win_flush(next, w%win)
      if (i == 3) call MPI_Win_flush_all(w%win)
    end do
    call MPI_Barrier(comm)
    call MPI_Win_sync(w%win)
    call check(all(w%ints == from(10 * previous + 1, 4)), "four puts")
    call MPI_Get(number, 1, MPI_INTEGER, next, at(w, next, 0), 1, MPI_INTEGER, w%win)
    call MPI_Win_flush_local(next, w%win)
    call check(number == 10 * rank + 1, "a get after a local flush")
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine lock_all_flushes

  !> A fence that no operation follows opens no epoch.
  subroutine lock_or_start_after_fence()
    type(window) :: w
    type(MPI_Group) :: origins, targets
    call open_window(w, 1, 4)
    origins = group_of(previous)
    targets = group_of(next)
    call MPI_Win_fence(0, w%win)
    call add_one(w, next)
    call MPI_Win_fence(0, w%win)
    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win)
    call add_one(w, next)
    call MPI_Win_unlock(next, w%win)
    call MPI_Barrier(comm)
    call MPI_Win_fence(0, w%win)
    call MPI_Win_post(origins, 0, w%win)
    call MPI_Win_start(targets, 0, w%win)
    call add_one(w, next)
    call MPI_Win_complete(w%win)
    call MPI_Win_wait(w%win)
    call check(w%ints(0) == 3, "one addition in each epoch")
    call MPI_Group_free(origins)
    call MPI_Group_free(targets)
    call close_window(w)
  end subroutine lock_or_start_after_fence

  !> Rank 0 makes no MPI call until every other rank has locked, read and added to its memory.
  subroutine progress_without_target()
    type(window) :: w
    integer, pointer, volatile :: arrivals
    integer, asynchronous :: seen
    integer(int64) :: begun, now, second
    call open_window(w, 2, 4)
    if (rank == 0) then
      arrivals => w%ints(0)
      call system_clock(begun, second)
      do while (arrivals < ranks - 1)
        call system_clock(now)
        call check(now - begun < 60 * second, "the others finish without their target")
      end do
    else
      seen = -1
      call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w%win)
      call MPI_Get(seen, 1, MPI_INTEGER, 0, at(w, 0, 1), 1, MPI_INTEGER, w%win)
      call MPI_Win_flush(0, w%win)
      call check(seen == 0, "the get")
      call MPI_Fetch_and_op(1, seen, MPI_INTEGER, 0, at(w, 0, 0), MPI_SUM, w%win)
      call MPI_Win_unlock(0, w%win)
    end if
    call close_window(w)
  end subroutine progress_without_target
end module epochs
