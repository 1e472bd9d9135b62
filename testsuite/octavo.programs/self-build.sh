#!/bin/sh
# self-build.sh SOURCE_DIR BUILD_DIR DIRECTORY: compiles and links Octavo's engine with a parallel
# make and gcc, and prints the checksums of the results.
set -eu

rm -rf "$3"
mkdir "$3"
cd "$3"
objects=
for file in "$1"/lib/*/*.c; do
    name=${file#"$1"/lib/}
    mkdir -p "${name%/*}"
    case $name in
    check/* | os/posix* | os/wasm* | os/windows* | os/mappings.c | */plain*.c | profile/absent.c) ;;
    *) objects="$objects ${name%.c}.o" ;;
    esac
done
# shellcheck disable=SC2086
MAKEFLAGS='' make -s -j4 -f /dev/null VPATH="$1/lib" CC=gcc CFLAGS='-O1 -fPIC' \
    CPPFLAGS="-include $2/config.h -I$1/lib -DOCT_CHECKING=0" $objects
gcc -shared -o engine.so ./*/*.o
cksum engine.so ./*/*.o
