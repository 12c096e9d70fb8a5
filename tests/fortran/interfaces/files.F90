! Every call on files. The one argument names a file that does not exist.
#include "handles.inc"
module files
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_loc, c_ptr
  use checks
  implicit none (type)
  public
  integer, parameter :: offset = MPI_OFFSET_KIND
  integer(offset), parameter :: zero = 0
  HANDLE(MPI_Datatype), parameter :: item = MPI_INTEGER
  character(len=4096) :: path
  HANDLE(MPI_File) :: file, handled_file
  HANDLE(MPI_Request) :: request
  STATUS_TYPE :: status
  integer :: handled_code

contains

  !> Each rank has two items in each row of the file.
  subroutine open_with_view(representation)
    character(len=*), intent(in) :: representation
    HANDLE(MPI_Datatype) :: rows
    call MPI_File_open(world, path, MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
                       MPI_INFO_NULL, file, ierror)
    call check(file /= MPI_FILE_NULL, "open")
    call MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL, ierror)
    call MPI_Type_vector(99, 2, 2 * ranks, item, rows, ierror)
    call MPI_Type_commit(rows, ierror)
    call MPI_File_set_view(file, zero + 2 * width * rank, item, rows, representation, &
                           MPI_INFO_NULL, ierror)
    call MPI_Type_free(rows, ierror)
  end subroutine open_with_view

  subroutine finish_request()
    call MPI_Wait(request, status, ierror)
  end subroutine finish_request

  subroutine positioned_transfers()
    integer, target :: sent(2, 0:9), got(2, 0:9)
    integer(offset) :: position, bytes
    integer :: i, items
    sent = reshape([(1000 * rank + i, i = 1, 20)], shape(sent))
    got = -1
    call open_with_view("native")
    call MPI_File_write(file, sent(:, 0), 2, item, status, ierror)
    call MPI_File_write_all(file, sent(:, 1), 2, item, MPI_STATUS_IGNORE, ierror)
    call MPI_File_iwrite(file, sent(1, 2), 2, item, request, ierror)
    call finish_request()
    call MPI_File_iwrite_all(file, sent(1, 3), 2, item, request, ierror)
    call finish_request()
    call MPI_File_write_all_begin(file, sent(1, 4), 2, item, ierror)
    call MPI_File_write_all_end(file, sent(1, 4), status, ierror)
    call MPI_File_write_at(file, zero + 10, sent(:, 5), 2, item, status, ierror)
    call MPI_File_write_at_all(file, zero + 12, sent(:, 6), 2, item, status, ierror)
    call MPI_File_iwrite_at(file, zero + 14, sent(1, 7), 2, item, request, ierror)
    call finish_request()
    call MPI_File_iwrite_at_all(file, zero + 16, sent(1, 8), 2, item, request, ierror)
    call finish_request()
    call MPI_File_write_at_all_begin(file, zero + 18, sent(1, 9), 2, item, ierror)
    call MPI_File_write_at_all_end(file, sent(1, 9), status, ierror)
    call MPI_File_sync(file, ierror)
    call MPI_File_get_position(file, position, ierror)
    call MPI_File_get_byte_offset(file, position, bytes, ierror)
    call check(position == 10 .and. bytes == width * (10 * ranks + 2 * rank), "the position")

    call MPI_File_seek(file, zero + 10, MPI_SEEK_SET, ierror)
    call MPI_File_read(file, got(:, 5), 2, item, status, ierror)
    call MPI_File_read_all(file, got(:, 6), 2, item, status, ierror)
    call MPI_File_iread(file, got(1, 7), 2, item, request, ierror)
    call finish_request()
    call MPI_File_iread_all(file, got(1, 8), 2, item, request, ierror)
    call finish_request()
    call MPI_File_read_all_begin(file, got(1, 9), 2, item, ierror)
    call MPI_File_read_all_end(file, got(1, 9), status, ierror)
    call MPI_File_read_at(file, zero, got(:, 0), 2, item, status, ierror)
    call MPI_File_read_at_all(file, zero + 2, got(:, 1), 2, item, status, ierror)
    call MPI_File_iread_at(file, zero + 4, got(1, 2), 2, item, request, ierror)
    call finish_request()
    call MPI_File_iread_at_all(file, zero + 6, got(1, 3), 2, item, request, ierror)
    call finish_request()
    call MPI_File_read_at_all_begin(file, zero + 8, got(1, 4), 2, item, ierror)
    call MPI_File_read_at_all_end(file, got(1, 4), status, ierror)
    call MPI_Get_count(status, item, items, ierror)
    call check(all(got == sent) .and. items == 2, "each way of reading")

    got = -1
    call MPI_File_read_at_all(file, zero, got(2, :), 4, item, status, ierror)
    call check(all(got(2, :3) == [sent(:, :1)]) .and. count(got /= -1) == 4, "an array section")
    call MPI_File_close(file, ierror)
    call check(file == MPI_FILE_NULL, "close")
  end subroutine positioned_transfers

  subroutine shared_transfers()
    integer, target :: sent(1), got(4)
    integer(offset) :: position
    sent = rank + 1
    call open_with_view("native")
    call MPI_File_set_view(file, zero, item, item, "native", MPI_INFO_NULL, ierror)
    call MPI_File_write_ordered(file, sent(1), 1, item, status, ierror)
    call MPI_File_write_ordered_begin(file, sent(1), 1, item, ierror)
    call MPI_File_write_ordered_end(file, sent(1), status, ierror)
    sent = 77
    call MPI_File_write_shared(file, sent(1), 1, item, status, ierror)
    call MPI_File_iwrite_shared(file, sent(1), 1, item, request, ierror)
    call finish_request()
    call MPI_File_sync(file, ierror)
    call MPI_Barrier(world, ierror)
    call MPI_File_get_position_shared(file, position, ierror)
    call check(position == 4 * ranks, "the shared position")
    call MPI_File_seek_shared(file, zero, MPI_SEEK_SET, ierror)
    call MPI_File_read_ordered(file, got(1), 1, item, status, ierror)
    call MPI_File_read_ordered_begin(file, got(2), 1, item, ierror)
    call MPI_File_read_ordered_end(file, got(2), status, ierror)
    call MPI_File_read_shared(file, got(3), 1, item, status, ierror)
    call MPI_File_iread_shared(file, got(4), 1, item, request, ierror)
    call finish_request()
    call check(all(got == [rank + 1, rank + 1, 77, 77]), "in rank order, and in any")
    call MPI_File_close(file, ierror)
  end subroutine shared_transfers

  subroutine properties()
    character(len=MPI_MAX_DATAREP_STRING) :: representation
    HANDLE(MPI_Datatype) :: etype, filetype
    HANDLE(MPI_Group) :: group
    HANDLE(MPI_Info) :: info
    integer(offset) :: bytes
    integer(aint) :: extent
    integer :: number
    logical :: is_atomic
    call open_with_view("external32  ")
    call MPI_File_get_view(file, bytes, etype, filetype, representation, ierror)
    call check(bytes == 2 * width * rank .and. etype == item, "the view")
    call check(representation == "external32", representation)
    call MPI_File_get_type_extent(file, MPI_DOUBLE_PRECISION, extent, ierror)
    call MPI_File_get_amode(file, number, ierror)
    call check(extent == 8 .and. iand(number, MPI_MODE_RDWR) /= 0, "an extent and the mode")
    call MPI_File_get_group(file, group, ierror)
    call MPI_Group_size(group, number, ierror)
    call MPI_File_set_atomicity(file, .true., ierror)
    call MPI_File_get_atomicity(file, is_atomic, ierror)
    call check(number == ranks .and. is_atomic, "the group and atomicity")
    call MPI_File_get_info(file, info, ierror)
    call MPI_File_set_info(file, info, ierror)
    call check(info /= MPI_INFO_NULL, "hints")
    call MPI_File_preallocate(file, zero + 100, ierror)
    call MPI_File_set_size(file, 2_offset**32 + 1, ierror)
    call MPI_File_get_size(file, bytes, ierror)
    call check(bytes == 2_offset**32 + 1, "a size past 4 GiB")
    call MPI_File_close(file, ierror)
  end subroutine properties

  subroutine on_error(failed, code)
    HANDLE(MPI_File) :: failed
    integer :: code
    handled_file = failed
    handled_code = code
  end subroutine on_error

  subroutine errors()
    HANDLE(MPI_Errhandler) :: handler, same
    integer :: code
    call MPI_File_open(world, path, MPI_MODE_RDONLY, MPI_INFO_NULL, file, code)
    call check_class(code, MPI_ERR_NO_SUCH_FILE)
    call MPI_File_delete(path, MPI_INFO_NULL, code)
    call check_class(code, MPI_ERR_NO_SUCH_FILE)
    call MPI_Barrier(world, ierror)
    call open_with_view("native")
    call MPI_File_create_errhandler(on_error, handler, ierror)
    call MPI_File_set_errhandler(file, handler, ierror)
    call MPI_File_get_errhandler(file, same, ierror)
    call MPI_File_call_errhandler(file, MPI_ERR_IO, ierror)
    call check(same == handler .and. handled_file == file .and. handled_code == MPI_ERR_IO, &
               "an error handler")
    call MPI_File_seek(file, zero - 1, MPI_SEEK_SET, code)
    call check(code /= MPI_SUCCESS .and. handled_code == code, "a handled error")
    call MPI_File_close(file, ierror)
  end subroutine errors

  !> In the file, each item has the extra state added. The direction is the sign.
  subroutine convert(memory, stored, items, position, added)
    type(c_ptr), intent(in) :: memory, stored
    integer, intent(in) :: items, added
    integer(offset), intent(in) :: position
    integer, pointer :: own(:), filed(:)
    call c_f_pointer(memory, own, [position + items])
    call c_f_pointer(stored, filed, [items])
    if (added > 0) filed = own(position + 1:) + added
    if (added < 0) own(position + 1:) = filed + added
  end subroutine convert

