#!/bin/bash
# Two stages with fixed arguments. Unset variables become empty -D values, and the prefix is emptied first.
set -e
INSTALL_PREFIX=${INSTALL_PREFIX:-$PWD/installed}
rm -rf "$INSTALL_PREFIX"
mkdir build-tensors build
(cd build-tensors && cmake ../third-party/tensors -DCMAKE_INSTALL_PREFIX="$INSTALL_PREFIX" && make install)
cd build
cmake .. -DCMAKE_INSTALL_PREFIX="$INSTALL_PREFIX" -DCMAKE_PREFIX_PATH="$INSTALL_PREFIX" \
    -DCUDA_TOOLKIT_ROOT_DIR="$SOME_CUDA" -DCUDNN_ROOT_DIR="$SOME_CUDNN" -DCMAKE_TOOLCHAIN_FILE="$SOME_TOOLCHAIN"
make install
