#include <cstdio>

#include "saxpy.h"

int main() {
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    const char *where = saxpy(3, 2, x, y);
    std::printf("2 * (1, 2, 3) + (10, 20, 30) = (%g, %g, %g), on %s\n", y[0], y[1], y[2], where);
}
