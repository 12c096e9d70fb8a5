!> Array sections as the buffers of one-sided and point-to-point calls.
module sections
  use windows
  implicit none (type, external)
  private
  public :: run_sections

  type, bind(c) :: particle
    integer(MPI_INTEGER_KIND) :: label
    integer(MPI_COUNT_KIND) :: mass
  end type particle

contains

  subroutine run_sections()
    call run("section_with_every_count", section_with_every_count, [on_allocate, on_heap])
    call run("random_sections", random_sections, once)
    call run("sections_outlast_the_call", sections_outlast_the_call, once)
    call run("datatype_over_section", datatype_over_section, [on_allocate, on_heap])
    call run("section_of_derived_type", section_of_derived_type, once)
    call run("sections_from_threads", sections_from_threads, once)
    call run("section_errors", section_errors, [on_allocate])
  end subroutine run_sections

  !> Every count up to the section's size moves that many elements, in array element order.
  subroutine section_with_every_count()
    type(window) :: w
    integer, asynchronous :: a(20, 3), b(20, 3)
    integer :: expected(30), n
    call open_window(w, 30, 4)
    a = reshape(from(1, 60), shape(a))
    expected = pack(a(1:20:2, :), .true.)
    do n = 0, 30
      b = 0
      call MPI_Win_fence(0, w%win)
      call MPI_Put(a(1:20:2, :), n, MPI_INTEGER, next, 0_aint, n, MPI_INTEGER, w%win)
      call MPI_Win_fence(0, w%win)
      call check(all(w%ints(:n - 1) == expected(:n)) .and. all(w%ints(n:) == 0), "the put")
      call MPI_Get(b(18:1:-2, :), min(n, 27), MPI_INTEGER, next, 0_aint, min(n, 27), MPI_INTEGER, &
                   w%win)
      call MPI_Win_fence(0, w%win)
      call check(all(pack(b(18:1:-2, :), .true.) == w%ints(:26)), "the get")
      call check(count(b /= 0) == min(n, 27), "the gaps")
    end do
    call close_window(w)
  end subroutine section_with_every_count

  integer function random_up_to(limit)
    integer, intent(in) :: limit
    real :: fraction
    call random_number(fraction)
    random_up_to = 1 + int(fraction * limit)
  end function random_up_to

  !> More shapes than the cache of datatypes holds, against the compiler's own copies.
  subroutine random_sections()
    integer, parameter :: side = 6
    integer, target :: a(side, side, side), b(side, side, side)
    integer, pointer :: source(:, :, :), sink(:, :, :)
    integer :: copy(side**3), first(3), last(3), step(3), trial, axis, n, seeds
    call random_seed(size=seeds)
    call random_seed(put=from(7 + rank, seeds))
    a = reshape(from(1, size(a)), shape(a))
    do trial = 1, 2500
      do axis = 1, 3
        first(axis) = random_up_to(side)
        last(axis) = random_up_to(side)
        step(axis) = sign(random_up_to(2), last(axis) - first(axis))
      end do
      source => a(first(1):last(1):step(1), first(2):last(2):step(2), first(3):last(3):step(3))
      sink => b(first(1):last(1):step(1), first(2):last(2):step(2), first(3):last(3):step(3))
      n = random_up_to(size(source))
      b = 0
      call MPI_Sendrecv(source, n, MPI_INTEGER, rank, 0, copy, n, MPI_INTEGER, rank, 0, comm, &
                        MPI_STATUS_IGNORE)
      call check(all(copy(:n) == reshape(source, [n])), "sending")
      call MPI_Sendrecv(copy, n, MPI_INTEGER, rank, 0, sink, n, MPI_INTEGER, rank, 0, comm, &
                        MPI_STATUS_IGNORE)
      call check(all(copy(:n) == reshape(sink, [n])) .and. count(b /= 0) == n, "receiving")
    end do
  end subroutine random_sections

  !> The data arrive long after the call, when a temporary would be gone.
  subroutine sections_outlast_the_call()
    type(particle), asynchronous :: particles(5)
    character(len=4), asynchronous :: words(3)
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)
    integer :: received
    particles = particle(-1, -1)
    words = "...."
    call MPI_Irecv(particles%label, 5, MPI_INTEGER, previous, 1, comm, requests(1))
    call MPI_Irecv(words(::2), 8, MPI_CHARACTER, previous, 2, comm, requests(2))
    call MPI_Barrier(comm)
    call MPI_Send([1, 2, 3, 4], 4, MPI_INTEGER, next, 1, comm)
    call MPI_Send("leftover", 8, MPI_CHARACTER, next, 2, comm)
    call MPI_Waitall(2, requests, statuses)
    call check(all(particles%label == [1, 2, 3, 4, -1] .and. particles%mass == -1), "a component")
    call check(all(words == ["left", "....", "over"]), "strings")
    call MPI_Get_count(statuses(1), MPI_INTEGER, received)
    call check(received == 4, "the count")
  end subroutine sections_outlast_the_call

  !> A datatype selects from the section as if the section were contiguous.
  subroutine datatype_over_section()
    type(window) :: w
    type(MPI_Datatype) :: thirds
    integer, asynchronous :: a(400)
    call open_window(w, 60, 4)
    a = from(1, 400)
    call MPI_Type_vector(30, 1, 3, MPI_INTEGER, thirds)
    call MPI_Type_commit(thirds)
    call MPI_Win_fence(0, w%win)
    call MPI_Accumulate(a(::2), 2, thirds, next, 0_aint, 60, MPI_INTEGER, MPI_SUM, w%win)
    call MPI_Type_free(thirds)
    call MPI_Win_fence(0, w%win)
    call check(all(w%ints == [a(1:175:6), a(177:351:6)]), "every third of every second")
    call close_window(w)
  end subroutine datatype_over_section

  subroutine section_of_derived_type()
    type(particle) :: sent(6), received(3)
    type(MPI_Datatype) :: one, two
    integer :: i
    sent = [(particle(i, 10 * i), i = 1, 6)]
    call MPI_Type_create_struct(2, [1, 1], [0_aint, 8_aint], [MPI_INTEGER, MPI_COUNT], one)
    call MPI_Type_contiguous(2, one, two)
    call MPI_Type_commit(one)
    call MPI_Type_commit(two)
    call MPI_Sendrecv(sent(::2), 3, one, next, 0, received, 3, one, previous, 0, comm, &
                      MPI_STATUS_IGNORE)
    call check(all(received%label == [1, 3, 5] .and. received%mass == [10, 30, 50]), "elements")
    call MPI_Sendrecv(sent(::3), 1, two, next, 0, received, 2, one, previous, 0, comm, &
                      MPI_STATUS_IGNORE)
    call check(all(received%label == [1, 4, 5] .and. received%mass == [10, 40, 50]), "a pair")
    call MPI_Type_free(one)
    call MPI_Type_free(two)
  end subroutine section_of_derived_type

  subroutine sections_from_threads()
    integer :: a(600), b(600), tag, n
    !$omp parallel do num_threads(4) private(a, b, n)
    do tag = 1, 4
      a = from(1000 * tag, size(a))
      do n = 1, 100
        b = 0
        call MPI_Sendrecv(a(::tag + 1), n, MPI_INTEGER, rank, tag, b(::2), n, MPI_INTEGER, rank, &
                          tag, comm, MPI_STATUS_IGNORE)
        call check(all(b(:2 * n:2) == a(:n * (tag + 1):tag + 1)), "each thread's own data")
      end do
    end do
  end subroutine sections_from_threads

  subroutine section_errors()
    type(window) :: w
    type(MPI_Win) :: win
    integer :: a(20), b(20), code
    a = 1
    call open_window(w, 20, 4)
    call MPI_Win_set_errhandler(w%win, MPI_ERRORS_RETURN)
    call MPI_Win_fence(0, w%win)
    call MPI_Put(a(::2), 11, MPI_INTEGER, next, 0_aint, 11, MPI_INTEGER, w%win, code)
    call check_error(code, MPI_ERR_COUNT, "holds 40 bytes, but the transfer spans bytes 0 to 44")
    call MPI_Fetch_and_op(a(::2), b, MPI_2INTEGER, next, 0_aint, MPI_MAXLOC, w%win, code)
    call check_error(code, MPI_ERR_BUFFER, "origin_addr must hold one item of 8 bytes")
    call MPI_Win_fence(0, w%win)
    call check(all(w%ints == 0), "nothing was written")
    call close_window(w)

    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    call MPI_Win_create(a(::2), 40_aint, 4, MPI_INFO_NULL, comm, win, code)
    call check_error(code, MPI_ERR_BUFFER, "MPI_Win_create: base must be contiguous")
    call MPI_Win_create_dynamic(MPI_INFO_NULL, comm, win)
    call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN)
    call MPI_Win_attach(win, a(::2), 40_aint, code)
    call check_error(code, MPI_ERR_BUFFER, "10 pieces of 4 bytes")
    call MPI_Win_free(win)
  end subroutine section_errors
end module sections
