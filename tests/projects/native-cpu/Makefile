CFLAGS = -march=native
vectors: vectors.o
