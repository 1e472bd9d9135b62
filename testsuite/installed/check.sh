#!/bin/sh
# Uses an installed Octavo as a newcomer would. `make installcheck` runs it, with the environment
# set from the configuration.
# shellcheck disable=SC2086,SC2154
set -eu

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LD_LIBRARY_PATH MAKEFLAGS

step() {
    name=$1
    shift
    if ("$@") >"$work/log" 2>&1 </dev/null; then
        echo "PASS: $name"
    else
        cat "$work/log"
        echo "FAIL: $name"
        exit 1
    fi
}

# A source names its package in the build command that its comment gives.
build_and_run() {
    package=$(sed -n 's/.*pkg-config .*--libs \(octavo[a-z-]*\).*/\1/p' "$1" | head -n 1)
    cd "$work" &&
        flags=$(pkg-config ${2:+--static} --cflags --libs "${package:-octavo}") &&
        $CC ${2-} "$1" $flags -o program &&
        $EMULATOR ./program
}

with_cmake() {
    cmake -S "$here" -B "$work/cmake" && cmake --build "$work/cmake" && "$work/cmake/first"
}

with_meson() {
    meson setup "$work/meson" "$here" && meson compile -C "$work/meson" && "$work/meson/first"
}

launcher_preloads() {
    $CC -D_GNU_SOURCE "$here/../octavo.launcher/whose.c" -o "$work/whose" &&
        "$bindir/octavo" run ${2-} "$work/whose" | grep -F "$(realpath "$1")/liboctavo.so"
}

for source in "$here"/first.c "$here"/../../doc/examples/*.c; do
    [ -f "$source" ] || continue
    [ "$override" = yes ] || [ "$source" != "$here/first.c" ] || continue
    [ "$shared" = no ] || step "${source##*/}, shared" build_and_run "$source"
    [ "$static" = no ] || step "${source##*/}, static" build_and_run "$source" -static
done

[ "$override,$shared,$EMULATOR" = yes,yes, ] || exit 0
step "octavo run" launcher_preloads "$libdir"
step "octavo run --check" launcher_preloads "$libdir/octavo/check" --check
for tool in cmake meson; do
    if command -v $tool >/dev/null; then
        step "a $tool project" with_$tool
    else
        echo "UNSUPPORTED: a $tool project ($tool is not installed)"
    fi
done
