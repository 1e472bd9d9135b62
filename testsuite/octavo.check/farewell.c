/* A library whose destructor runs after Octavo's. */
#include <stdio.h>

__attribute__((destructor)) static void say_farewell(void)
{
    puts("farewell");
}
