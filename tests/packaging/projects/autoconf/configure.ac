AC_INIT([ring], [1])
AC_PROG_CC
AC_CHECK_HEADER([mpi.h], [], [AC_MSG_ERROR([no mpi.h])])
AC_CHECK_FUNC([MPI_Win_allocate], [], [AC_MSG_ERROR([no one-sided calls])])
AC_CHECK_FUNC([MPI_No_such_call], [AC_MSG_ERROR([anything links])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
