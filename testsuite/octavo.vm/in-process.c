/* The VM's random programs and its shadow model, for systems that do not have octavo-vm. A case
 * does what `octavo-vm random` does in a child. */
#include "test.h"

#include "../vm/api.h"
#include "../vm/generator.h"
#include "../vm/machine.h"
#include "../vm/settings.h"
#include "system.h"

#include <octavo-system.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct settings settings = {.modelled = true};

static const struct run {
    const struct api *api;
    const char *option, *value;
    size_t steps, programs;
} runs[] =
    {
        {&native_api, "stats", "0", 3000, 4},     {&zone_api, "stats", "0", 3000, 4},
        {&mac_api, "stats", "0", 3000, 4},        {&mac_api, "mac_scramble", "1", 500, 2},
        {&mac_api, "mac_heap", "1M", 3000, 2},    {&native_api, "limit", "1M", 3000, 2},
        {&native_api, "fail_system", "", 600, 6}, {&zone_api, "fail_system", "", 600, 6},
        {&mac_api, "fail_system", "", 600, 6},
},
  *run;

static size_t number;

static bool is_possible(const char *statement)
{
    return OCT_HAS_THREADS ||
           (strncmp(statement, "thread", 6) != 0 && strncmp(statement, "join", 4) != 0);
}

/* An option with no value gets the program's number. */
static void run_program(void)
{
    char text[24];
    struct program program = {run->steps, calloc(run->steps, sizeof *program.statements)};
    int file = system_scratch_file();
    snprintf(text, sizeof text, "%zu", number);
    settings.api = run->api;
    settings.unpredictable = !*run->value;
    settings.seed = 100 * (size_t)(run - runs) + number;
    generate(&program, settings.seed, strcmp(run->value, "1M") == 0);
    for (size_t i = 0; i < program.length; i++) {
        const char *statement = program.statements[i].text;
        if (is_possible(statement))
            CHECK(write(file, statement, strlen(statement)) >= 0 && write(file, "\n", 1) == 1);
    }

    CHECK(lseek(file, 0, SEEK_SET) == 0);
    CHECK_EQUAL(oct_set_option(run->option, *run->value ? run->value : text), 0);
    machine_run(file, "random");
    CHECK_EQUAL(oct_set_option("fail_system", "0"), 0);
    machine_clear_up();
}

int main(void)
{
    char name[100];
    for (run = runs; run < runs + COUNT_OF(runs); run++) {
        for (number = 1; number <= run->programs; number++) {
            snprintf(name, sizeof name, "program %zu on %s, %s=%s", number, run->api->name,
                     run->option, run->value);
            test_run(name, run_program, NULL);
        }
    }
    return 0;
}
