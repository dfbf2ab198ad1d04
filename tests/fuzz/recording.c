/* The reader of perf.data: the dump, and a replay through the aggregation and the display. */
#include <sys/mman.h>

#include "cli/replay.h"
#include "synth/dump.h"
#include "tests/fuzz/fuzz.h"
#include "util/file.h"

static void replay(const char *path, uint32_t aggregations, int out)
{
    struct cli cli = {
        .config.options = STAT_OPTIONS_DEFAULT,
        .outputs = {.log_fd = out},
        .aggregations_asked = aggregations,
    };
    struct error err;
    replay_run(&cli, path, 0, NULL, &err);
    cli_free(&cli);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = memfd_create("recording", MFD_CLOEXEC);
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
    FILE *out = fopen("/dev/null", "we");
    struct error err;
    if (!out || file_write_all(fd, data, size) < 0)
        abort();
    dump_recording(path, out, NULL, &err);
    replay(path, 0, fileno(out));
    replay(path, 1U << (size / 8 % AGGR_MODES), fileno(out));
    fclose(out);
    return 0;
}
