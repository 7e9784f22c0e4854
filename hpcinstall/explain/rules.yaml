# What a log can show, and what to do about it. docs/explain.md describes the fields and the phrases.
# Where two rules match one line, the earlier wins. Every example is run as a test, and must give its rule's id first.
rules:
  # ---- The job was ended from outside
  - id: disk-full
    says: a disk or a quota is full
    fix: free some space or files there (`hpcinstall clean` frees its own); or set TMPDIR and XDG_CACHE_HOME to a larger place
    when: [No space left on device, Disk quota exceeded]
    examples:
      - "a.cpp:9:1: fatal error: error writing to /tmp/ccW3.s: No space left on device"
      - "ERROR: Could not install packages due to an OSError: [Errno 122] Disk quota exceeded"
  - id: out-of-memory
    says: the build ran out of memory
    fix: "give more --mem, or build with fewer processes: -c 2, or MAX_JOBS=2"
    when:
      - Killed signal terminated program
      - "internal compiler error: Killed"
      - "unable to execute command: Killed"
      - terminated with signal 9
      - died due to signal 9
      - ^Killed$
      - "Killed *Error:"
      - "Killed ninja:"
      - "Killed make*:"
      - "Killed FAILED:"
      - "] Killed$"
      - "line *: * Killed"
      - "] Error 137"
      - "exit code: -9"
      - exit code 137
      - virtual memory exhausted
      - out of memory allocating
      - "LLVM ERROR: out of memory"
      - "catastrophic error: out of memory"
      - "error #10106: ... terminated by kill signal"
      - Detected * oom?kill event*
      - Exceeded job memory limit
      - exceeded memory limit
      - "task *: Out Of Memory"
    examples:
      - "c++: fatal error: Killed signal terminated program cc1plus"
      - "g++: internal compiler error: Killed (program cc1plus)"
      - "clang: error: unable to execute command: Killed"
      - "nvcc error   : 'cicc' died due to signal 9 (Kill signal)"
      - "Killed\nninja: build stopped: subcommand failed."
      - "icpc: error #10106: Fatal error in /opt/intel/bin/mcpcom, terminated by kill signal"
      - "slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch."
      - "slurmstepd: error: Detected 2 oom-kill event(s) in step 7.batch cgroup."
  - id: time-limit
    says: the job reached its time limit
    fix: ask for more time with -t; a build by hpcinstall goes on from where it stopped
    when: [DUE TO TIME LIMIT, "job killed: walltime", TERM_RUNLIMIT]
    examples: ["slurmstepd-n1: error: *** JOB 3 ON n1 CANCELLED AT 2026-01-01T10:00:00 DUE TO TIME LIMIT ***"]
  - id: node-failure
    says: the job's node failed
    fix: submit it again
    when: [DUE TO NODE FAILURE, Node failure on]
    examples: ["slurmstepd: error: *** JOB 3 ON n1 CANCELLED AT 2026-01-01T10:00:00 DUE TO NODE FAILURE ***"]
  - id: over-limit
    says: Slurm does not allow what the job asks for
    fix: ask for less, or use another partition; `hpcinstall plan` names the limit
    when:
      - Requested time limit is invalid
      - Requested node configuration is not available
      - Memory specification can not be satisfied
      - More processors requested than permitted
      - Job violates accounting/QOS policy
      - Invalid generic resource (gres) specification
    examples: ["sbatch: error: Batch job submission failed: Requested node configuration is not available"]

  # ---- The user's set-up
  - id: module-command-missing
    says: the script has no `module` command
    fix: begin the script with `#!/bin/bash -l`, or source the module system's init file first
    when: ["module: command not found", "ml: command not found", "module: not found", "ml: not found"]
    examples: ["slurm_script: line 4: module: command not found", "job.sh: 3: ml: not found"]
  - id: module-missing
    says: a module did not load
    fix: see what there is, and what must be loaded first, with `module spider NAME` or `module avail NAME`
    when:
      - The following module(s) are unknown
      - Unable to locate a modulefile for
      - These module(s) ... exist but cannot be loaded as requested
      - cannot be loaded due to a conflict
      - cannot be loaded due to missing prereq
    examples:
      - "Lmod has detected the following error: The following module(s)\nare unknown: \"cuda/9\""
      - "ERROR: Unable to locate a modulefile for 'cuda/9'"
  - id: unsupported-platform
    says: the project cannot be built on this system, which is not Linux
    fix: build it on the cluster, or in WSL
    when: [Microsoft Visual C++ * is required, Microsoft Visual C++ * or greater is required]
    is_incidental: true
    examples: ["error: Microsoft Visual C++ 14.0 or greater is required."]
  - id: bad-root-variable
    says: a variable that should name the CUDA toolkit names some other place
    fix: unset CUDA_HOME, CUDA_PATH and CUDACXX, and load the CUDA module again
    module: cuda
    when:
      - Could not find nvcc executable in path specified by
      - Could not find compiler set in environment variable CUDACXX
      - Could not find the compiler specified in the environment variable CUDACXX
      - "No such file or directory: '*/bin/nvcc'"
    examples: ["FileNotFoundError: [Errno 2] No such file or directory: '/cm/modulefiles/cuda90/bin/nvcc'"]

  # ---- A bad mix
  - id: host-compiler-unsupported
    says: this CUDA takes GCC {most} at most as its host compiler
    fix: load GCC {most} or older, or a newer CUDA
    module: gcc
    at_most: "{most}"
    when: ["unsupported GNU version! gcc versions later than {most} are"]
    examples: ["#error -- unsupported GNU version! gcc versions later than 11 are not supported!"]
  - id: host-compiler-unsupported
    says: this CUDA cannot use the host compiler
    fix: load an older GCC or a newer CUDA, or set CUDAHOSTCXX to a compiler that it takes
    when:
      - unsupported GNU version
      - unsupported clang version
      - unsupported ICC configuration
      - unsupported Intel ICX compiler
      - unsupported pgc++ configuration
      - Host compiler targets unsupported OS
      - "identifier '_Float*' is undefined"
      - "std_function.h:*: error: parameter packs not expanded"
      - is greater than the maximum required version by CUDA
    examples:
      - "host_config.h:147:2: error: -- unsupported clang version! clang version must be less than 14"
      - "/usr/include/stdlib.h(141): error: identifier \"_Float32\" is undefined"
  - id: no-gpu-detected
    says: the build asked for the GPU's architecture, and got no answer
    fix: build in a job that asks for a GPU, or name the architecture
    when: ["Unsupported gpu architecture 'compute_'", "Value 'sm_' is not defined"]
    examples: ["nvcc fatal   : Unsupported gpu architecture 'compute_'"]
  - id: arch-unsupported
    says: this CUDA cannot build for the GPU architecture {arch}
    fix: load a CUDA that can, or take that architecture out of the project's list
    module: cuda
    when:
      - Unsupported gpu architecture '{arch}'
      - Value '{arch}' is not defined for option 'gpu-*
      - "Unknown CUDA arch ({arch}) or GPU not supported"
      - Unknown CUDA Architecture Name {arch}
      - "unsupported CUDA gpu architecture: {arch}"
    examples:
      - "nvcc fatal   : Unsupported gpu architecture 'compute_35'"
      - "nvcc fatal   : Value 'sm_90' is not defined for option 'gpu-architecture'"
      - "ValueError: Unknown CUDA arch (9.0) or GPU not supported"
  - id: arch-unsupported
    says: this ROCm cannot build for {arch}
    fix: load a newer ROCm, or take that architecture out of the project's list
    module: rocm
    when: ["invalid target ID '{arch}'", "unsupported HIP gpu architecture: {arch}"]
    examples: ["clang: error: invalid target ID 'gfx942'; format is a processor name"]
  - id: driver-too-old
    says: the node's driver is too old for this CUDA
    fix: build with an older CUDA; `nvidia-smi` on the node shows the newest that it runs
    when:
      - CUDA driver version is insufficient
      - PTX was compiled with an unsupported toolchain
      - The NVIDIA driver on your system is too old
      - cudaErrorInsufficientDriver
      - CUDA_ERROR_UNSUPPORTED_PTX_VERSION
      - cudaErrorUnsupportedPtxVersion
      - unsupported display driver / cuda driver combination
    examples: ["CUDA error: CUDA driver version is insufficient for CUDA runtime version"]
  - id: cuda-version-mismatch
    says: PyTorch is built for CUDA {wanted}, and the toolkit is another
    fix: load CUDA {wanted}, or install the PyTorch that is built for your toolkit
    module: cuda
    at_least: "{wanted}"
    at_most: "{wanted}"
    when:
      - mismatches the version that was used to compile ... PyTorch ({wanted})
      - Pytorch binaries were compiled with Cuda {wanted}
      - does not match the version torch was compiled with {wanted}
    examples: ["The detected CUDA version (12.4) mismatches the version that was used to compile\n  PyTorch (11.7). Please"]
  - id: cuda-version-mismatch
    says: parts of two CUDA versions meet in this build, or the project needs another
    fix: "load one CUDA, with the cuDNN and NCCL for it, and unset CUDA_HOME and CUDACXX; `hpcinstall detect` shows the mix"
    when:
      - mismatches the version that was used to compile
      - Found two conflicting CUDA
      - FindCUDA says CUDA version is
      - CUDA compiler and CUDA toolkit headers are incompatible
      - "Could NOT find CUDA*: Found unsuitable version"
      - "Input file ... newer than toolkit"
      - Unsupported .version *; current version is
      - "macro '__cudaLaunch' * * arguments"
      - "nvlink error : Uncompress failed"
      - compiled with different CUDA * versions
      - "undefined symbol: __nvJitLink*"
      - cuDNN version incompatibility
    examples:
      - "Could NOT find CUDAToolkit: Found unsuitable version \"11.2\", but required is at least \"11.8\""
      - "ptxas /tmp/a.ptx, line 9; fatal   : Unsupported .version 8.4; current version is '7.8'"
  - id: framework-mismatch
    says: the project was written for another PyTorch
    fix: take a release of the project that fits this PyTorch, or install the PyTorch that it was written for
    when:
      - "THC/THC*.h: No such file"
      - "TH/TH*.h: No such file"
      - "'THC/THC*.h' file not found"
      - "'THCudaCheck' was not declared"
      - "identifier 'THC*' is undefined"
      - "identifier 'AT_CHECK' is undefined"
      - "'AT_CHECK' was not declared"
      - "'THCState' does not name a type"
      - or later compatible compiler is required to use
      - You need C++* to compile PyTorch
      - this PyTorch installation does not support
      - Torch not compiled with CUDA enabled
      - "undefined symbol: _ZN*3c10*"
      - "undefined symbol: _ZN*2at*"
      - "undefined symbol: _ZN*5torch*"
      - "undefined symbol: _ZN*6caffe2*"
    examples:
      - "cuda_util.cc:34:5: error: ‘THCudaCheck’ was not declared in this scope"
      - "ATen.h:4:2: error: #error C++17 or later compatible compiler is required to use ATen."
      - "ImportError: _C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi"
  - id: compiler-too-old
    says: the compiler lacks the C++ standard that the project uses
    fix: load a newer compiler, and delete the build directory, which remembers the old one
    module: gcc
    when:
      - unrecognized command?line option '-std=*
      - invalid value 'c++*' in '-std=*
      - invalid value 'gnu++*' in '-std=*
      - ignoring unknown option '-std=*
      - "ignoring option '-std=*"
      - Value 'c++*' is not defined for option 'std'
      - requires the language dialect
      - The compiler feature 'cxx_std_*' is not known
      - "fatal error: filesystem: No such file"
      - "fatal error: optional: No such file"
      - "fatal error: string_view: No such file"
      - "fatal error: variant: No such file"
      - "fatal error: span: No such file"
      - "fatal error: concepts: No such file"
      - "fatal error: charconv: No such file"
      - "'filesystem' file not found"
      - cannot open source file 'filesystem'
      - with a too old version of GCC
      - GCC * or * is required
    examples:
      - "c++: error: unrecognized command-line option '-std=c++20'; did you mean '-std=c++2a'?"
      - "error: invalid value 'c++23' in '-std=c++23'"
      - "nvcc fatal   : Value 'c++20' is not defined for option 'std'"
  - id: cmake-too-old
    says: the project needs CMake {least} or newer
    fix: "load a newer one, or: pip install 'cmake>={least}'"
    module: cmake
    at_least: "{least}"
    when: ["CMake {least} or higher is required", "Could not find CMake with version >={least}"]
    examples: ["CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n  CMake 3.26 or higher is required.  You are running"]
  - id: cmake-too-old
    says: this CMake is older than the toolkit or the project needs
    fix: "load a newer one, or: pip install cmake"
    module: cmake
    when:
      - CUDA_cublas_device_LIBRARY
      - CUDA_nppi_LIBRARY (ADVANCED)
      - CXX_STANDARD is set to invalid value
      - CUDA_STANDARD is set to invalid value
      - Policy 'CMP*' is not known to this version of CMake
    examples: ["they are set to NOTFOUND.\nCUDA_cublas_device_LIBRARY (ADVANCED)"]
  - id: cmake-too-new
    says: CMake 4 has dropped what the project uses
    fix: load CMake 3; for a declared version below 3.5, export CMAKE_POLICY_VERSION_MINIMUM=3.5 is enough
    module: cmake
    at_most: "3"
    when: [Compatibility with CMake < 3.5 has been removed, may not be set to OLD behavior because this version]
    examples: ["CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n  Compatibility with CMake < 3.5 has been removed from CMake."]

  # ---- The result does not run
  - id: libstdcxx-too-old
    says: the libstdc++ that is loaded is older than the compiler's
    fix: "load the compiler's module when you run it; in a conda environment: conda install -c conda-forge libstdcxx-ng"
    module: gcc
    when: ["version 'GLIBCXX_*' not found", "version 'CXXABI_*' not found", "undefined reference to '...@GLIBCXX_*", "undefined reference to '...@CXXABI_*"]
    examples: ["./a: /lib64/libstdc++.so.6: version `GLIBCXX_3.4.29' not found (required by ./a)"]
  - id: stubs-at-runtime
    says: the program loaded CUDA's stub in place of the driver
    fix: take the stubs folder off LD_LIBRARY_PATH and the RPATH; it is only for linking
    when: [CUDA driver is a stub library, CUDA_ERROR_STUB_LIBRARY, cudaErrorStubLibrary, using a stub version of nvidia-ml, always run with libnvidia-ml.so that is installed]
    examples: ["CUDA error 34: CUDA driver is a stub library"]
  - id: wrong-gpu-arch
    says: the program has no code for this GPU
    fix: build it for this GPU, in a job on such a node or with --gpu-arch
    when:
      - no kernel image is available for execution
      - cudaErrorNoKernelImageForDevice
      - CUDA_ERROR_NO_BINARY_FOR_GPU
      - hipErrorNoBinaryForGpu
      - invalid device function
      - is not compatible with the current PyTorch installation
    examples: ["RuntimeError: CUDA error: no kernel image is available for execution on the device"]
  - id: illegal-instruction
    says: the program was built for a newer CPU than this node has
    fix: build it on a node of the oldest kind that it must run on, or without -march=native
    when: [Illegal instruction, SIGILL, "Please verify that both the operating system and the processor support"]
    examples: ["job.sh: line 13: 51804 Illegal instruction     (core dumped) ./solver"]
  - id: mpi-gpu-transport-missing
    says: MPI is told to use GPU memory, and its library for that is not linked
    fix: load the craype-accel module for the GPU, and link again
    module: craype-accel.*
    when: [GTL library is not linked]
    examples: ["MPIDI_CRAY_init: GPU_SUPPORT_ENABLED is requested, but GTL library is not linked"]
  - id: libcuda-missing
    says: libcuda belongs to the GPU's driver, and is not found here
    fix: to link, put the toolkit's lib64/stubs on LIBRARY_PATH; to run, use a node with a GPU
    when:
      - cannot find -lcuda
      - cannot find -lnvidia-ml
      - unable to find library -lcuda
      - "libcuda.so*: cannot open shared object"
      - "libcuda.so.1, needed by ... not found"
      - CUDA_CUDA_LIBRARY (ADVANCED)
      - undefined reference to 'cuInit'
    examples: ["/usr/bin/ld: cannot find -lcuda: No such file or directory", "ld.lld: error: unable to find library -lcuda"]
  - id: unresolved-library
    says: "{library} is not found when the program starts"
    fix: load the module that it was built with; an install by hpcinstall records where its libraries are
    when:
      - "error while loading shared libraries: {library}:"
      - "*Error: {library}: cannot open shared object file"
    examples:
      - "./a: error while loading shared libraries: libmpi.so.40: cannot open shared object file: No such file"
      - "ImportError: libcudart.so.11.0: cannot open shared object file: No such file or directory"
  - id: wrong-library
    says: another copy of a library is loaded than the one that it was built with
    fix: "`hpcinstall verify PATH` shows which; unload the module or environment that brings it"
    when: ["undefined symbol: nccl*", "undefined symbol: cudnn*", "undefined symbol: cublas*", "undefined symbol: ompi_*", "undefined symbol: MPI*", HDF5 library version mismatched]
    examples: ["ImportError: libtorch_cuda.so: undefined symbol: ncclCommRegister"]
  - id: no-gpu-detected
    says: there is no GPU where this ran
    fix: build in a job that asks for a GPU, or name the architecture (--gpu-arch, CUDAARCHS, TORCH_CUDA_ARCH_LIST)
    when:
      - but no GPU was detected
      - no CUDA-capable device is detected
      - Found no NVIDIA driver on your system
      - "arch_list[-1] += '+PTX'"
      - CUDA enabled but no NVIDIA GPU architecture currently enabled
    examples: ["CMake Error in CMakeLists.txt:\n  CUDA_ARCHITECTURES is set to \"native\", but no GPU was detected."]

  # ---- Not found. A component's phrases are made from `components`, below.
  - id: submodules-missing
    says: a folder of the source is empty or absent, as a git submodule is until it is fetched
    fix: git submodule update --init --recursive; an archive of a repository lacks them
    when:
      - add_subdirectory given source ... which is not an existing directory
      - "(add_subdirectory): ... does not contain a CMakeLists.txt file"
      - Did you run 'git submodule update*
      - "*Error: ... git submodule update --init"
      - "third?party/*: No such file or directory"
    examples: ["CMake Error at CMakeLists.txt:9 (add_subdirectory):\n  The source directory\n\n    /p/third_party/gloo\n\n  does not contain a CMakeLists.txt file."]
  - id: no-network
    says: a download failed, for this machine cannot reach {url}
    fix: "{supply}; or, if the nodes have a proxy, set https_proxy"
    is_incidental: true
    when:
      - Could not resolve host
      - Could not resolve hostname
      - Couldn't resolve host
      - Could not resolve proxy
      - unable to resolve host address
      - Temporary failure in name resolution
      - Name or service not known
      - Network is unreachable
      - No route to host
      - Failed to connect to
      - Couldn't connect to server
      - Could not connect to server
      - Failed to establish a new connection
      - Connection timed out
      - Connection to * timed out
      - Timeout was reached
      - "urlopen error"
    examples:
      - "fatal: unable to access 'https://example.org/a.git/': Could not resolve host: example.org"
      - "WARNING: Retrying after connection broken by 'NewConnectionError(': Failed to establish a new connection: [Errno 101]')': /simple/a/\nERROR: No matching distribution found for a"
  - id: cuda-not-found
    says: the CUDA toolkit was not found
    fix: load its module
    module: cuda
    when:
      - No CMAKE_CUDA_COMPILER could be found
      - CMAKE_CUDA_COMPILER not set
      - Failed to find nvcc
      - Could not find nvcc
      - Could not find 'nvcc'
      - Cannot find 'nvcc'
      - nvcc was not found
      - nvcc binary could not be located
      - Specify CUDA_TOOLKIT_ROOT_DIR
      - CUDA_HOME environment variable is not set
      - CUDA_HOME does not exist
      - we cannot find the CUDA libraries
    examples: ["OSError: CUDA_HOME environment variable is not set. Please set it to your CUDA install root."]
  - id: cudnn-not-found
    says: cuDNN was not found
    fix: load its module; `hpcinstall env` exports CUDNN_ROOT_DIR and its kin
    module: cudnn
    when: ["CMake Error ... (message): ... CUDNN_ROOT*", "CMake Error ... (message): ... requires cuDNN"]
    examples: ["CMake Error at a.cmake:3 (message):\n  set CUDNN_ROOT_DIR first"]
  - id: nccl-not-found
    says: NCCL was not found
    fix: load its module; the NCCL that PyTorch reports may be linked into it, and then does not count
    module: nccl
    when: [NCCL * library or its later version was not found, cannot find -l__caffe2_nccl, "undefined reference to 'nccl*"]
    examples: ["/usr/bin/ld: cannot find -l__caffe2_nccl"]
  - id: lapack-not-found
    says: BLAS or LAPACK was not found
    fix: load its module; `hpcinstall env` exports what CMake needs to find it
    module: lapack
    when:
      - A required library with * API not found
      - No BLAS/LAPACK libraries found
      - No lapack/blas resources found
      - "undefined reference to '?gemm_'"
      - "undefined reference to '?gesv_'"
      - "undefined reference to '?getrf_'"
      - "undefined reference to '?syev*_'"
      - "undefined reference to 'cblas_*"
      - "undefined reference to 'LAPACKE_*"
    examples: ["main.c:(.text+0x5): undefined reference to `dgesv_'"]
  - id: mpi-not-found
    says: MPI was not found
    fix: load its module
    module: mpi
    when: [Cannot compile MPI programs, Cannot link MPI programs, "undefined reference to 'MPI_*", "mpicxx -show failed", "Cannot open module file 'mpi.mod'"]
    examples: ["error: Cannot compile MPI programs. Check your configuration!!!"]

