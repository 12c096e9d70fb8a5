C     Every window function and transfer, with INTEGER handles. This is
C     built with mpif.h and with the module mpi, at both integer widths.
      module legacy
#ifdef USE_MODULE
      use mpi
      implicit none
#else
      implicit none
      include 'mpif.h'
#endif
      integer, parameter :: aint = MPI_ADDRESS_KIND
      integer, parameter :: world = MPI_COMM_WORLD, int4 = MPI_INTEGER
      integer(aint), parameter :: zero = 0, bytes = 4 * kind(0)
      integer rank, ranks, next, prev, ierr, called
      contains

      subroutine check(holds, what)
      logical holds
      character(*) what
      if (holds .and. ierr .eq. MPI_SUCCESS) return
      print *, 'FAILED on rank', rank, what
      call mpi_abort(world, 1, ierr)
      end subroutine

      subroutine transfers(win, memory)
      integer win, request, status(MPI_STATUS_SIZE)
      integer, volatile :: memory(:)
      integer, target :: one(1), seen(1), old(1)
      memory = 0
      one = 1
      call mpi_win_fence(0, win, ierr)
      call mpi_put(one, 1, int4, next, zero, 1, int4, win, ierr)
      call mpi_win_fence(MPI_MODE_NOSUCCEED, win, ierr)
      call check(memory(1) .eq. 1, 'put')
      call mpi_barrier(world, ierr)

      call mpi_win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win, ierr)
      call mpi_accumulate(one, 1, int4, next, zero, 1, int4, MPI_SUM,
     &                    win, ierr)
      call mpi_get_accumulate(one, 1, int4, seen, 1, int4, next, zero,
     &                        1, int4, MPI_SUM, win, ierr)
      call mpi_win_flush_local(next, win, ierr)
      call check(seen(1) .eq. 2, 'get_accumulate')
      call mpi_fetch_and_op(one, seen, int4, next, zero, MPI_SUM, win,
     &                      ierr)
      call mpi_win_flush(next, win, ierr)
      call check(seen(1) .eq. 3, 'fetch_and_op')
      old = 4
      call mpi_compare_and_swap(one, old, seen, int4, next, zero, win,
     &                          ierr)
      call mpi_win_flush_all(win, ierr)
      call check(seen(1) .eq. 4, 'compare_and_swap')
      call mpi_get(seen, 1, int4, next, zero, 1, int4, win, ierr)
      call mpi_win_unlock(next, win, ierr)
      call check(seen(1) .eq. 1, 'get')
      call mpi_barrier(world, ierr)

      call mpi_win_lock_all(0, win, ierr)
      call mpi_rput(old, 1, int4, next, zero, 1, int4, win, request,
     &              ierr)
      call mpi_wait(request, status, ierr)
      call pmpi_win_flush(next, win, ierr)
      call mpi_raccumulate(one, 1, int4, next, zero, 1, int4, MPI_SUM,
     &                     win, request, ierr)
      call mpi_wait(request, MPI_STATUS_IGNORE, ierr)
      call mpi_rget_accumulate(one, 1, int4, seen, 1, int4, next, zero,
     &                         1, int4, MPI_SUM, win, request, ierr)
      call mpi_wait(request, status, ierr)
      call check(seen(1) .eq. 5, 'rget_accumulate')
      call mpi_win_flush(next, win, ierr)
      call mpi_rget(seen, 1, int4, next, zero, 1, int4, win, request,
     &              ierr)
      call mpi_win_flush_local_all(win, ierr)
      call mpi_wait(request, status, ierr)
      call check(seen(1) .eq. 6, 'rget')
      call mpi_barrier(world, ierr)
      call mpi_win_sync(win, ierr)
      call check(memory(1) .eq. 6, 'sync')
      call mpi_win_unlock_all(win, ierr)
      call check(all(MPI_STATUS_IGNORE .eq. 0), 'an ignored status')
      end subroutine

      subroutine groups(win, memory)
      integer win, group, round
      integer, volatile :: memory(4)
      integer, target :: sent(1)
      logical done
      call mpi_win_get_group(win, group, ierr)
      do round = 1, 2
        sent = 10 * round + rank
        call mpi_win_post(group, 0, win, ierr)
        call mpi_win_start(group, 0, win, ierr)
        call mpi_put(sent, 1, int4, next, zero + 1, 1, int4, win, ierr)
        call mpi_win_complete(win, ierr)
        done = round .eq. 1
        if (done) call mpi_win_wait(win, ierr)
        do while (.not. done)
          call mpi_win_test(win, done, ierr)
        end do
        call check(memory(2) .eq. 10 * round + prev, 'post and start')
      end do
      call mpi_group_free(group, ierr)
      end subroutine

      subroutine on_error(win, code)
      integer win, code
      if (win .ne. MPI_WIN_NULL) called = code
      end subroutine

      subroutine on_delete(win, keyval, attribute, extra, code)
      integer win, keyval, code
      integer(aint) attribute, extra
      called = int(attribute + extra)
      call MPI_WIN_NULL_DELETE_FN(win, keyval, attribute, extra, code)
      end subroutine

      subroutine labels(win)
      integer win, keyval, info, handler, other, length
      integer(aint) attribute
      character(20) text
      logical found
      call mpi_win_set_name(win, 'grid  ', ierr)
      call mpi_win_get_name(win, text, length, ierr)
      call check(text .eq. 'grid' .and. length .eq. 4, 'name')

      call mpi_info_create(info, ierr)
      call mpi_info_set(info, 'accumulate_ordering', 'none', ierr)
      call mpi_win_set_info(win, info, ierr)
      call mpi_info_free(info, ierr)
      call mpi_win_get_info(win, info, ierr)
      call mpi_info_get(info, 'accumulate_ordering', 20, text, found,
     &                  ierr)
      call check(found .and. text .eq. 'none', 'info')
      call mpi_info_free(info, ierr)

      call mpi_win_create_keyval(MPI_WIN_DUP_FN, on_delete, keyval,
     &                           zero + 1, ierr)
      call mpi_win_set_attr(win, keyval, bytes, ierr)
      call mpi_win_get_attr(win, keyval, attribute, found, ierr)
      call check(found .and. attribute .eq. bytes, 'attribute')
      call mpi_win_delete_attr(win, keyval, ierr)
      call mpi_win_free_keyval(keyval, ierr)
      call check(called .eq. bytes + 1, 'delete callback')

      call mpi_win_create_errhandler(on_error, handler, ierr)
      call mpi_win_set_errhandler(win, handler, ierr)
      call mpi_win_get_errhandler(win, other, ierr)
      call mpi_win_call_errhandler(win, MPI_ERR_OTHER, ierr)
      call check(other .eq. handler, 'get_errhandler')
      call check(called .eq. MPI_ERR_OTHER, 'error handler')
      call mpi_errhandler_free(handler, ierr)
      call mpi_errhandler_free(other, ierr)
      end subroutine

      subroutine allocations()
      use, intrinsic :: iso_c_binding, only: c_f_pointer, c_null_ptr
      integer win, unit, host
      integer(aint) base, again, length, address
      integer, pointer :: memory(:)
      call mpi_win_allocate(bytes, kind(0), MPI_INFO_NULL, world, base,
     &                      win, ierr)
      call c_f_pointer(transfer(base, c_null_ptr), memory, [4])
      call transfers(win, memory)
      call mpi_win_free(win, ierr)

      host = MPI_COMM_SELF
      call mpi_win_allocate_shared(bytes, kind(0), MPI_INFO_NULL, host,
     &                             base, win, ierr)
      call mpi_win_shared_query(win, 0, length, unit, again, ierr)
      call check(again .eq. base .and. length .eq. bytes, 'query')
      call mpi_win_free(win, ierr)

      call mpi_alloc_mem(bytes, MPI_INFO_NULL, base, ierr)
      call c_f_pointer(transfer(base, c_null_ptr), memory, [4])
      call mpi_win_create_dynamic(MPI_INFO_NULL, host, win, ierr)
      call mpi_win_attach(win, memory, bytes, ierr)
      address = mpi_aint_add(base, bytes - kind(0))
      call mpi_win_fence(0, win, ierr)
      call mpi_put([77], 1, int4, 0, address, 1, int4, win, ierr)
      call mpi_win_fence(0, win, ierr)
      call check(memory(4) .eq. 77, 'dynamic window')
      call mpi_win_detach(win, memory, ierr)
      call mpi_win_free(win, ierr)
      call mpi_free_mem(memory, ierr)
      end subroutine
      end module

      program one_sided
      use legacy
      implicit none
      integer win
      integer, target :: memory(4)
      call mpi_init(ierr)
      call mpi_comm_rank(world, rank, ierr)
      call mpi_comm_size(world, ranks, ierr)
      next = mod(rank + 1, ranks)
      prev = mod(rank + ranks - 1, ranks)
      call mpi_win_create(memory, bytes, kind(0), MPI_INFO_NULL, world,
     &                    win, ierr)
      call transfers(win, memory)
      call groups(win, memory)
      call labels(win)
      call mpi_win_free(win, ierr)
      call check(win .eq. MPI_WIN_NULL, 'free')
      call allocations()
      call mpi_finalize(ierr)
      end
