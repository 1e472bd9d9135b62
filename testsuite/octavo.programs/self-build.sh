#!/bin/sh
# self-build.sh SOURCE_DIR BUILD_DIR DIRECTORY: compiles and links Octavo's engine with a parallel
# make and gcc, and prints the checksums of the results.
set -eu

rm -rf "$3"
mkdir "$3"
cd "$3"
layers=$(for layer in "$1"/lib/*/; do [ "$layer" = "$1/lib/check/" ] || printf %s: "$layer"; done)
objects=$(for file in "$1"/lib/*/*.c; do
    [ "${file%/*}" = "$1/lib/check" ] || basename "${file%.c}.o"
done)
# shellcheck disable=SC2086
MAKEFLAGS='' make -s -j4 -f /dev/null VPATH="$layers" CC=gcc CFLAGS='-O1 -fPIC' \
    CPPFLAGS="-include $2/config.h -I$1/lib -DOCT_CHECKING=0" $objects
gcc -shared -o engine.so ./*.o
cksum ./*
