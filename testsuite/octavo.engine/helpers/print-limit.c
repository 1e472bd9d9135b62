/* Prints the value of the limit option. */
#include <octavo.h>
#include <stdio.h>

int main(void)
{
    size_t limit = 0;
    return oct_get_option("limit", &limit) || printf("%zu\n", limit) < 0;
}
