/* The reader of perf.data: the dump, and a replay through the aggregation and the display. */
#include <sys/mman.h>

#include "measure/measure.h"
#include "synth/recording.h"
#include "tests/fuzz/fuzz.h"
#include "util/file.h"

static void replay(const char *path, enum aggr_mode mode, int out)
{
    struct measure measure = {
        .config.options = STAT_OPTIONS_DEFAULT,
        .outputs = {.log_fd = out},
        .asked_mode = mode,
    };
    struct error err;
    replay_run(&measure, path, 0, NULL, &err);
    measure_free(&measure);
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
    replay(path, size / 8 % AGGR_PERF_MODES, fileno(out));
    fclose(out);
    return 0;
}
