bin_PROGRAMS = ranks
ranks_SOURCES = main.c
