#include <stdio.h>
#ifdef HAVE_MPI
#include <mpi.h>
#endif

int square(int x);

int main(void) {
    printf("%d\n", square(7));
#ifdef HAVE_MPI
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    puts(version);
#endif
}
