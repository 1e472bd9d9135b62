/* Prints the file that this program's malloc comes from. */
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    Dl_info place;
    if (!dladdr(dlsym(RTLD_DEFAULT, "malloc"), &place))
        return 1;
    puts(place.dli_fname);
    return 0;
}
