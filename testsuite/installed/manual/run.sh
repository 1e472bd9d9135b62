#!/bin/sh
# Runs one example that extract.awk has written, in a directory that holds the reader's files.
# shellcheck disable=SC2046,SC2086
set -eu

here=$(dirname "$0")
example=$1

# A source file that does not exist yet is the program that the page has just shown.
run_command() {
    source=$(grep -o '[a-z-]*\.c\>' "$example" | head -n 1)
    [ -z "$source" ] || [ -f "$source" ] || cp last-program.c "$source"
    status=0
    sh "$example" >output 2>&1 || status=$?
    cat output
    shown=${example%.sh}.shown
    if [ -f "$shown" ]; then
        anywhere='s/0x[0-9a-f]*/ADDRESS/g'
        sed "$anywhere" output | grep -Fqx -e "$(sed "$anywhere" "$shown")"
    else
        # A bad option gets a message, but leaves the status alone.
        [ $status = 0 ] && ! grep '^octavo: ' output | grep -Eqv '^octavo: (statistics|stopping)'
    fi
}

build() {
    $CC -Wall -Werror -Wno-unused -Wno-deprecated -D_GNU_SOURCE -I"$here/../../lib" "$@" \
        $(pkg-config --cflags --libs octavo-mac octavo-zone octavo-bsd)
}

# Statements are run. A whole program may have a bug to show, so it is left to the page's commands.
run_code() {
    if grep -q '^int main' "$example"; then
        cp "$example" last-program.c
        build "$example" "$here/../../lib/test.c" "$here/../../lib/linux/system.c" \
            -idirafter "$here/../../../lib" -o example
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
