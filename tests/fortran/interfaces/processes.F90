! Every call on dynamic processes. The program spawns copies of itself.
#include "handles.inc"
module processes
  use, intrinsic :: iso_c_binding, only: c_int
  use checks
  implicit none (type)
  public
  character(len=4096) :: self

  interface
    integer(c_int) function listen_on_loopback(port) bind(c)
      import :: c_int
      implicit none (type, external)
      integer(c_int), intent(out) :: port
    end function listen_on_loopback

    integer(c_int) function meet_on_loopback(listener, port) bind(c)
      import :: c_int
      implicit none (type, external)
      integer(c_int), value :: listener, port
    end function meet_on_loopback
  end interface

contains

  !> A child tells the first parent its arguments, each followed by a bar.
  subroutine report_arguments(parent)
    HANDLE(MPI_Comm), intent(inout) :: parent
    character(len=40) :: words, word
    integer :: i
    words = ""
    do i = 1, command_argument_count()
      call get_command_argument(i, word)
      words = trim(words) // trim(word) // "|"
    end do
    call MPI_Send(words, len(words), MPI_CHARACTER, 0, 0, parent, ierror)
    call MPI_Comm_disconnect(parent, ierror)
  end subroutine report_arguments

  subroutine check_children(children, expected)
    HANDLE(MPI_Comm), intent(inout) :: children
    character(len=*), intent(in) :: expected(:)
    character(len=40) :: words
    integer :: started, i
    call MPI_Comm_remote_size(children, started, ierror)
    call check(started == size(expected), "the number of children")
    do i = 1, merge(started, 0, rank == 0)
      call MPI_Recv(words, len(words), MPI_CHARACTER, i - 1, 0, children, MPI_STATUS_IGNORE, ierror)
      call check(words == expected(i), words)
    end do
    call MPI_Comm_disconnect(children, ierror)
    call check(children == MPI_COMM_NULL, "disconnect")
  end subroutine check_children

  !> Away from the root, a list of arguments need not end.
  subroutine spawns()
    character(len=8) :: list(4), lists(2, 3)
    HANDLE(MPI_Comm) :: children
    integer :: codes(4)
    list = [character(len=8) :: "  first", "two in 1", " ", "beyond"]
    if (rank /= 0) list = "endless"
    codes = -7
    call MPI_Comm_spawn(" " // self, list, merge(2, -9, rank == 0), MPI_INFO_NULL, 0, world, &
                        children, codes, ierror)
    call check(all(codes == [MPI_SUCCESS, MPI_SUCCESS, -7, -7]), "a code for each child")
    call check_children(children, spread("first|two in 1|", 1, 2))
    call MPI_Comm_spawn(self, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, world, children, &
                        MPI_ERRCODES_IGNORE, ierror)
    call check_children(children, [" "])

    lists(1, :) = ["a", " ", " "]
    lists(2, :) = ["b", "c", " "]
    codes = -7
    call MPI_Comm_spawn_multiple(2, [self, self], lists, [1, 2], [MPI_INFO_NULL, MPI_INFO_NULL], &
                                 0, world, children, codes, ierror)
    call check(all(codes(:3) == MPI_SUCCESS) .and. codes(4) == -7, "a code for each of three")
    call check_children(children, ["a|  ", "b|c|", "b|c|"])
    call MPI_Comm_spawn_multiple(1, [self], MPI_ARGVS_NULL, [1], [MPI_INFO_NULL], 0, world, &
                                 children, MPI_ERRCODES_IGNORE, ierror)
    call check_children(children, [" "])
  end subroutine spawns

  !> Ranks 0 and 1 swap their ranks.
  subroutine check_pair(pair, what)
    HANDLE(MPI_Comm), intent(inout) :: pair
    character(len=*), intent(in) :: what
    integer :: other
    call MPI_Allreduce(rank, other, 1, MPI_INTEGER, MPI_SUM, pair, ierror)
    call check(other == 1 - rank, what)
    call MPI_Comm_disconnect(pair, ierror)
  end subroutine check_pair

  subroutine ports()
    character(len=MPI_MAX_PORT_NAME) :: port
    HANDLE(MPI_Comm) :: pair
    if (rank == 0) then
      call MPI_Open_port(MPI_INFO_NULL, port, ierror)
      call MPI_Publish_name(trim(self) // "   ", MPI_INFO_NULL, port, ierror)
    end if
    call MPI_Barrier(world, ierror)
    if (rank == 0) then
      call MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, pair, ierror)
      call MPI_Unpublish_name(self, MPI_INFO_NULL, port, ierror)
      call MPI_Close_port(port, ierror)
    else
      call MPI_Lookup_name(self, MPI_INFO_NULL, port, ierror)
      call MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, pair, ierror)
    end if
    call check_pair(pair, "a port")
  end subroutine ports

  subroutine sockets()
    HANDLE(MPI_Comm) :: pair
    integer(c_int) :: listener, port
    listener = -1
    if (rank == 0) listener = listen_on_loopback(port)
    call MPI_Bcast(port, 1, MPI_INTEGER4, 0, world, ierror)
    call MPI_Comm_join(int(meet_on_loopback(listener, port)), pair, ierror)
    call check_pair(pair, "a socket")
  end subroutine sockets
end module processes

program every_process_call
  use processes
  implicit none (type)
  HANDLE(MPI_Comm) :: parent
  call get_command_argument(0, self)
  call start()
  call MPI_Comm_get_parent(parent, ierror)
  if (parent /= MPI_COMM_NULL) then
    call report_arguments(parent)
  else
    call check(ranks == 2, "this needs two ranks")
    call spawns()
    call ports()
    call sockets()
  end if
  call MPI_Finalize(ierror)
end program every_process_call
