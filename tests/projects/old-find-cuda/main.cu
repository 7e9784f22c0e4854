#include <cstdio>

__global__ void nothing() {}

int main() {
    nothing<<<1, 1>>>();
    std::printf("%d\n", CUDART_VERSION);
}
