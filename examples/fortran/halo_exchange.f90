!> Heat spreading over a periodic plate, of which each rank holds a band of rows.
!>
!>     mpifort -O2 halo_exchange.f90 -o halo_exchange && mpiexec -n 4 ./halo_exchange
!>
!> A row is strided in Fortran. Each rank puts its two edge rows, as array sections, straight into
!> its neighbours' halo rows.
program halo_exchange
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  implicit none (type, external)

  integer, parameter :: rows = 32, columns = 64, steps = 200
  real(real64), parameter :: rate = 0.2_real64, pi = acos(-1.0_real64)
  real(real64), pointer, asynchronous :: plate(:, :)  ! rows 0 and rows + 1 are the halo
  real(real64) :: initial(rows, columns), wave, decay, error
  type(MPI_Datatype) :: halo_row
  type(MPI_Win) :: win
  integer :: rank, ranks, row, step

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call allocate_plate()
  call MPI_Type_vector(columns, 1, rows + 2, MPI_REAL8, halo_row)
  call MPI_Type_commit(halo_row)

  wave = 2 * pi / (rows * ranks)
  do row = 1, rows
    initial(row, :) = sin(wave * (rank * rows + row))
  end do
  plate(1:rows, :) = initial
  do step = 1, steps
    call exchange_halos()
    call diffuse()
  end do

  ! A sine wave keeps its shape, and shrinks by a known factor at each step.
  decay = (1 - 2 * rate * (1 - cos(wave)))**steps
  error = maxval(abs(plate(1:rows, :) - decay * initial))
  call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_REAL8, MPI_MAX, MPI_COMM_WORLD)
  if (rank == 0) print "(a, f8.6, a, es8.2)", "amplitude ", decay, ", largest error ", error

  call MPI_Type_free(halo_row)
  call MPI_Win_free(win)
  call MPI_Finalize()
  if (error > 1.0e-12_real64) error stop "the result is wrong"

contains

  subroutine allocate_plate()
    integer(MPI_ADDRESS_KIND), parameter :: cells = (rows + 2) * columns
    real(real64), pointer :: memory(:)
    type(c_ptr) :: base
    call MPI_Win_allocate(8 * cells, 8, MPI_INFO_NULL, MPI_COMM_WORLD, base, win)
    call c_f_pointer(base, memory, [cells])
    plate(0:rows + 1, 1:columns) => memory
  end subroutine allocate_plate

  subroutine exchange_halos()
    integer(MPI_ADDRESS_KIND), parameter :: top_halo = 0, bottom_halo = rows + 1
    integer :: above, below
    above = modulo(rank - 1, ranks)
    below = modulo(rank + 1, ranks)
    call MPI_Win_fence(MPI_MODE_NOPRECEDE, win)
    call MPI_Put(plate(1, :), columns, MPI_REAL8, above, bottom_halo, 1, halo_row, win)
    call MPI_Put(plate(rows, :), columns, MPI_REAL8, below, top_halo, 1, halo_row, win)
    call MPI_Win_fence(MPI_MODE_NOSUCCEED, win)
  end subroutine exchange_halos

  subroutine diffuse()
    real(real64) :: own(rows, columns), around(rows, columns)
    own = plate(1:rows, :)
    around = plate(0:rows - 1, :) + plate(2:rows + 1, :) + cshift(own, 1, 2) + cshift(own, -1, 2)
    plate(1:rows, :) = own + rate * (around - 4 * own)
  end subroutine diffuse
end program halo_exchange
