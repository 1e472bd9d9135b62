/* Overruns a thousand blocks at one place, for linked-reports.exp, and exits with status 7. */
#include <octavo.h>

int main(void)
{
    for (int i = 0; i < 1000; i++) {
        char *volatile block = oct_malloc(10);
        block[10] = 0;
        oct_free(block);
    }
    return 7;
}
