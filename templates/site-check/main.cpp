#include <iostream>

int main() { std::cout << "it runs\n"; }
