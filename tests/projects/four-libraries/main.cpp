#include <fstream>
#include <iostream>

void report();

int main() {
    report();
    std::cout << std::ifstream("/proc/self/maps").rdbuf();  // what was really loaded
}
