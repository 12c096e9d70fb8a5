program rma_tests
  use harness, only: finish, start
  use atomics, only: run_atomics
  use epochs, only: run_epochs
  use error_codes, only: run_error_codes
  use errors, only: run_errors
  use layouts, only: run_layouts
  use locks, only: run_locks
  use misuse, only: run_misuse
  use notified, only: run_notified
  use properties, only: run_properties
  use threads, only: run_threads
  use transfers, only: run_transfers
  implicit none (type, external)

  call start()
  call run_atomics()
  call run_epochs()
  call run_error_codes()
  call run_errors()
  call run_layouts()
  call run_locks()
  call run_misuse()
  call run_notified()
  call run_properties()
  call run_threads()
  call run_transfers()
  call finish()
end program rma_tests
