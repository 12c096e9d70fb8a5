!> Heat spreading around a ring, with a checkpoint from which any number of ranks can go on.
!>
!>     mpifort -O2 checkpoint.f90 -o checkpoint
!>     mpiexec -n 4 ./checkpoint ring.dat && mpiexec -n 3 ./checkpoint ring.dat
!>
!> Each run takes 100 more steps. The file holds the number of steps so far and then the whole ring,
!> so nothing in it depends on how the ring was divided. No call takes `ierror`, except where a
!> failure is expected: an I/O error then ends the job with its cause.
program checkpoint
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  implicit none (type, external)

  integer, parameter :: cells = 240, steps_in_a_run = 100
  real(real64), parameter :: rate = 0.2_real64, wave = 2 * acos(-1.0_real64) / cells
  real(real64), pointer, asynchronous :: heat(:)  ! this rank's cells, in its window
  character(len=4096) :: path
  type(MPI_Win) :: win
  type(c_ptr) :: base
  integer(int64) :: steps
  integer :: rank, ranks, first, mine, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call get_command_argument(1, path)
  if (path == "" .or. ranks > cells) error stop "usage: checkpoint FILE, on at most 240 ranks"
  first = first_cell(rank)
  mine = first_cell(rank + 1) - first
  call MPI_Win_allocate(8_MPI_ADDRESS_KIND * mine, 8, MPI_INFO_NULL, MPI_COMM_WORLD, base, win)
  call c_f_pointer(base, heat, [mine])

  call restart()
  do i = 1, steps_in_a_run
    call take_step()
  end do
  if (any(abs(heat - exact()) > 1.0e-12_real64)) error stop "the ring differs from the exact answer"
  call save_checkpoint()
  if (rank == 0) print "(a, i0, a, i0, a)", "saved step ", steps, " from ", ranks, " ranks"
  call MPI_Win_free(win)
  call MPI_Finalize()

contains

  integer function first_cell(owner)
    integer, intent(in) :: owner
    first_cell = owner * cells / ranks
  end function first_cell

  !> A sine wave keeps its shape, and shrinks by one factor in each step.
  function exact()
    real(real64) :: exact(mine)
    integer :: cell
    exact = [(sin(wave * cell), cell = first, first + mine - 1)]
    exact = exact * (1 - 2 * rate * (1 - cos(wave)))**steps
  end function exact

  subroutine take_step()
    real(real64), asynchronous :: left, right
    integer(MPI_ADDRESS_KIND) :: last
    integer :: before, after
    before = modulo(rank - 1, ranks)
    after = modulo(rank + 1, ranks)
    last = first_cell(before + 1) - first_cell(before) - 1
    call MPI_Win_fence(0, win)
    call MPI_Get(left, 1, MPI_REAL8, before, last, 1, MPI_REAL8, win)
    call MPI_Get(right, 1, MPI_REAL8, after, 0_MPI_ADDRESS_KIND, 1, MPI_REAL8, win)
    call MPI_Win_fence(0, win)
    heat = heat + rate * ([left, heat(:mine - 1)] - 2 * heat + [heat(2:), right])
    steps = steps + 1
  end subroutine take_step

  integer(MPI_OFFSET_KIND) function own_offset()
    own_offset = 8 + 8_MPI_OFFSET_KIND * first
  end function own_offset

  subroutine restart()
    type(MPI_File) :: file
    integer(MPI_OFFSET_KIND) :: bytes
    integer :: code, error_class
    call MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, file, code)
    call MPI_Error_class(code, error_class)
    if (error_class == MPI_ERR_NO_SUCH_FILE) then
      steps = 0
      heat = exact()
      return
    end if
    call MPI_File_get_size(file, bytes)
    if (bytes /= 8 + 8 * cells) error stop "the file is not a checkpoint of this ring"
    call MPI_File_read_at_all(file, 0_MPI_OFFSET_KIND, steps, 1, MPI_INTEGER8, MPI_STATUS_IGNORE)
    call MPI_File_read_at_all(file, own_offset(), heat, mine, MPI_REAL8, MPI_STATUS_IGNORE)
    call MPI_File_close(file)
  end subroutine restart

  subroutine save_checkpoint()
    type(MPI_File) :: file
    call MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file)
    call MPI_File_write_at_all(file, own_offset(), heat, mine, MPI_REAL8, MPI_STATUS_IGNORE)
    if (rank == 0) then
      call MPI_File_write_at(file, 0_MPI_OFFSET_KIND, steps, 1, MPI_INTEGER8, MPI_STATUS_IGNORE)
    end if
    call MPI_File_close(file)
  end subroutine save_checkpoint
end program checkpoint
