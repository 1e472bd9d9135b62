/* The octavo-vm command line. */
#include "api.h"
#include "failure.h"
#include "hunt.h"
#include "machine.h"
#include "progress.h"
#include "report.h"
#include "settings.h"
#include "trial.h"

#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char help[] =
    "Usage: octavo-vm run [OPTION]... FILE    run a script or a recorded trace; - is standard "
    "input\n"
    "       octavo-vm sweep [OPTION]... FILE  run it with each system memory request failed in "
    "turn\n"
    "       octavo-vm random [OPTION]...      look for faults with random programs\n"
    "\n"
    "  --api NAME     native (the default), zone, mac or libc; random tries them all\n"
    "  --plain        ignore the script's zones and placement\n"
    "  --seed N       the seed of the script's ranges, or of the first random program (1)\n"
    "For run:\n"
    "  --no-model     do not check each step; for timing\n"
    "  --frames N     count page faults on N frames\n"
    "  --json         print the report as JSON\n"
    "  --html FILE    also write it as a page, with charts\n"
    "For random:\n"
    "  --count N      the number of programs (20)\n"
    "  --steps N      the length of each (5000)\n"
    "  --sweep        sweep each program\n"
    "  --print        print the first program, and run none\n"
    "\n"
    "  -h, --help     print this help\n"
    "  --version      print the version\n"
    "\n"
    "The exit status is 1 if the allocator failed a check or an expectation, and 2 for a mistake\n"
    "in the script or the command line. See octavo-vm(1).\n";

enum {
    MOST_STEPS = 10 * 1000 * 1000
};

static const struct api *const apis[] = {&native_api, &zone_api, &mac_api, &libc_api};

#define API_COUNT (sizeof apis / sizeof(apis[0]))

struct settings settings = {.seed = 1, .modelled = true};

static struct hunt hunt = {.count = 20, .steps = 5000};
static bool wants_json, wants_program;
static const char *html_path;

#define REFUSE(...) (warnx(__VA_ARGS__), refuse())

static _Noreturn void refuse(void)
{
    fputs("Try 'octavo-vm --help'.\n", stderr);
    exit(EXIT_TROUBLE);
}

static _Noreturn void finish(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_TROUBLE, "standard output");
    exit(status);
}

/* ---- Commands ---- */

