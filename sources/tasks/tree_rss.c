/* tree_rss.c - max_tree_rss: the resident memory of all the target's processes together, at its
 * largest. The kernel keeps no such peak outside a cgroup, so /proc is sampled. */
#include <strings.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "sources/tasks/tasks.h"
#include "stat/usage.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/proc.h"
#include "util/text.h"

#define NAME "max_tree_rss"
#define SAMPLE_MS 10
/* Sampling may take this share of one CPU. */
#define COST_FACTOR 10

struct tree_rss {
    pid_list excluded; /* descendants that are no part of the target */
    uint64_t peak_bytes;
    bool is_on;
};

static int tree_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    if (strcasecmp(name, NAME) != 0)
        return 0;
    struct counter *counter = counter_add(&config->counters, name, &tree_rss_source);
    counter_set_unit(counter, "bytes");
    counter->fold = FOLD_MAXIMUM;
    counter->whole_target = true;
    counter->sampled_every_ms = SAMPLE_MS;
    return 1;
}

static void tree_list(struct inventory *inventory)
{
    struct listed *item = inventory_add(inventory, LISTED_TOOL, NAME);
    item->topic = task_source.name;
    item->is_own = true;
    item->description = "Peak resident memory of all processes together, sampled, in bytes";
}

static int tree_open(struct source *source, struct error *err)
{
    struct perf_stat_config *config = source->config;
    const struct target *target = &config->target;
    struct tree_rss *tree = source->state = xcalloc(1, sizeof(*tree));
    AUTO(pid_list_free) pid_list own = {0};
    const char *obstacle = NULL;
    if (!proc_list_own_children(&own))
        obstacle = NAME " needs /proc to list the children of a process";
    if ((target->kind != TARGET_COMMAND && target->kind != TARGET_PROCESSES) ||
        !config->options.inherit)
        obstacle = NAME " is of a command or of -p, with their descendants";
    VEC_EACH (counter, &config->counters)
        if (counter->source == &tree_rss_source && obstacle)
            counter_set_status(counter, COUNT_NOT_SUPPORTED, "%s", obstacle);
    if (obstacle)
        return 0;
    if (target->kind == TARGET_PROCESSES && !target->with_children)
        target_list_family(target, &(pid_list){0}, &tree->excluded);
    note_add(&config->notes, NOTE_INFO, 0,
             NAME " is sampled, so it can miss a brief peak; a page that processes share counts "
                  "in each");
    source->poll_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    return source->poll_fd < 0 ? error_system(err, errno, "cannot make a timer for " NAME) : 0;
}

static void tree_close(struct source *source)
{
    struct tree_rss *tree = source->state;
    close_fd(&source->poll_fd);
    pid_list_free(&tree->excluded);
    free(tree);
}

static void list_processes(const struct source *source, pid_list *processes)
{
    const struct tree_rss *tree = source->state;
    const struct target *target = &source->config->target;
    pid_t self = getpid();
    const struct target own = {.ids = {&self, 1}};
    target_list_family(target->kind == TARGET_COMMAND ? &own : target, &tree->excluded, processes);
}

/* A child of vfork shows its parent's memory until its exec. */
static uint64_t resident_bytes(pid_t pid)
{
    enum { FORKED_WITHOUT_EXEC = 0x40 };
    uint64_t stat[PROC_STAT_FIELDS];
    AUTO_FREE char *pages = file_read_text("/proc/%d/statm", pid);
    const char *resident = pages ? strchr(pages, ' ') : NULL;
    if (!resident || !proc_read_stat(pid, false, stat))
        return 0;
    AUTO_FREE char *parent = stat[PROC_FLAGS] & FORKED_WITHOUT_EXEC
                                 ? file_read_text("/proc/%d/statm", (pid_t)stat[PROC_PARENT])
                                 : NULL;
    return text_equal(pages, parent) ? 0 : strtoull(resident, NULL, 10) * (uint64_t)getpagesize();
}

static void set_timer(const struct source *source, uint64_t ns)
{
    const struct itimerspec once = {.it_value = {.tv_sec = (time_t)(ns / NS_PER_SECOND),
                                                 .tv_nsec = (long)(ns % NS_PER_SECOND)}};
    timerfd_settime(source->poll_fd, 0, &once, NULL);
}

static int tree_sample(struct source *source, struct error *err)
{
    struct tree_rss *tree = source->state;
    const uint64_t before = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    AUTO(pid_list_free) pid_list processes = {0};
    uint64_t bytes = 0;
    if (tree->is_on)
        list_processes(source, &processes);
    VEC_EACH (pid, &processes)
        if (*pid != getpid() && *pid != source->config->target.launcher)
            bytes += resident_bytes(*pid);
    tree->peak_bytes = MAX(tree->peak_bytes, bytes);
    const uint64_t pause = COST_FACTOR * (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before);
    if (pause > 2 * SAMPLE_MS * NS_PER_MS)
        note_add(&source->config->notes, NOTE_WARNING, 0,
                 "with so many processes, the samples of " NAME " were more than %d ms apart",
                 2 * SAMPLE_MS);
    set_timer(source, MAX(pause, SAMPLE_MS * NS_PER_MS));
    return 0;
}

static int tree_attach(struct source *source, pid_t pid, struct error *err)
{
    struct tree_rss *tree = source->state;
    /* What earlier runs have left behind is cstat's to reap, but no part of this one. */
    if (source->config->target.kind == TARGET_COMMAND) {
        AUTO(pid_list_free) pid_list own = {0};
        proc_list_own_children(&own);
        tree->excluded.length = 0;
        VEC_EACH (child, &own)
            if (*child != pid)
                *VEC_PUSH(&tree->excluded) = *child;
        pid_list_sort(&tree->excluded);
    }
    tree->peak_bytes = 0;
    tree->is_on = config_starts_at_exec(source->config);
    set_timer(source, SAMPLE_MS * NS_PER_MS);
    return 0;
}

static int tree_enable(struct source *source, uint32_t counter, bool on, struct error *err)
{
    ((struct tree_rss *)source->state)->is_on = on;
    return 0;
}

/* The largest single process is a floor that no sampling can miss. */
static int tree_read(struct source *source, struct round *round, struct error *err)
{
    struct tree_rss *tree = source->state;
    const counter_list *counters = &source->config->counters;
    if (source->poll_fd < 0)
        return 0;
    TRY(tree_sample(source, err));
    if (config_counts_whole_runs(source->config))
        tree->peak_bytes = MAX(tree->peak_bytes, round->usage.max_rss_bytes);
    for (uint32_t i = 0; i < counters->length; i++)
        if (counters->items[i].source == &tree_rss_source)
            round_add_reading(round, i, tree->peak_bytes)->not_counted = !tree->peak_bytes;
    tree->peak_bytes = 0;
    return 0;
}

const struct source_ops tree_rss_source = {
    .name = "tree_rss",
    .claim = tree_claim,
    .list = tree_list,
    .listed_as = LISTED_TOOL,
    .open = tree_open,
    .close = tree_close,
    .attach = tree_attach,
    .enable = tree_enable,
    .read = tree_read,
    .on_readable = tree_sample,
};
