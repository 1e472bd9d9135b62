# Runs octavo heap.
proc heap {args} {
    return [run [list {*}$::emulator $::top_builddir/octavo heap {*}$args]]
}

# The bytes of the stacks that pass through FUNCTION, in the RESULT of --folded.
proc bytes_under {result function} {
    set sum 0
    foreach {- stack bytes} [regexp -all -inline -line {^(.*) (\d+)$} [dict get $result output]] {
        if {[regexp "(^|;)${function}(\\.\[^;\]*)?(;|\$)" $stack]} {
            incr sum $bytes
        }
    }
    return $sum
}
