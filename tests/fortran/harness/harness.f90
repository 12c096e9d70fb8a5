!> Runs named scenarios, each on a communicator of its own, and aborts at the first failed check.
module harness
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mpi_f08
  implicit none (type, external)
  public

  integer, parameter :: aint = MPI_ADDRESS_KIND
  integer, parameter :: on_allocate = 1, on_shared = 2, on_heap = 3, on_alloc_mem = 4, &
                        on_static = 5, on_dynamic = 6
  integer, parameter :: once(1) = [0]
  integer, parameter :: fixed(5) = [on_allocate, on_shared, on_heap, on_alloc_mem, on_static]
  integer, parameter :: every_flavor(6) = [fixed, on_dynamic]
  !> The static memory serves one window at a time.
  integer, parameter :: several_at_once(5) = [fixed(:4), on_dynamic]

  type(MPI_Comm), protected :: comm
  integer, protected :: rank, ranks, next, previous, flavor

  character(len=64), private :: running
  integer, private :: runs = 0

  abstract interface
    subroutine scenario()
      implicit none (type, external)
    end subroutine scenario
  end interface

contains

  subroutine start()
    integer :: provided
    call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
  end subroutine start

  subroutine finish()
    call MPI_Finalize()
    if (runs == 0) error stop "no scenario has that name"
    if (rank == 0) print "(i0, a)", runs, " runs passed"
  end subroutine finish

  !> Skips the scenario if the command line names another.
  subroutine run(name, body, flavors)
    character(len=*), intent(in) :: name
    procedure(scenario) :: body
    integer, intent(in) :: flavors(:)
    character(len=64) :: wanted
    integer :: i

    call get_command_argument(1, wanted)
    if (wanted /= "" .and. wanted /= name) return
    running = name
    do i = 1, size(flavors)
      flavor = flavors(i)
      if (flavor == on_shared) then
        call MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, comm)
      else
        call MPI_Comm_dup(MPI_COMM_WORLD, comm)
      end if
      call MPI_Comm_rank(comm, rank)
      call MPI_Comm_size(comm, ranks)
      next = modulo(rank + 1, ranks)
      previous = modulo(rank - 1, ranks)
      call body()
      call MPI_Comm_free(comm)
      call MPI_Barrier(MPI_COMM_WORLD)
      runs = runs + 1
    end do
    call report_passed(name)
  end subroutine run

  !> For tests/c/check_mirrors.py.
  subroutine report_passed(name)
    character(len=*), intent(in) :: name
    character(len=4096) :: path
    integer :: report, world_rank
    call get_environment_variable("PASSED_SCENARIOS", path)
    call MPI_Comm_rank(MPI_COMM_WORLD, world_rank)
    if (path == "" .or. world_rank /= 0) return
    open (newunit=report, file=path, action="write", position="append")
    write (report, "(a)") name
    close (report)
  end subroutine report_passed

  recursive subroutine check(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (holds) return
    write (error_unit, "(3a, i0, a, i0, 2a)") "FAILED ", trim(running), ", flavour ", flavor, &
      ", rank ", rank, ": ", what
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine check

  !> Checks an error code's class, and that its message contains `cause`.
  recursive subroutine check_error(code, expected, cause)
    integer, intent(in) :: code, expected
    character(len=*), intent(in), optional :: cause
    character(len=MPI_MAX_ERROR_STRING) :: message, wanted
    integer :: actual, length
    call MPI_Error_class(code, actual)
    call MPI_Error_string(code, message, length)
    call MPI_Error_string(expected, wanted, length)
    call check(actual == expected, "got '" // trim(message) // "' for '" // trim(wanted) // "'")
    if (present(cause)) call check(index(message, cause) > 0, trim(message) // " lacks " // cause)
  end subroutine check_error

  !> The integers from `first`, `length` of them.
  pure function from(first, length) result(numbers)
    integer, intent(in) :: first, length
    integer :: numbers(length), i
    numbers = [(first + i, i = 0, length - 1)]
  end function from
end module harness
