!> Transfers that also add to a counter at their target.
module notified
  use windows
  implicit none (type, external)
  private
  public :: run_notified

contains

  subroutine run_notified()
    call run("notified_forms", notified_forms, every_flavor)
    call run("notified_counters", notified_counters, every_flavor)
    call run("notified_visibility", notified_visibility, every_flavor)
    call run("notified_errors", notified_errors, every_flavor)
  end subroutine run_notified

  !> Each of the eight forms moves its data, and counts once on a counter of its own.
  subroutine notified_forms()
    type(MPI_Datatype), parameter :: t = MPI_INTEGER
    type(window) :: w
    type(MPI_Request) :: requests(4)
    integer, asynchronous :: sent(4), seen(4)
    integer(MPI_COUNT_KIND) :: counted
    integer :: i
    call open_window(w, 8, 4)
    w%ints = 100
    sent = from(rank + 1, 4)
    call MPIX_Win_set_num_notify(w%win, MPI_INFO_NULL, 8)
    call MPI_Win_lock_all(0, w%win)
    call settle(w)
    call MPIX_Put_notify(sent, 1, t, next, at(w, next, 0), 1, t, 0, w%win)
    call MPIX_Get_notify(seen(1), 1, t, next, at(w, next, 1), 1, t, 1, w%win)
    call MPIX_Accumulate_notify(sent, 1, t, next, at(w, next, 2), 1, t, MPI_SUM, 2, w%win)
    call MPIX_Get_accumulate_notify(sent, 1, t, seen(2), 1, t, next, at(w, next, 3), 1, t, &
                                    MPI_SUM, 3, w%win)
    call MPIX_Rput_notify(sent, 1, t, next, at(w, next, 4), 1, t, 4, w%win, requests(1))
    call MPIX_Rget_notify(seen(3), 1, t, next, at(w, next, 5), 1, t, 5, w%win, requests(2))
    call MPIX_Raccumulate_notify(sent, 1, t, next, at(w, next, 6), 1, t, MPI_SUM, 6, w%win, &
                                 requests(3))
    call MPIX_Rget_accumulate_notify(sent, 1, t, seen(4), 1, t, next, at(w, next, 7), 1, t, &
                                     MPI_SUM, 7, w%win, requests(4))
    call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE)
    do i = 0, 7
      call MPIX_Win_wait_notify_value(w%win, i, 1_MPI_COUNT_KIND, counted)
      call check(counted == 1, "one notification each")
    end do
    call check(all(w%ints(:3) == [0, 99 - previous, 100, 100] + previous + 1), "the plain forms")
    call check(all(w%ints(4:) == w%ints(:3)), "the request forms")
    call MPI_Win_unlock_all(w%win)
    call check(all(seen == 100), "what was fetched")
    call close_window(w)
  end subroutine notified_forms

  subroutine notified_counters()
    type(window) :: w
    integer(MPI_COUNT_KIND) :: counted
    integer :: counters, i
    call open_window(w, 1, 4)
    call MPIX_Win_set_num_notify(w%win, MPI_INFO_NULL, rank + 2)
    call MPIX_Win_get_num_notify(w%win, next, counters)
    call check(counters == next + 2, "each rank has its own number")
    call MPI_Win_lock_all(0, w%win)
    do i = 1, 3
      call MPIX_Put_notify(MPI_BOTTOM, 0, MPI_INTEGER, next, at(w, next, 0), 0, MPI_INTEGER, 1, &
                           w%win)
    end do
    call settle(w)
    call MPIX_Win_get_notify_value(w%win, 0, counted)
    call check(counted == 0, "an unused counter")
    call MPIX_Win_reset_notify_value(w%win, 1, counted)
    call check(counted == 3, "transfers of no bytes count")
    call MPIX_Win_get_notify_value(w%win, 1, counted)
    call check(counted == 0, "after the reset")
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine notified_counters

  !> Whenever a count is visible, so are the data of that many puts, which are array sections.
  subroutine notified_visibility()
    integer, parameter :: rounds = 200, length = 40
    type(window) :: w
    integer, asynchronous :: sent(2 * length, rounds)
    integer(MPI_COUNT_KIND) :: counted
    integer :: round
    call open_window(w, rounds * length, 4)
    sent = spread(from(1, rounds), 1, 2 * length)
    call MPIX_Win_set_num_notify(w%win, MPI_INFO_NULL, 1)
    call MPI_Win_lock_all(0, w%win)
    do round = 1, rounds
      call MPIX_Put_notify(sent(::2, round), length, MPI_INTEGER, next, &
                           at(w, next, (round - 1) * length), length, MPI_INTEGER, 0, w%win)
      call MPIX_Win_wait_notify_value(w%win, 0, int(round, MPI_COUNT_KIND), counted)
      call check(counted >= round, "the threshold")
      call check(all(w%ints((counted - 1) * length:counted * length - 1) == counted), "the data")
    end do
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine notified_visibility

  subroutine notified_errors()
    type(window) :: w
    integer(MPI_COUNT_KIND) :: counted
    integer :: code
    call open_window(w, 1, 4)
    call MPI_Win_set_errhandler(w%win, MPI_ERRORS_RETURN)
    call MPIX_Win_set_num_notify(w%win, MPI_INFO_NULL, 2)
    call MPIX_Put_notify(5, 1, MPI_INTEGER, next, at(w, next, 0), 1, MPI_INTEGER, 0, w%win, code)
    call check_error(code, MPI_ERR_RMA_SYNC)
    call MPI_Win_lock_all(0, w%win)
    call MPIX_Put_notify(5, 1, MPI_INTEGER, next, at(w, next, 0), 1, MPI_INTEGER, 2, w%win, code)
    call check_error(code, MPI_ERR_ARG)
    call settle(w)
    call MPIX_Win_get_notify_value(w%win, 0, counted)
    call check(counted == 0 .and. w%ints(0) == 0, "nothing changed")
    call MPI_Win_unlock_all(w%win)
    call close_window(w)
  end subroutine notified_errors
end module notified
