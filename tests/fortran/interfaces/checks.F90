! What the programs in this folder share. They are built for each interface and width of integers.
#include "handles.inc"
module checks
#if defined(USE_F08)
  use mpi_f08
  implicit none (type)
#elif defined(USE_MODULE)
  use mpi
  implicit none (type)
#else
  implicit none (type)
  include "mpif.h"
#endif
  public
  integer, parameter :: aint = MPI_ADDRESS_KIND, width = bit_size(0) / 8
  HANDLE(MPI_Comm), parameter :: world = MPI_COMM_WORLD
  integer :: rank, ranks, ierror

contains

  subroutine start()
    call MPI_Init(ierror)
    call MPI_Comm_rank(world, rank, ierror)
    call MPI_Comm_size(world, ranks, ierror)
  end subroutine start

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (holds .and. ierror == MPI_SUCCESS) return
    print *, "FAILED on rank", rank, what, ierror
    call MPI_Abort(world, 1, ierror)
  end subroutine check

  subroutine check_class(code, expected)
    integer, intent(in) :: code, expected
    integer :: actual
    call MPI_Error_class(code, actual, ierror)
    call check(actual == expected, "the class of an error")
  end subroutine check_class
end module checks
