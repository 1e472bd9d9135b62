/* Prints a string_view of a string that has gone.
 * Needs: libc
 * Report: use-after-free: fwrite would read */
#include "bug.h"

#include <string>
#include <string_view>

static void program(bool buggy)
{
    std::string kept(40, 'x');
    std::string_view view = kept;
    if (buggy)
        view = kept + "y";
    FILE *sink = fopen("/dev/null", "w");
    fwrite(view.data(), 1, view.size(), sink); /* caught */
    fclose(sink);
}
