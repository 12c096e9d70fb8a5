!> Calls from several OpenMP threads of a rank at once.
module threads
  use windows
  implicit none (type, external)
  private
  public :: run_threads

  integer, parameter :: rounds = 20

contains

  subroutine run_threads()
    call run("threads_fetch_and_flush", threads_fetch_and_flush, every_flavor)
    call run("threads_lock_different_targets", threads_lock_different_targets, every_flavor)
    call run("a_wait_blocks_only_its_thread", a_wait_blocks_only_its_thread, several_at_once)
    call run("threads_create_windows", threads_create_windows, once)
    call run("each_thread_keeps_its_own_cause", each_thread_keeps_its_own_cause, once)
  end subroutine run_threads

  subroutine count_and_flush(w, owner)
    type(window), intent(in) :: w
    integer, intent(in) :: owner
    integer, asynchronous :: ticket
    integer :: round, last
    last = -1
    do round = 1, rounds
      call MPI_Fetch_and_op(1, ticket, MPI_INTEGER, owner, at(w, owner, 2048), MPI_SUM, w%win)
      call MPI_Win_flush(owner, w%win)
      call check(ticket > last, "tickets rise")
      last = ticket
    end do
  end subroutine count_and_flush

  subroutine threads_fetch_and_flush()
    integer, parameter :: crowd = 8
    type(window) :: w
    integer :: thread
    call open_window(w, 4096, 4)
    call MPI_Win_lock_all(0, w%win)
    !$omp parallel do num_threads(crowd)
    do thread = 0, crowd - 1
      call count_and_flush(w, modulo(thread, ranks))
    end do
    call settle(w)
    call check(w%ints(2048) == (crowd + ranks - 1 - rank) / ranks * rounds * ranks, "the count")
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine threads_fetch_and_flush

  subroutine increment_under_lock(w, owner)
    type(window), intent(in) :: w
    integer, intent(in) :: owner
    integer, asynchronous :: number
    integer :: round
    do round = 1, rounds
      call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, w%win)
      call MPI_Get(number, 1, MPI_INTEGER, owner, at(w, owner, 0), 1, MPI_INTEGER, w%win)
      call MPI_Win_flush(owner, w%win)
      number = number + 1
      call MPI_Put(number, 1, MPI_INTEGER, owner, at(w, owner, 0), 1, MPI_INTEGER, w%win)
      call MPI_Win_unlock(owner, w%win)
    end do
  end subroutine increment_under_lock

  subroutine threads_lock_different_targets()
    type(window) :: w
    integer :: owner
    call open_window(w, 1, 4)
    !$omp parallel do num_threads(ranks)
    do owner = 0, ranks - 1
      call increment_under_lock(w, owner)
    end do
    call MPI_Barrier(comm)
    call check(w%ints(0) == rounds * ranks, "no increment is lost")
    call close_window(w)
  end subroutine threads_lock_different_targets

  !> Threads 0 and 1 expose a window each, and thread 2 accesses both in turn.
  subroutine expose_or_access(pair, thread)
    type(window), intent(in) :: pair(0:1)
    integer, intent(in) :: thread
    type(MPI_Group) :: group
    integer, asynchronous :: sent
    integer :: round, i, which
    group = group_of(merge(previous, next, thread < 2))
    do round = 1, rounds / 2
      if (thread < 2) then
        call MPI_Win_post(group, 0, pair(thread)%win)
        call MPI_Win_wait(pair(thread)%win)
        call check(pair(thread)%ints(0) == round, "this round's put")
        cycle
      end if
      sent = round
      do i = 0, 1
        which = modulo(round + i, 2)
        call MPI_Win_start(group, 0, pair(which)%win)
        call MPI_Put(sent, 1, MPI_INTEGER, next, at(pair(which), next, 0), 1, MPI_INTEGER, &
                     pair(which)%win)
        call MPI_Win_complete(pair(which)%win)
      end do
    end do
    call MPI_Group_free(group)
  end subroutine expose_or_access

  subroutine a_wait_blocks_only_its_thread()
    type(window) :: pair(0:1)
    integer :: thread
    call open_window(pair(0), 1, 4)
    call open_window(pair(1), 1, 4)
    !$omp parallel do num_threads(3) schedule(static, 1)
    do thread = 0, 2
      call expose_or_access(pair, thread)
    end do
    call close_window(pair(0))
    call close_window(pair(1))
  end subroutine a_wait_blocks_only_its_thread

  subroutine create_use_and_free(own, thread)
    type(MPI_Comm), intent(in) :: own
    integer, intent(in) :: thread
    integer, target, asynchronous :: on_stack(3000), sent
    integer, pointer, asynchronous :: memory(:)
    type(c_ptr) :: base
    type(MPI_Win) :: win
    integer :: round
    do round = 1, 4
      if (modulo(round, 2) == 1) then
        call MPI_Win_allocate(12000_aint, 4, MPI_INFO_NULL, own, base, win)
        call c_f_pointer(base, memory, [3000])
      else
        call MPI_Win_create(on_stack, 12000_aint, 4, MPI_INFO_NULL, own, win)
        memory => on_stack
      end if
      sent = 100 * thread + round
      memory(1501) = -1
      call MPI_Win_fence(0, win)
      call MPI_Put(sent, 1, MPI_INTEGER, next, 1500_aint, 1, MPI_INTEGER, win)
      call MPI_Win_fence(0, win)
      call check(memory(1501) == sent, "this thread's put")
      call MPI_Win_free(win)
    end do
  end subroutine create_use_and_free

  subroutine threads_create_windows()
    type(MPI_Comm) :: comms(3)
    integer :: thread
    do thread = 1, 3
      call MPI_Comm_dup(comm, comms(thread))
    end do
    !$omp parallel do num_threads(3) schedule(static, 1)
    do thread = 1, 3
      call create_use_and_free(comms(thread), thread)
    end do
    do thread = 1, 3
      call MPI_Comm_free(comms(thread))
    end do
  end subroutine threads_create_windows

  !> Both threads fail before either reads its message.
  subroutine each_thread_keeps_its_own_cause()
    character(len=3), parameter :: causes(2) = ["777", "999"]
    integer :: codes(2), thread
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    !$omp parallel num_threads(2)
    !$omp do schedule(static, 1)
    do thread = 1, 2
      call MPI_Send(thread, 0, MPI_INTEGER, 555 + 222 * thread, 0, comm, codes(thread))
    end do
    !$omp do schedule(static, 1)
    do thread = 1, 2
      call check_error(codes(thread), MPI_ERR_RANK, causes(thread))
    end do
    !$omp end parallel
  end subroutine each_thread_keeps_its_own_cause
end module threads
