#include <stdio.h>
#ifdef HAVE_MPI
#include <mpi.h>
#endif

int main(void) {
    int major = 0;
#ifdef HAVE_MPI
    int minor;
    MPI_Get_version(&major, &minor);
#endif
    printf("MPI %d\n", major);
}
