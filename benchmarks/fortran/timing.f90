!> Times the rows that the command line names, as benchmarks/driver/table.py asks.
module timing
  use, intrinsic :: iso_fortran_env, only: int64, output_unit, real64
  implicit none (type, external)
  private
  public :: measure, report

  abstract interface
    subroutine repeated(times)
      implicit none (type, external)
      integer, intent(in) :: times
    end subroutine repeated
  end interface

contains

  real(real64) function seconds_for(operation, times)
    procedure(repeated) :: operation
    integer, intent(in) :: times
    integer(int64) :: begun, ended, rate
    call system_clock(begun, rate)
    call operation(times)
    call system_clock(ended)
    seconds_for = real(ended - begun, real64) / real(rate, real64)
  end function seconds_for

  !> The nanoseconds for one operation in the median batch, after as long a warm-up.
  real(real64) function measure(operation)
    procedure(repeated) :: operation
    integer, parameter :: batches = 21
    real(real64) :: budget, seconds(batches)
    character(len=32) :: setting
    integer :: times, i

    call get_environment_variable("BENCHMARK_SECONDS", setting)
    budget = 0.05_real64
    if (setting /= "") read (setting, *) budget
    times = 1
    do while (seconds_for(operation, times) < budget / batches)
      times = times + times / 4 + 1
    end do
    ! The first half of these is the warm-up, and is overwritten.
    do i = 0, 2 * batches - 1
      seconds(modulo(i, batches) + 1) = seconds_for(operation, times)
    end do
    do i = 1, (batches - 1) / 2
      seconds(minloc(seconds, dim=1)) = huge(budget)
    end do
    measure = 1.0e9_real64 * minval(seconds) / times
  end function measure

  subroutine report(word, nanoseconds)
    character(len=*), intent(in) :: word
    real(real64), intent(in) :: nanoseconds
    write (output_unit, "(3a, f0.3)") "result ", trim(word), " ", nanoseconds
    flush (output_unit)
  end subroutine report
end module timing
