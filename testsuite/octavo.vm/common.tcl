# What the VM's drivers share.

set vm_apis {native zone mac libc}

proc vm_program {engine} {
    return $::top_builddir/[dict get {fast octavo-vm  check testsuite/vm/octavo-vm-check
                                      broken testsuite/vm/octavo-vm-broken} $engine]
}

# The engines that VARIANTS asks for. The VM has its engine built in, whatever the linkage.
proc vm_engines {} {
    return [lsort -unique -decreasing [lmap variant $::variants {
        expr {[string match *check $variant] ? "check" : "fast"}
    }]]
}

# Runs octavo-vm with the list ARGUMENTS.
proc vm {arguments args} {
    take_options $args {-engine fast -env {} -input ""}
    return [run [list {*}$::emulator [vm_program $engine] {*}$arguments] -env $env -input $input]
}

proc shipped {name} {
    return $::top_srcdir/testsuite/vm/scripts/$name.ovm
}

# Every number of that NAME in the JSON report of RESULT.
proc figures {result name} {
    set found [regexp -all -inline "\"$name\": (\[0-9.\]+)" [dict get $result output]]
    return [lmap {- number} $found {set number}]
}

# The first of them, or -1.
proc figure {result name} {
    return [lindex [concat [figures $result $name] -1] 0]
}

# Checks that RESULT is a JSON report with each NAME NUMBER of WANTED.
proc expect_figures {name result wanted} {
    set found [dict map {key -} $wanted {figure $result $key}]
    verdict $name {[dict get $result status] eq 0 && $found eq [dict merge $found $wanted]} \
        "Wanted $wanted; got:\n[dict get $result output]"
}

proc write_bytes {name bytes} {
    set channel [open [output_path $name] wb]
    puts -nonewline $channel $bytes
    close $channel
    return [output_path $name]
}
