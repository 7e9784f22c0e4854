#include <stdio.h>

int main(void) {
#ifdef __AVX__
    puts("AVX");
#else
    puts("no AVX");
#endif
}
