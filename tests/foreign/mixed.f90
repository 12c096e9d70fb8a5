! The special arguments, callbacks and strings of another MPI's mpif.h.
subroutine add_integers(in, inout, length, datatype)
   implicit none
   include 'mpif.h'
   integer, intent(in) :: length, datatype, in(length)
   integer, intent(inout) :: inout(length)
   if (datatype /= MPI_INTEGER) error stop "the datatype of a reduction"
   inout = inout + in
end subroutine add_integers

program mixed
   implicit none
   include 'mpif.h'
   external :: add_integers
   integer :: ierror, op, total, keyval, copy, length, which, requests(2), status(MPI_STATUS_SIZE)
   integer(MPI_ADDRESS_KIND) :: stored, state
   logical :: found
   character(MPI_MAX_OBJECT_NAME) :: label

   call MPI_Init(ierror)
   call MPI_Op_create(add_integers, .true., op, ierror)
   total = 1
   call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, op, MPI_COMM_WORLD, ierror)
   if (total /= 2) error stop "a reduction in place"

   requests(1) = MPI_REQUEST_NULL
   call MPI_Irecv(total, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &
                  requests(2), ierror)
   call MPI_Send(7, 1, MPI_INTEGER, 0, 9, MPI_COMM_SELF, ierror)
   call MPI_Waitany(2, requests, which, status, ierror)
   if (which /= 2 .or. total /= 7 .or. status(MPI_TAG) /= 9) error stop "a message"
   call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
   if (any(requests /= MPI_REQUEST_NULL)) error stop "a null request"

   state = 0
   stored = 42
   call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, state, ierror)
   call MPI_Comm_set_attr(MPI_COMM_SELF, keyval, stored, ierror)
   call MPI_Comm_dup(MPI_COMM_SELF, copy, ierror)
   call MPI_Comm_get_attr(copy, keyval, state, found, ierror)
   if (.not. found .or. state /= 42) error stop "a copied attribute"
   call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_HOST, stored, found, ierror)
   if (.not. found .or. stored /= MPI_PROC_NULL) error stop "a predefined attribute"

   call MPI_Comm_set_name(copy, "twin  ", ierror)
   call MPI_Comm_get_name(copy, label, length, ierror)
   if (label /= "twin" .or. length /= 4) error stop "a name"
   call MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN, ierror)
   call MPI_Send(7, 1, MPI_INTEGER, 5, 9, copy, ierror)
   if (ierror /= MPI_ERR_RANK) error stop "an error code"
   call MPI_Finalize(ierror)
   print "(a)", "right"
end program mixed