#ifdef USE_F08
#define BUFFERS type(c_ptr), value
#define ADDRESS(buffer) buffer
#else
#define BUFFERS integer, target
#define ADDRESS(buffer) c_loc(buffer)
#endif
  subroutine on_write(memory, datatype, items, stored, position, extra, code)
    BUFFERS :: memory, stored
    HANDLE(MPI_Datatype) :: datatype
    integer :: items, code
    integer(offset) :: position
    integer(aint) :: extra
    call convert(ADDRESS(memory), ADDRESS(stored), items, position, int(extra))
    code = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == item)
  end subroutine on_write

  subroutine on_read(memory, datatype, items, stored, position, extra, code)
    BUFFERS :: memory, stored
    HANDLE(MPI_Datatype) :: datatype
    integer :: items, code
    integer(offset) :: position
    integer(aint) :: extra
    call convert(ADDRESS(memory), ADDRESS(stored), items, position, -int(extra))
    code = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == item)
  end subroutine on_read

  subroutine on_extent(datatype, extent, extra, code)
    HANDLE(MPI_Datatype) :: datatype
    integer(aint) :: extent, extra
    integer :: code
    extent = width
    code = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == item .and. extra == 500)
  end subroutine on_extent

  subroutine representations()
    character(len=9), parameter :: names(2) = ["both ways", "writing  "]
    integer :: got(3), i
    call MPI_Register_datarep(names(1), on_read, on_write, on_extent, 500_aint, ierror)
    call MPI_Register_datarep(names(2), MPI_CONVERSION_FN_NULL, on_write, on_extent, 500_aint, &
                              ierror)
    do i = 1, 2
      call open_with_view(names(i))
      call MPI_File_write(file, [1, 2, rank], 3, item, status, ierror)
      call MPI_File_read_at(file, zero, got, 3, item, status, ierror)
      call check(all(got == [1, 2, rank] + merge(0, 500, i == 1)), names(i))
      call MPI_File_close(file, ierror)
    end do
  end subroutine representations
end module files

program every_file_call
  use files
  implicit none (type)
  call get_command_argument(1, path)
  call start()
  call positioned_transfers()
  call shared_transfers()
  call properties()
  call errors()
  call representations()
  call MPI_Finalize(ierror)
end program every_file_call
