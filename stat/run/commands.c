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

int runner_switch_all(struct runner *runner, bool on, struct error *err)
{
    TRY(sources_enable(&runner->sources, NO_INDEX, on, err));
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
    if (found)
        say(runner, "Event %s %s", name, on ? "enabled" : "disabled");
    else
        say(runner, "failed: can't find '%s' event", name);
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
