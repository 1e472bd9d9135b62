#!/bin/sh
# Uses an installed Octavo as a newcomer would. `make installcheck` runs it, with the environment
# set from the configuration.
# shellcheck disable=SC2086,SC2154
set -eu

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LD_LIBRARY_PATH MAKEFLAGS OCTAVO_OPTIONS DEBUGINFOD_URLS

runs=yes suffix='' link_flags='' configure=cmake static_flag=-static
[ "$host" = "$build" ] || [ -n "$EMULATOR" ] || runs=no
case $host in
*-mingw*) suffix=.exe configure='cmake -DCMAKE_SYSTEM_NAME=Windows' ;;
*-darwin*) configure='cmake -DCMAKE_SYSTEM_NAME=Darwin' static_flag='' ;;
*-freebsd*) configure='cmake -DCMAKE_SYSTEM_NAME=FreeBSD' static_flag='' ;;
wasm*) suffix=.js link_flags=-sALLOW_MEMORY_GROWTH configure='emcmake cmake' ;;
esac
[ "$host" != "$build" ] || configure=cmake
main=fast
[ "$range_check" = no ] || main=checking

step() {
    name=$1
    [ $runs = yes ] || name="$name (linked, not run)"
    shift
    if ("$@") >"$work/log" 2>&1 </dev/null; then
        echo "PASS: $name"
    else
        cat "$work/log"
        echo "FAIL: $name"
        exit 1
    fi
}

# Runs a program that was built for the host, if this machine can.
run() {
    program=$1$suffix
    shift
    [ -f "$program" ] && { [ "$runs" = no ] || $EMULATOR "$program" "$@"; }
}

# A source names its package in the build command that its comment gives.
build_and_run() {
    package=$(sed -n 's/.*pkg-config .*--libs \(octavo[a-z-]*\).*/\1/p' "$1" | head -n 1)
    cd "$work" &&
        flags=$(pkg-config ${2:+--static} --cflags --libs "${package:-octavo}") &&
        $CC ${2-} "$1" $flags $link_flags -o program$suffix &&
        WINEPATH=$bindir run ./program
}

with_cmake() {
    cmake -S "$here" -B "$work/cmake" && cmake --build "$work/cmake" && "$work/cmake/first"
}

# porter ALLOCATOR FLAG...: builds the porter's project, which must then have that allocator.
porter() {
    allocator=$1
    shift
    rm -rf "$work/porter"
    $configure -S "$here/porter" -B "$work/porter" -DCMAKE_C_FLAGS='-Wall -Wextra -Werror' \
        -DOctavo_DIR="$libdir/cmake/Octavo" "$@" &&
        cmake --build "$work/porter" --parallel 2 && cd "$work/porter" || return
    [ $runs = yes ] || return 0
    run ./scribe | grep 'All documents are intact' && run ./tour | grep "The allocator is $allocator" &&
        { [ "$allocator" = fast ] || run ./tour overrun 2>&1 | grep 'octavo: overrun'; }
}

# The one command of building.md, with every header in view.
without_cmake() {
    cd "$amalgamation" &&
        $CC -Iinclude -isystem include/octavo/mac -isystem include/octavo/toolbox -Wno-multichar \
            octavo.c octavo-mac.c octavo-toolbox.c "$here/../../doc/examples/scribe.c" $link_flags \
            -o "$work/program$suffix" && run "$work/program"
}

with_meson() {
    meson setup "$work/meson" "$here" && meson compile -C "$work/meson" && "$work/meson/first"
}

launcher_preloads() {
    $CC -D_GNU_SOURCE "$here/../octavo.launcher/whose.c" -o "$work/whose" &&
        "$bindir/octavo" run ${2-} "$work/whose" | grep -F "$(realpath "$1")/liboctavo.so"
}

try_example() {
    for tool in gdb sqlite3; do
        if grep -qw $tool "$2" && ! command -v $tool >/dev/null; then
            echo "UNSUPPORTED: $1 ($tool is not installed)"
            return
        fi
    done
    step "$1" "$here/manual/run.sh" "$2"
    examples=$((examples + 1))
}

# Each page starts in a new directory, where one program stands for all of the reader's own.
follow_page() {
    mkdir "$work/page" && cd "$work/page"
    cp "$here/manual/program.c" program.c
    cp program.c old.c
    : >octavo.supp
    echo 'all:' >Makefile
    mkdir reports
    for name in a.out app program; do
        cp "$work/reader" $name
    done
    awk -f "$here/manual/extract.awk" "$1"
    for example in *; do
        case $example in
        [0-9]*.sh | [0-9]*.c | [0-9]*.ovm) try_example "${1##*/}:$example" "$example" ;;
        esac
    done
    cd "$work" && rm -r page
}

for source in "$here"/first.c "$here"/../../doc/examples/*.c; do
    [ "$override" = yes ] || [ "$source" != "$here/first.c" ] || continue
    [ "$shared" = no ] || step "${source##*/}, shared" build_and_run "$source"
    [ "$static" = no ] || [ -z "$static_flag" ] ||
        step "${source##*/}, static" build_and_run "$source" $static_flag
done

step "the amalgamation, by one command" without_cmake
if command -v cmake >/dev/null; then
    step "find_package" porter "$main"
    step "find_package, checking" porter checking -DOCTAVO_CHECKING=ON
    [ "$shared,$static" != yes,yes ] || step "find_package, static" porter "$main" -DOCTAVO_STATIC=ON
    step "add_subdirectory" porter fast -DVENDORED="$amalgamation" -DCMAKE_BUILD_TYPE=Release
    step "add_subdirectory, checking" porter checking -DVENDORED="$amalgamation" -DOCTAVO_CHECKING=ON
else
    echo "UNSUPPORTED: the CMake package (cmake is not installed)"
fi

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

PATH=$bindir:$PATH
if ! octavo run true >/dev/null 2>&1; then
    echo "UNSUPPORTED: the manual's examples (this machine's programs use another libc)"
    exit 0
fi
examples=0
$CC "$here/manual/program.c" -o "$work/reader"
for page in "$here"/../../README.md "$here"/../../doc/*.md "$here"/../../doc/*.[13]; do
    follow_page "$page"
done
step "the manual has examples" [ $examples -gt 0 ]
