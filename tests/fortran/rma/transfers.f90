!> Puts and gets of contiguous data.
module transfers
  use windows
  implicit none (type, external)
  private
  public :: run_transfers

contains

  subroutine run_transfers()
    call run("put_get_fence", put_get_fence, every_flavor)
    call run("put_get_sizes", put_get_sizes, every_flavor)
    call run("displacement_units", displacement_units, fixed)
    call run("tiny_window", tiny_window, every_flavor)
    call run("zero_size_transfers", zero_size_transfers, every_flavor)
    call run("proc_null_target", proc_null_target, every_flavor)
    call run("request_operations", request_operations, every_flavor)
    call run("requests_in_fence", requests_in_fence, every_flavor)
  end subroutine run_transfers

  subroutine put_get_fence()
    type(window) :: w
    integer, asynchronous :: sent(0:ranks - 1), fetched(ranks)
    integer :: other
    call open_window(w, ranks, 4)
    sent = from(100 * rank + 1, ranks)
    call MPI_Win_fence(MPI_MODE_NOPRECEDE, w%win)
    do other = 0, ranks - 1
      call MPI_Put(sent(other), 1, MPI_INTEGER, other, at(w, other, rank), 1, MPI_INTEGER, w%win)
    end do
    call MPI_Win_fence(ior(MPI_MODE_NOSTORE, MPI_MODE_NOPUT), w%win)
    call check(all(w%ints == 100 * from(0, ranks) + rank + 1), "a put from each rank")
    call MPI_Get(fetched, ranks, MPI_INTEGER, next, at(w, next, 0), ranks, MPI_INTEGER, w%win)
    call MPI_Win_fence(MPI_MODE_NOSUCCEED, w%win)
    call check(all(fetched == 100 * from(0, ranks) + next + 1), "the get")
    call close_window(w)
  end subroutine put_get_fence

  !> Sizes on both sides of a word, a cache line, a page and a message, at an odd offset.
  subroutine put_get_sizes()
    integer, parameter :: sizes(*) = [1, 3, 8, 17, 64, 1000, 4097, 70001, 1100003]
    integer, parameter :: offset = 5, room = 1100016
    type(window) :: w
    integer(int8), allocatable, asynchronous :: sent(:), fetched(:)
    integer :: s, n
    call open_window(w, room, 1)
    allocate (sent(room), fetched(room))
    call MPI_Win_lock_all(0, w%win)
    do s = 1, size(sizes)
      n = sizes(s)
      sent(:n) = int(1 + modulo(from(s + rank, n), 127), int8)
      call MPI_Put(sent, n, MPI_BYTE, next, at(w, next, offset), n, MPI_BYTE, w%win)
      call settle(w)
      call check(all(w%bytes(offset:offset + n - 1) == 1 + modulo(from(s + previous, n), 127)), &
                 "put")
      call check(w%bytes(offset - 1) == 0 .and. w%bytes(offset + n) == 0, "the put's neighbours")
      fetched(n + 1) = 0
      call MPI_Get(fetched, n, MPI_BYTE, next, at(w, next, offset), n, MPI_BYTE, w%win)
      call settle(w)
      call check(all(fetched(:n) == sent(:n)) .and. fetched(n + 1) == 0, "get")
    end do
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine put_get_sizes

  !> A displacement counts the target's unit, not the origin's.
  subroutine displacement_units()
    type(window) :: w
    integer, asynchronous :: sent
    call open_window(w, 4, (rank + 1) * 4)
    sent = 7 + rank
    call MPI_Win_fence(0, w%win)
    call MPI_Put(sent, 1, MPI_INTEGER, next, 3_aint, 1, MPI_INTEGER, w%win)
    call MPI_Win_fence(0, w%win)
    call check(w%ints(3 * (rank + 1)) == 7 + previous .and. count(w%ints /= 0) == 1, "the place")
    call close_window(w)
  end subroutine displacement_units

  !> Four bytes on rank 0, and nothing on the others.
  subroutine tiny_window()
    type(window) :: w
    integer, asynchronous :: share, total
    call open_window(w, merge(1, 0, rank == 0), 4)
    share = rank + 1
    call MPI_Win_fence(0, w%win)
    call MPI_Accumulate(share, 1, MPI_INTEGER, 0, at(w, 0, 0), 1, MPI_INTEGER, MPI_SUM, w%win)
    call MPI_Win_fence(0, w%win)
    call MPI_Get(total, 1, MPI_INTEGER, 0, at(w, 0, 0), 1, MPI_INTEGER, w%win)
    call MPI_Win_fence(0, w%win)
    call check(2 * total == ranks * (ranks + 1), "the total")
    call close_window(w)
  end subroutine tiny_window

  !> They take empty arrays and types that do not match.
  subroutine zero_size_transfers()
    type(window) :: w
    type(MPI_Request) :: request
    integer :: empty(0), some(4)
    integer(aint) :: place
    call open_window(w, 1, 4)
    place = at(w, next, 0)
    call MPI_Win_lock_all(0, w%win)
    call MPI_Put(empty, 0, MPI_INTEGER, next, place, 0, MPI_REAL8, w%win)
    call MPI_Get(some(3:2:2), 0, MPI_REAL8, next, place, 0, MPI_INTEGER, w%win)
    call MPI_Accumulate(MPI_BOTTOM, 0, MPI_INTEGER, next, place, 0, MPI_REAL8, MPI_SUM, w%win)
    call MPI_Get_accumulate(empty, 0, MPI_INTEGER, some(::2), 0, MPI_INTEGER, next, place, 0, &
                            MPI_INTEGER, MPI_SUM, w%win)
    call MPI_Rput(empty, 0, MPI_INTEGER, next, place, 0, MPI_INTEGER, w%win, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(request == MPI_REQUEST_NULL, "the request ends")
    call settle(w)
    call check(w%ints(0) == 0, "nothing was written")
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine zero_size_transfers

  subroutine proc_null_target()
    integer, parameter :: none = MPI_PROC_NULL
    type(window) :: w
    type(MPI_Request) :: request
    integer, asynchronous :: fetched
    call open_window(w, 1, 4)
    fetched = -1
    call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, none, 0, w%win)
    call MPI_Put(5, 1, MPI_INTEGER, none, 0_aint, 1, MPI_INTEGER, w%win)
    call MPI_Get(fetched, 1, MPI_INTEGER, none, 0_aint, 1, MPI_INTEGER, w%win)
    call MPI_Accumulate(5, 1, MPI_INTEGER, none, 0_aint, 1, MPI_INTEGER, MPI_SUM, w%win)
    call MPI_Fetch_and_op(5, fetched, MPI_INTEGER, none, 0_aint, MPI_SUM, w%win)
    call MPI_Compare_and_swap(5, 5, fetched, MPI_INTEGER, none, 0_aint, w%win)
    call MPI_Rget(fetched, 1, MPI_INTEGER, none, 0_aint, 1, MPI_INTEGER, w%win, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call MPI_Win_flush(none, w%win)
    call MPI_Win_unlock(none, w%win)
    call MPI_Barrier(comm)
    call check(fetched == -1 .and. w%ints(0) == 0, "nothing moved")
    call close_window(w)
  end subroutine proc_null_target

  !> A finished request frees the origin's buffer, or has filled the result's.
  subroutine request_operations()
    integer, parameter :: n = 3000
    type(window) :: w
    type(MPI_Request) :: requests(1)
    integer, asynchronous :: sent(n), fetched(n)
    integer(aint) :: place
    logical :: done
    call open_window(w, n, 4)
    place = at(w, next, 0)
    call MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w%win)
    sent = from(rank, n)
    call MPI_Rput(sent, n, MPI_INTEGER, next, place, n, MPI_INTEGER, w%win, requests(1))
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    sent = 10
    call MPI_Win_flush(next, w%win)
    call MPI_Raccumulate(sent, n, MPI_INTEGER, next, place, n, MPI_INTEGER, MPI_SUM, w%win, &
                         requests(1))
    done = .false.
    do while (.not. done)
      call MPI_Test(requests(1), done, MPI_STATUS_IGNORE)
    end do
    sent = 200
    call MPI_Rget_accumulate(sent, n, MPI_INTEGER, fetched, n, MPI_INTEGER, next, place, n, &
                             MPI_INTEGER, MPI_SUM, w%win, requests(1))
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    call check(all(fetched == from(rank + 10, n)), "after the put and the accumulate")
    call MPI_Win_flush(next, w%win)
    call MPI_Rget(fetched, n, MPI_INTEGER, next, place, n, MPI_INTEGER, w%win, requests(1))
    call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE)
    call check(all(fetched == from(rank + 210, n)), "after all three")
    call MPI_Win_unlock(next, w%win)
    call close_window(w)
  end subroutine request_operations

  !> The requests are waited on after their epochs have closed.
  subroutine requests_in_fence()
    type(window) :: w
    type(MPI_Request) :: requests(2)
    integer, asynchronous :: sent, fetched
    call open_window(w, 1, 4)
    sent = 40 + rank
    fetched = 0
    call MPI_Win_fence(0, w%win)
    call MPI_Rput(sent, 1, MPI_INTEGER, next, at(w, next, 0), 1, MPI_INTEGER, w%win, requests(1))
    call MPI_Win_fence(0, w%win)
    call MPI_Rget(fetched, 1, MPI_INTEGER, next, at(w, next, 0), 1, MPI_INTEGER, w%win, requests(2))
    call MPI_Win_fence(0, w%win)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(fetched == sent .and. w%ints(0) == 40 + previous, "both transfers")
    call close_window(w)
  end subroutine requests_in_fence
end module transfers
