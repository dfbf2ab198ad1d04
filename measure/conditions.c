/* conditions.c - list how a live measurement is made, for a recording or a comparison. */
#include "measure/measure.h"

#include <sys/stat.h>

#include "stat/source.h"
#include "util/cpu_list.h"

const char *conditions_name_stream(int fd)
{
    struct stat file, null;
    if (fstat(fd, &file) < 0)
        return "closed";
    if (S_ISCHR(file.st_mode) && stat("/dev/null", &null) == 0 && file.st_rdev == null.st_rdev)
        return "/dev/null";
    if (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode))
        return "a pipe";
    return isatty(fd) ? "a terminal" : "a file";
}

/* Without privilege the kernel's resource accounting stands in for some events, and it covers
 * more of the command's start than they do. */
static void add_method(condition_list *conditions, const struct counter *counter)
{
    /* The clocks run on in the kernel whatever they are told. */
    const uint16_t levels = encoding_is_clock(&counter->encoding) ? 0 : counter_levels(counter);
    const bool is_stand_in = strcmp(counter->source->name, "tool") == 0;
    AUTO_FREE char *method =
        xasprintf("%s%s", is_stand_in ? "the kernel's resource accounting" : counter->source->name,
                  levels == MODIFIER_USER     ? " in user space only"
                  : levels == MODIFIER_KERNEL ? " in the kernel only"
                                              : "");
    condition_set(conditions, "what counted", method, counter->name, true);
    if (counter->filter)
        condition_set(conditions, "the filter of", counter->filter, counter->name, true);
}

static void add_options(condition_list *conditions, const struct stat_options *options)
{
    AUTO(cpu_list_free) cpu_list cpus = {0};
    AUTO_FREE char *delay = xasprintf("%d ms", options->delay_ms);
    if (options->pin && cpu_list_parse(options->pin, &cpus, &(struct error){0}) == 0) {
        AUTO_FREE char *list = cpu_list_format(&cpus);
        condition_set(conditions, "--pin", list, NULL, false);
    }
    if (options->wait_descendants)
        condition_set(conditions, "--wait-descendants", "given", NULL, false);
    if (!options->inherit)
        condition_set(conditions, "--no-inherit", "given", NULL, true);
    if (options->delay_ms)
        condition_set(conditions, "--delay", delay, NULL, true);
    if (options->control)
        condition_set(conditions, "--control", "given", NULL, true);
}

void conditions_add(struct perf_stat_config *config, const char *stdout_kind,
                    const char *stderr_kind)
{
    condition_list *conditions = &config->conditions;
    condition_set(conditions, "where stdout went", stdout_kind, NULL, false);
    condition_set(conditions, "where stderr went", stderr_kind, NULL, false);
    add_options(conditions, &config->options);
    VEC_EACH (counter, &config->counters)
        if (counter->source && count_has_value(counter->status) && !counter->is_pattern)
            add_method(conditions, counter);
}
