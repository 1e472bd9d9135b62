/* Overruns a thousand blocks at one place, for linked-reports.exp, and exits with status 7. Given a
 * file's name, it writes a word there, and leaves the flushing to exit. */
#include <octavo.h>

int main(int argc, char **argv)
{
    FILE *file = argc > 1 ? fopen(argv[1], "w") : NULL;

    if (file)
        fputs("saved", file);
    for (int i = 0; i < 1000; i++) {
        char *volatile block = oct_malloc(10);
        block[10] = 0;
        oct_free(block);
    }
    return 7;
}
