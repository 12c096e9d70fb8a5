!> Error codes, their strings, and the handlers of communicators.
module error_codes
  use harness
  implicit none (type, external)
  private
  public :: run_error_codes

  type(MPI_Comm) :: noted_comm
  integer :: noted_code

contains

  subroutine run_error_codes()
    call run("the_code_is_the_class_and_its_string_has_the_cause", code_and_cause, once)
    call run("a_handler_outlives_its_handle", a_handler_outlives_its_handle, once)
    call run("an_error_without_an_object_goes_to_comm_self", error_without_an_object, once)
    call run("added_classes_and_codes_come_and_go", added_classes_and_codes, once)
  end subroutine run_error_codes

  subroutine note_error(owner, code)
    type(MPI_Comm) :: owner
    integer :: code
    noted_comm = owner
    noted_code = code
  end subroutine note_error

  subroutine code_and_cause()
    integer :: code
    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    call MPI_Send(rank, 0, MPI_INTEGER, 777, 0, comm, code)
    call check(code == MPI_ERR_RANK, "the code is the class")
    call check_error(code, MPI_ERR_RANK, "MPI_ERR_RANK in MPI_Send")
    call MPI_Send(rank, 0, MPI_INTEGER, 888, 0, comm, code)
    call check_error(code, MPI_ERR_RANK, "888")
  end subroutine code_and_cause

  subroutine a_handler_outlives_its_handle()
    type(MPI_Errhandler) :: handler
    type(MPI_Comm) :: heir
    call MPI_Comm_create_errhandler(note_error, handler)
    call MPI_Comm_set_errhandler(comm, handler)
    call MPI_Errhandler_free(handler)
    call MPI_Comm_dup(comm, heir)
    call MPI_Comm_get_errhandler(heir, handler)
    call MPI_Comm_set_errhandler(heir, handler)
    call MPI_Errhandler_free(handler)
    call MPI_Comm_call_errhandler(heir, MPI_ERR_IO)
    call check(noted_comm == heir .and. noted_code == MPI_ERR_IO, "the heir's handler ran")
    call MPI_Comm_free(heir)
  end subroutine a_handler_outlives_its_handle

  subroutine error_without_an_object()
    type(MPI_Errhandler) :: handler
    integer :: members, code
    call MPI_Comm_create_errhandler(note_error, handler)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler)
    call MPI_Comm_size(MPI_COMM_NULL, members, code)
    call check_error(code, MPI_ERR_COMM, "MPI_COMM_NULL")
    call check(noted_comm == MPI_COMM_SELF .and. noted_code == MPI_ERR_COMM, "the handler ran")
    call MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN)
    call MPI_File_set_errhandler(MPI_FILE_NULL, handler, code)
    call check_error(code, MPI_ERR_ERRHANDLER, "communicators")
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL)
    call MPI_Errhandler_free(handler)
  end subroutine error_without_an_object

  subroutine added_classes_and_codes()
    integer(aint) :: last
    integer :: added_class, added_code, code, ignored
    logical :: found
    call MPI_Add_error_class(added_class)
    call MPI_Add_error_code(added_class, added_code)
    call MPI_Add_error_string(added_code, "out of cheese")
    call check_error(added_code, added_class, "out of cheese")
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, last, found)
    call check(added_class > MPI_ERR_LASTCODE .and. last == added_class, "the last class")
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
    call MPI_Remove_error_class(added_class, code)
    call check_error(code, MPI_ERR_ARG, "still has 1 codes")
    call MPI_Remove_error_code(added_code, code)
    call check_error(code, MPI_ERR_ARG, "still has a string")
    call MPI_Add_error_string(MPI_ERR_RANK, "mine", code)
    call check_error(code, MPI_ERR_ARG, "predefined")
    call MPI_Remove_error_string(added_code)
    call MPI_Remove_error_code(added_code)
    call MPI_Remove_error_class(added_class, code)
    call check_error(code, MPI_SUCCESS)
    call MPI_Error_class(added_code, ignored, code)
    call check_error(code, MPI_ERR_ARG, "no error code")
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL)
  end subroutine added_classes_and_codes
end module error_codes