# For each of `ways_to_lack` with {package}, {library}, {header} or {program}, and each of these names, a rule is made.
components:
  - {id: cuda-math-libs-missing, title: "cuBLAS or another of CUDA's maths libraries", module: cuda,
     package: ["*cublas*", "*cufft*", "*curand*", "*cusolver*", "*cusparse*"],
     library: ["cublas*", "cufft*", "curand*", "cusolver*", "cusparse*"],
     header: ["cublas*.h", "cufft*.h", "curand*.h", "cusolver*.h", "cusparse*.h"]}
  - {id: cudnn-not-found, title: cuDNN, module: cudnn, package: ["*cudnn*"], library: ["cudnn*"], header: ["cudnn*.h"]}
  - {id: nccl-not-found, title: NCCL, module: nccl, package: [nccl], library: ["nccl*"], header: [nccl.h]}
  - {id: cuda-not-found, title: the CUDA toolkit, module: cuda, package: [cuda, cudatoolkit],
     library: ["cudart*", cudadevrt], header: [cuda.h, "cuda_runtime*.h"], program: [nvcc]}
  - {id: lapack-not-found, title: BLAS or LAPACK, module: lapack, package: ["*blas", "lapack*", mkl],
     library: ["*blas", "lapack*", "mkl_*"], header: [cblas.h, lapacke.h, mkl.h]}
  - {id: mpi-not-found, title: MPI, module: mpi, package: [mpi, "mpi_*"], library: [mpi, "mpi_*", mpich],
     header: [mpi.h, mpif.h], program: [mpicc, mpicxx, "mpic++", mpif90, mpifort]}
  - {id: rocm-not-found, title: ROCm, module: rocm, package: [hip, rocm], library: [amdhip64],
     header: ["hip/hip_runtime*.h"], program: [hipcc]}
  - {id: dependency-not-found, title: "{name}", module: "{name}", package: ["{name}"], library: ["{name}"],
     header: ["{name}"], program: ["{name}"]}
