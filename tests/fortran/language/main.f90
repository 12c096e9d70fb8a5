program language_tests
  use harness, only: finish, start
  use arguments, only: run_arguments
  use callbacks, only: run_callbacks
  use collective_sections, only: run_collective_sections
  use sections, only: run_sections
  use whole_arrays, only: run_whole_arrays
  implicit none (type, external)

  call start()
  call run_arguments()
  call run_callbacks()
  call run_collective_sections()
  call run_sections()
  call run_whole_arrays()
  call finish()
end program language_tests
