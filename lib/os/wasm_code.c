/* Call stacks and names for WebAssembly, whose code cannot see its own stack: JavaScript reads them
 * from an Error. An address is an offset in the .wasm file. There are no faults to catch. */
#include "code.h"

#include <emscripten.h>
#include <stdio.h>

/* A frame reads "at NAME (FILE:wasm-function[N]:0xOFFSET)", or "NAME@FILE:...". With no return
 * address to start from, the stack starts above the outermost of Octavo's public functions. */
/* clang-format off */
EM_JS(size_t, oct_js_backtrace, (uintptr_t *addresses, size_t room), {
    var names = Module["octavoNames"] || (Module["octavoNames"] = new Map());
    var limit = Error.stackTraceLimit, count = 0;

    Error.stackTraceLimit = room;
    var lines = new Error().stack.split("\n");
    Error.stackTraceLimit = limit;
    lines.forEach(function(line, depth) {
        var place = /wasm-function.[0-9]+.:0x([0-9a-f]+)/.exec(line);
        if (!place || count == room)
            return;

        var offset = parseInt(place[1], 16), name = names.get(offset);
        if (name === undefined) {
            var found = /^ *at (.*) [^ ]*$/.exec(line) || /^(.*)@/.exec(line);
            name = found ? found[1].replace(/^.*[.]wasm[.]/, "").replace(/^[$]/, "") : "";
            names.set(offset, name);
        }
        if (depth < 16 && /^octm?_/.test(name))
            count = 0;
        else
            HEAPU32[(addresses >>> 2) + count++] = offset + 1;
    });
    return count;
})

EM_JS(bool, oct_js_function_at, (uintptr_t offset, char *text, size_t room), {
    var name = Module["octavoNames"] && Module["octavoNames"].get(offset) || "";

    for (var i = 0; i < name.length && i < room - 1; i++)
        HEAPU8[text + i] = name.charCodeAt(i) < 128 ? name.charCodeAt(i) : 63;
    HEAPU8[text + i] = 0;
    return i > 0;
})
/* clang-format on */

size_t oct_os_backtrace(uintptr_t *addresses, size_t room)
{
    return oct_js_backtrace(addresses, room);
}

bool oct_os_module_at(uintptr_t instruction, char *path, size_t room, uintptr_t *base)
{
    (void)instruction;
    snprintf(path, room, "wasm");
    *base = 0;
    return true;
}

const char *oct_os_function_at(const char *path, uintptr_t base, uint64_t offset)
{
    static char name[KIB];

    (void)path, (void)base;
    return oct_js_function_at((uintptr_t)offset, name, sizeof name) ? name : NULL;
}

void oct_os_catch_faults(fault_handler *handler, bool first)
{
    (void)handler, (void)first;
}

void oct_os_helper_start(struct helper_process *helper, const char *path)
{
    (void)helper, (void)path;
}

void oct_os_helper_write(const struct helper_process *helper, const char *text, size_t length)
{
    (void)helper, (void)text, (void)length;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
size_t oct_os_helper_read(const struct helper_process *helper, char *text, size_t room)
{
    (void)helper, (void)text, (void)room;
    return 0;
}

void oct_os_helper_stop(struct helper_process *helper)
{
    (void)helper;
}