static int open_script(const char **path)
{
    if (strcmp(*path, "-") == 0) {
        *path = "stdin";
        return STDIN_FILENO;
    }
    int file = open(*path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        err(EXIT_TROUBLE, "%s", *path);
    return file;
}

/* Finds out before the run whether the page can be written, and leaves an old one as it is. */
static void check_page(int script)
{
    struct stat input, output;
    bool existed = stat(html_path, &output) == 0;
    if (existed && fstat(script, &input) == 0 && S_ISREG(input.st_mode) &&
        input.st_dev == output.st_dev && input.st_ino == output.st_ino)
        errx(EXIT_TROUBLE, "%s is the script; the page would overwrite it", html_path);
    if (existed && S_ISFIFO(output.st_mode))
        return;
    int file = open(html_path, existed ? O_WRONLY : O_WRONLY | O_CREAT, 0666);
    if (file < 0)
        err(EXIT_TROUBLE, "%s", html_path);
    close(file);
    if (!existed)
        unlink(html_path);
}

static void write_page(void)
{
    FILE *page = fopen(html_path, "w");
    if (page)
        report_html(page);
    if (!page || ferror(page) || fclose(page) != 0)
        err(EXIT_TROUBLE, "%s", html_path);
}

static int run_command(const char *path)
{
    int script = open_script(&path);
    if (html_path)
        check_page(script);
    machine_run(script, path);
    if (settings.modelled)
        machine_clear_up();
    (wants_json ? report_json : report_text)(stdout);
    if (html_path)
        write_page();
    return EXIT_SUCCESS;
}

static int sweep_command(const char *path)
{
    int script = open_script(&path);
    struct trial trial = {.script = trial_script(), .name = path};
    char buffer[BUFSIZ];
    for (ssize_t length = 0; (length = read(script, buffer, sizeof buffer)) != 0;)
        if (length < 0 || fwrite(buffer, (size_t)length, 1, trial.script) != 1)
            err(EXIT_TROUBLE, "%s", path);

    struct verdict verdict = trial_sweep(&trial);
    progress_clear();
    if (verdict.status == 0) {
        printf("%s: nothing was lost with each of %zu system requests failed in turn; %zu runs saw "
               "a call fail\n",
               path, verdict.requests, verdict.refusals);
        return EXIT_SUCCESS;
    }
    if (trial.failing_request)
        fprintf(stderr, "%s: that was with system request %zu%s failed\n", path,
                trial.failing_request, trial.lasting ? " and all after it" : "");
    return WIFEXITED(verdict.status) ? WEXITSTATUS(verdict.status) : EXIT_FAULT;
}

static int random_command(const struct api *only)
{
    hunt.seed = settings.seed;
    if (wants_program) {
        hunt_print(&hunt);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < API_COUNT; i++) {
        settings.api = apis[i];
        bool wanted = only ? only == apis[i] : apis[i]->is_octavo || !hunt.sweeping;
        if (wanted && !hunt_faults(&hunt))
            return EXIT_FAULT;
    }
    return EXIT_SUCCESS;
}

/* ---- Options ---- */

static const struct option options[] = {
    {"api", required_argument, NULL, 'a'},    {"plain", no_argument, NULL, 'p'},
    {"seed", required_argument, NULL, 's'},   {"no-model", no_argument, NULL, 'n'},
    {"frames", required_argument, NULL, 'f'}, {"json", no_argument, NULL, 'j'},
    {"html", required_argument, NULL, 'H'},   {"count", required_argument, NULL, 'c'},
    {"steps", required_argument, NULL, 'S'},  {"sweep", no_argument, NULL, 'w'},
    {"print", no_argument, NULL, 'P'},        {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},      {NULL, 0, NULL, 0},
};

/* The last option given that only one command takes. */
static const char *only_for_run, *only_for_random;

static uint64_t number_option(const char *name, uint64_t least, uint64_t most)
{
    char *rest = NULL;
    errno = 0;
    uint64_t number = strtoull(optarg, &rest, 10);
    if (*optarg < '0' || *optarg > '9' || *rest || errno || number < least || number > most)
        REFUSE("--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, least, most,
               optarg);
    return number;
}

static const struct api *api_option(void)
{
    for (size_t i = 0; i < API_COUNT; i++)
        if (strcasecmp(optarg, apis[i]->name) == 0)
            return apis[i];
    REFUSE("--api takes native, zone, mac or libc, not '%s'", optarg);
}

static void take_option(int letter, const char *name)
{
    if (strchr("nfjH", letter))
        only_for_run = name;
    if (strchr("cSwP", letter))
        only_for_random = name;
    switch (letter) {
    case 'a':
        settings.api = api_option();
        break;
    case 'p':
        settings.plain = true;
        break;
    case 's':
        settings.seed = number_option(name, 0, UINT64_MAX);
        break;
    case 'n':
        settings.modelled = false;
        break;
    case 'f':
        settings.frames = (size_t)number_option(name, 1, UINT32_MAX);
        break;
    case 'j':
        wants_json = true;
        break;
    case 'H':
        html_path = optarg;
        settings.mapped = true;
        break;
    case 'c':
        hunt.count = number_option(name, 1, UINT32_MAX);
        break;
    case 'S':
        hunt.steps = (size_t)number_option(name, 1, MOST_STEPS);
        break;
    case 'w':
        hunt.sweeping = true;
        break;
    case 'P':
        wants_program = true;
        break;
    case 'h':
    case 'V':
        fputs(letter == 'h' ? help : "octavo-vm " PACKAGE_VERSION "\n", stdout);
        finish(EXIT_SUCCESS);
    default:
        refuse();
    }
}

int main(int argc, char **argv)
{
    argv[0] = program_invocation_short_name; /* for getopt's messages */
    for (int letter = 0, index = 0; (letter = getopt_long(argc, argv, "h", options, &index)) != -1;)
        take_option(letter, options[index].name);
    if (optind >= argc)
        REFUSE("no command given");

    const char *command = argv[optind++];
    bool is_run = strcmp(command, "run") == 0, is_random = strcmp(command, "random") == 0;
    bool is_sweep = strcmp(command, "sweep") == 0;
    if (!is_run && !is_random && !is_sweep)
        REFUSE("unknown command '%s'", command);
    if (only_for_run && !is_run)
        REFUSE("--%s goes only with run", only_for_run);
    if (only_for_random && !is_random)
        REFUSE("--%s goes only with random", only_for_random);
    if (argc - optind != !is_random)
        REFUSE("%s takes %s", command, is_random ? "no file" : "one file, or - for standard input");
    if ((is_sweep || hunt.sweeping) && settings.api == &libc_api)
        REFUSE("only Octavo's requests can be made to fail, so a sweep cannot use --api libc");

    progress_enable();
    if (is_random)
        finish(random_command(settings.api));
    if (!settings.api)
        settings.api = &native_api;
    finish(is_run ? run_command(argv[optind]) : sweep_command(argv[optind]));
}
