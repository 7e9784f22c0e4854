dnl A checkout with no ./configure yet, which goes without MPI unless it is asked.
AC_INIT([ranks], [1.2])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi=DIR], [where MPI is])], [], [with_mpi=no])
AS_IF([test "$with_mpi" != no], [
  CPPFLAGS="$CPPFLAGS -DHAVE_MPI -I$with_mpi/include"
  LIBS="$LIBS -L$with_mpi/lib -lmpi"
])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
