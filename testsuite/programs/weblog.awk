# Make up a web server's log, parse each line and follow the visitors' sessions.
# Usage: gawk -f weblog.awk SIZE

function below(limit) {
    state = state * 48271 % 2147483647
    return state % limit
}

function log_line(time,    path, depth) {
    for (depth = 1 + below(4); depth > 0; depth--)
        path = path "/" syllables[1 + below(20)]
    return sprintf("10.0.%d.%d %d GET %s?item=%d&page=%d %d", below(size), below(200), time,
                   path, below(10000), below(9), below(50000))
}

function account(line,    field, url, pair, count) {
    split(line, field, " ")
    count = split(field[4], url, /[?&]/)
    bytes[url[1]] += field[5]
    trail[field[1]] = trail[field[1]] " " url[1]
    for (; count > 1; count--) {
        split(url[count], pair, "=")
        session[field[1]][pair[1] pair[2]]++
    }
    if (below(8) == 0)
        end_session(field[1])
}

function end_session(visitor,    steps) {
    steps = toupper(trail[visitor])
    digest = (digest * 31 + gsub(/\//, "::", steps) + length(session[visitor])) % 1000003
    delete trail[visitor]
    delete session[visitor]
}

BEGIN {
    size = ARGV[1] + 0
    state = 1
    split("an ber col dra en fo gal hi is jor ka lum mer no op qua ri sto tu vel", syllables)
    for (time = 0; time < size * 600; time++)
        account(log_line(time))
    pages = asorti(bytes, sorted)
    for (page = 1; page <= pages; page++)
        digest = (digest * 31 + bytes[sorted[page]]) % 1000003
    printf "%d requests, %d pages, %d open sessions, digest %d\n", time, pages, length(trail), digest
}
