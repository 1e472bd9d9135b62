# Copies each example of a Markdown or man page to a file in the current directory, named after its
# line: 0012.c and 0012.ovm for a block of code, 0012.sh for one command, and 0012.shown for
# the first line of output that the page shows under a "$ command".

function name(suffix) {
    return sprintf("%04d.%s", NR, suffix)
}

# Commands that build, test or time the sources are not for an installed copy, and one that
# runs in the background would never end.
function take_command(line,    more) {
    while (line ~ /\\$/ && (getline more) > 0)
        line = line "\n" more
    if (line ~ /&$/ || line !~ /(^| )(octavo run|octavo-vm) |pkg-config|OCTAVO_OPTIONS=|LD_PRELOAD=/)
        return 0
    print line > name("sh")
    return 1
}

/^ *```/ {
    language = fenced ? "" : substr($1, 4)
    fenced = !fenced
    code = language ~ /^(c|ovm)$/ ? name(language) : ""
    shown = ""
    next
}

/^\.E[XE]$/ {
    fenced = in_man = $0 == ".EX"
    language = "sh"
    code = ""
    next
}

in_man {
    gsub(/\\-/, "-")
    gsub(/\\e/, "\\")
    if (!code && /^#include/)
        code = name("c")
}

code {
    print > code
    next
}

fenced && sub(/^\$ /, "") {
    shown = take_command($0) ? name("shown") : ""
    next
}

shown {
    print > shown
    shown = ""
}

fenced ? language == "sh" : /^    / && FILENAME ~ /\.md$/ {
    take_command($0)
}
