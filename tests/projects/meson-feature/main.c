#include <stdio.h>

double divide(double b, double a);

int main(void) { printf("%g\n", divide(12, 4)); }
