# The paths and the GPU of its author's machine, and no install target.
CUDA_PATH = /usr/local/cuda
NVCC = $(CUDA_PATH)/bin/nvcc
CUDA_ARCH = sm_35
USE_NCCL ?= 0

ifeq ($(USE_NCCL), 1)
FLAGS += -DUSE_NCCL -lnccl
endif

build/bench: main.cu
	mkdir -p build
	$(NVCC) -arch=$(CUDA_ARCH) main.cu -o $@ $(FLAGS)
