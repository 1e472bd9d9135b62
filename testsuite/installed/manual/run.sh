#!/bin/sh
# Runs one example that extract.awk has written, in a directory that holds the reader's files.
# shellcheck disable=SC2046,SC2086
set -eu

here=$(dirname "$0")
example=$1

run_command() {
    status=0
    sh "$example" >output 2>&1 || status=$?
    cat output
    shown=${example%.sh}.shown
    if [ -f "$shown" ]; then
        anywhere='s/0x[0-9a-f]*/ADDRESS/g'
        sed "$anywhere" output | grep -Fqx -e "$(sed "$anywhere" "$shown")"
    else
        # A bad option gets a message, but leaves the status alone.
        [ $status = 0 ] && ! grep '^octavo: ' output | grep -qv '^octavo: statistics'
    fi
}

build() {
    $CC -Wall -Werror -Wno-unused -Wno-deprecated -D_GNU_SOURCE -I. -I"$here/../../lib" "$@" \
        $(pkg-config --cflags --libs octavo-mac octavo-zone octavo-bsd)
}

# A whole program, some functions, or some statements.
run_code() {
    if grep -q '^int main' "$example"; then
        build "$example" "$here/../../lib/test.c" -o example && ./example
    elif grep -q '^{' "$example"; then
        cp "$example" functions.h && build -include "$here/context.h" -c "$example"
    else
        { grep '^#' "$example" || :; echo 'int main(void) {'; grep -v '^#' "$example"; echo '}'; } |
            build -include "$here/context.h" -x c - -o example && ./example
    fi
}

case $example in
*.sh) run_command ;;
*.c) run_code ;;
*.ovm) cp "$example" script.ovm && octavo-vm run script.ovm ;;
esac