ways_to_lack:
  - "!Could NOT find {package} (missing"
  - "!Could NOT find {package}: Found unsuitable"
  - "!Could NOT find {package}$"
  - configuration file provided by '{package}'
  - Dependency '{package}' not found
  - "error: Package '{package}'* not found"
  - "configure: error: * find {package}"
  - "configure: error: {package} * not found"
  - cannot find -l{library}
  - unable to find library -l{library}
  - No rule to make target '*/lib{library}.so'
  - "'*/lib{library}.so', needed by ... missing and no known rule"
  - "CUDA_{library}_LIBRARY (ADVANCED)"
  - "links to: CUDA::{library}"
  - links to target 'CUDA::{library}'
  - "fatal error: {header}: No such file"
  - "fatal error: '{header}' file not found"
  - cannot open source file '{header}'
  - "{program}: command not found"
  - "{program}: not found"
  - "make*: *{program}: No such file or directory"
# These are too loose for any name.
ways_to_lack_a_component: ["!Could not find {package}", "*Error: {package} not found", "*Error: Cannot find {package}"]

last_rules:
  - id: dependency-not-found
    says: the Python package {name} was not found
    fix: install it first; if it is installed, pip's build isolation hides it, and --no-build-isolation does not
    is_incidental: true
    when: ["No module named '{name}'", "No matching distribution found for {name}"]
    examples: ["ModuleNotFoundError: No module named 'torch'"]

  # ---- Quiet ones: the build goes on, and its result is not what was meant
  - id: no-gpu-detected
    severity: warning
    says: no GPU was detected, so the build is for a stock list of them
    fix: build in a job that asks for a GPU, or name the architecture (--gpu-arch, CUDAARCHS, TORCH_CUDA_ARCH_LIST)
    when: [Automatic GPU detection failed, "Cannot find valid GPU for '-arch=native'", No CUDA runtime is found]
    examples: ["-- Automatic GPU detection failed. Building for common architectures."]
  - id: feature-missing
    severity: warning
    says: the build goes without {feature}
    fix: if you want it, load its module and turn on the project's switch; `hpcinstall install` does both
    module: "{feature}"
    one_of: {feature: [nccl, cudnn, cuda, mpi]}
    when:
      - "USE_{feature} : OFF"
      - "USE_{feature} : 0"
      - "WITH_{feature} : OFF"
      - "{feature} support : no"
      - "-- {feature}: NO"
      - "[ ] {feature}"
      - "-- Could NOT find {feature}"
      - Not compiling with {feature}
      - Disabling {feature} support
      - Turning USE_{feature} off
      - WILL NOT USE {feature}
    examples: ["--   USE_NCCL              : OFF", "Available Tensor Operations:\n    [ ] NCCL\n    [X] MPI"]

harmless:
  - "-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)"
  - "-- Performing Test HAVE_X - Failed\n-- Looking for nccl.h - not found"
  - "g++ -Werror -c error_handling.cpp\n[ 5%] Building CXX object error.cpp.o"
  - "checking for mpicc... no"
  - "a.c:3:1: warning: unused variable 'killed'"
  - "--   USE_SYSTEM_NCCL       : OFF\n--   USE_NCCL : ON"
