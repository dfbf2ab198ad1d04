#include "measure/progress.h"

#include <stdio.h>

#include "util/clock.h"
#include "util/text.h"

#define QUIET_START_NS (500 * NS_PER_MS)
#define REDRAW_NS (100 * NS_PER_MS)
#define ERASE_TO_END "\033[K"

struct progress progress_start(bool wanted)
{
    return (struct progress){
        .is_enabled = wanted && isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb"),
        .start_ns = clock_now_ns(),
    };
}

void progress_show(struct progress *progress, double done, const char *format, ...)
{
    const uint64_t now = clock_now_ns(), spent = now - progress->start_ns;
    if (!progress->is_enabled || spent < QUIET_START_NS || now - progress->drawn_ns < REDRAW_NS)
        return;
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = xvasprintf(format, args);
    va_end(args);
    const double left =
        done > 0 && done < 1 ? (double)spent * (1 - done) / done / NS_PER_SECOND : 0;
    /* The cursor goes back to the margin, so that the command's own output covers the line. */
    fprintf(stderr, "%s, about %.0f s left" ERASE_TO_END "\r", text, left);
    progress->is_shown = true;
    progress->drawn_ns = now;
}

void progress_erase(struct progress *progress)
{
    if (progress->is_shown)
        fputs(ERASE_TO_END, stderr);
    progress->is_shown = false;
}
