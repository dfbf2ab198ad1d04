/* commands.c - what the lines that arrive through --control do. */
#include "stat/run/internal.h"
#include "util/text.h"

PRINTF_LIKE(2, 3) static void say(const struct runner *runner, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *line = xvasprintf(format, args);
    va_end(args);
    runner->hooks.say(runner->hooks.context, line);
}

/* A program that brackets each request would bury the results under messages and intervals. */
void control_pace(struct runner *runner, const char *line)
{
    enum { FREE_SWITCHES = 16, LEAST_GAP_MS = 100 };
    const uint64_t now = clock_now_ns();
    runner->is_switch_quiet = false;
    if (!text_starts_with(line, "enable") && !text_starts_with(line, "disable"))
        return;
    runner->switches += runner->switches <= FREE_SWITCHES;
    runner->is_switch_quiet =
        runner->switches > FREE_SWITCHES && now - runner->switched_at < LEAST_GAP_MS * NS_PER_MS;
    runner->switched_at = now;
    if (runner->is_switch_quiet)
        note_add(&runner->config->notes, NOTE_INFO, 0,
                 "after %d switches of --control, those within %d ms of the last were carried out "
                 "without a message%s",
                 FREE_SWITCHES, LEAST_GAP_MS,
                 runner->config->options.interval_ms ? " or an interval of their own" : "");
}

int runner_switch_all(struct runner *runner, bool on, struct error *err)
{
    TRY(sources_enable(&runner->sources, NO_INDEX, on, err));
    if (!runner->is_switch_quiet)
        say(runner, "Events %s", on ? "enabled" : "disabled");
    return 0;
}

static int switch_counters(struct runner *runner, const char *name, bool on, struct error *err)
{
    if (!*name)
        return runner_switch_all(runner, on, err);
    bool found = false;
    for (uint32_t i = 0; i < runner->sources.switches.length; i++) {
        if (strcmp(runner->config->counters.items[i].name, name) != 0)
            continue;
        found = true;
        TRY(sources_enable(&runner->sources, i, on, err));
    }
    if (!found)
        say(runner, "failed: can't find '%s' event", name);
    else if (!runner->is_switch_quiet)
        say(runner, "Event %s %s", name, on ? "enabled" : "disabled");
    return 0;
}

static int enable(struct runner *runner, const char *argument, struct error *err)
{
    return switch_counters(runner, argument, true, err);
}

static int disable(struct runner *runner, const char *argument, struct error *err)
{
    return switch_counters(runner, argument, false, err);
}

static int list_events(struct runner *runner, const char *argument, struct error *err)
{
    VEC_EACH (counter, &runner->config->counters) {
        if (text_starts_with(argument, "-v"))
            say(runner, "%s: type: %u, config: %#llx", counter->name, counter->encoding.type,
                (unsigned long long)counter->encoding.config[0]);
        else if (!counter->hidden)
            say(runner, "%s", counter->name);
    }
    return 0;
}

/* `stop` does nothing in perf stat either. */
static const struct {
    const char *word;
    int (*execute)(struct runner *runner, const char *argument, struct error *err);
} commands[] = {
    {"enable", enable}, {"disable", disable}, {"evlist", list_events},
    {"ping", NULL},     {"stop", NULL},
};

int control_execute(struct runner *runner, const char *line, struct error *err)
{
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        if (!text_starts_with(line, commands[i].word))
            continue;
        const char *argument = line + strlen(commands[i].word);
        argument += strspn(argument, " \t");
        const int result = commands[i].execute ? commands[i].execute(runner, argument, err) : 0;
        control_acknowledge(&runner->control);
        return result;
    }
    say(runner, "failed: unknown control command '%s'", line);
    return 0;
}
