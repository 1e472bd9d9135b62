#!/bin/sh
# repository.sh SOURCES DIRECTORY: gives the C files in SOURCES a history, repacks it with several
# threads, and prints what git then knows.
set -eu

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.org GIT_AUTHOR_DATE='1000000000 +0000'
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org
export GIT_COMMITTER_DATE="$GIT_AUTHOR_DATE"
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE

rm -rf "$2"
git init -q -b main "$2"
cd "$2"
for word in size block zone; do
    for file in "$1"/*.h "$1"/*/*.h; do
        sed "s/$word/&_/" "$file" >"${file##*/}"
    done
    git add .
    git commit -q -m "Rename $word"
done
git repack -q -a -d -f --threads=4
git fsck --strict
git log -p --stat | cksum
git blame octavo.h | cksum
git grep --threads=4 -c size | cksum
git rev-parse HEAD
