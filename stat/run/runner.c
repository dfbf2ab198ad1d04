#include <stdio.h>
#include <string.h>

#include "stat/run/internal.h"

enum shell_hook { HOOK_PRE, HOOK_POST, SHELL_HOOKS };

static const char *const hook_options[SHELL_HOOKS] = {"--pre", "--post"};

static const char *hook_text(const struct runner *runner, enum shell_hook hook)
{
    return hook == HOOK_PRE ? runner->config->options.pre : runner->config->options.post;
}

static void add_shell_hook(struct runner *runner, enum shell_hook hook, int stdout_fd)
{
    char **words = runner->shell_words[hook];
    words[0] = (char *)"/bin/sh";
    words[1] = (char *)"-c";
    words[2] = (char *)hook_text(runner, hook);
    *VEC_PUSH(&runner->commands) = (struct command){.argv = words, .stdout_fd = stdout_fd};
}

int runner_new(struct runner **result, struct perf_stat_config *config,
               const struct command *commands, size_t count, struct error *err)
{
    struct runner *runner = *result = xcalloc(1, sizeof(*runner));
    *runner = (struct runner){
        .config = config,
        .user_commands = (uint32_t)count,
        .signal_fd = -1,
        .control = CONTROL_NONE,
        .watch.fd = -1,
    };
    for (size_t i = 0; i < count; i++)
        *VEC_PUSH(&runner->commands) = commands[i];
    /* The hooks write to the command's stdout. */
    add_shell_hook(runner, HOOK_PRE, count ? commands[0].stdout_fd : 0);
    add_shell_hook(runner, HOOK_POST, count ? commands[0].stdout_fd : 0);
    /* First, or a descriptor that cstat opens could be mistaken for one that --control names. */
    if (config->options.control)
        TRY(control_open(&runner->control, config->options.control, err));
    if (!count && !config->options.pre && !config->options.post)
        return 0;
    TRY(launcher_start(&runner->launcher, runner->commands.items, runner->commands.length, err));
    const char *pin = config->options.pin;
    return pin ? pin_open(&runner->pin, runner->launcher.pid, pin, err) : 0;
}

void runner_free(struct runner *runner)
{
    if (!runner)
        return;
    watchdog_close(runner);
    outsiders_free(&runner->outsiders);
    sources_close(&runner->sources);
    watch_stop(&runner->watch);
    control_close(&runner->control);
    close_fd(&runner->signal_fd);
    launcher_stop(&runner->launcher);
    pin_close(&runner->pin);
    pid_list_free(&runner->children.earlier);
    round_free(&runner->round);
    VEC_FREE(&runner->polled);
    VEC_FREE(&runner->commands);
    free(runner);
}

int runner_open(struct runner *runner, const struct run_hooks *hooks, struct error *err)
{
    runner->hooks = *hooks;
    runner->watch = watch_start(&runner->config->target);
    runner->signal_fd = signals_open(runner->config->options.relays_signals, err);
    TRY(runner->signal_fd);
    watchdog_open(runner);
    const struct target *target = &runner->config->target;
    if (target->kind == TARGET_PROCESSES && runner->config->options.inherit &&
        !target->with_children)
        outsiders_find(&runner->outsiders, target);
    return sources_open(&runner->sources, runner->config, err);
}

void runner_set_variable(struct runner *runner, const char *assignment)
{
    snprintf(runner->launcher.variable, sizeof(runner->launcher.variable), "%s", assignment);
}

int runner_run_hook(struct runner *runner, uint32_t command, struct run_exit *exit,
                    struct error *err)
{
    struct workload shell = {.runner = runner, .command = command};
    /* A signal that came before the hook is not meant for it. */
    TRY(workload_take_signals(&shell, err));
    children_stop_adopting();
    TRY(pin_switch(&runner->pin, false, err));
    TRY(workload_start(&shell, err));
    TRY(workload_wait(&shell, err));
    *exit = shell.exit;
    return pin_switch(&runner->pin, true, err);
}

static int run_shell_hook(struct runner *runner, enum shell_hook hook, struct error *err)
{
    if (!hook_text(runner, hook))
        return 0;
    struct run_exit exit = {0};
    TRY(runner_run_hook(runner, runner->user_commands + hook, &exit, err));
    if (!exit.status || runner->outcome.interrupt)
        return 0;
    return error_set(err, ECANCELED, "%s '%s' failed with status %d", hook_options[hook],
                     hook_text(runner, hook), exit.status);
}

int runner_run_once(struct runner *runner, uint32_t command, enum run_purpose purpose,
                    struct error *err)
{
    struct outcome *outcome = &runner->outcome;
    struct workload workload = {.runner = runner, .command = command};
    TRY(run_shell_hook(runner, HOOK_PRE, err));
    if (runner->config->options.sync)
        sync();
    TRY(workload_take_signals(&workload, err));
    if (outcome->interrupt)
        return 0;
    input_check(runner, command);
    TRY(loop_run(&workload, purpose, err));
    if (!outcome->exit_status)
        outcome->exit_status = workload.exit.status;
    return run_shell_hook(runner, HOOK_POST, err);
}

static bool may_run_again(const struct runner *runner)
{
    return !runner->outcome.interrupt && !runner->target_ended;
}

/* However many passes a run has, the outcome counts it once. */
static int run_measured(struct runner *runner, struct error *err)
{
    if (!runner->hooks.run_passes)
        return runner_run_once(runner, 0, RUN_MEASURED, err);
    struct outcome *outcome = &runner->outcome;
    const struct outcome before = *outcome;
    bool has_round = false;
    const int result = runner->hooks.run_passes(runner->hooks.context, &has_round, err);
    outcome->runs = before.runs + has_round;
    outcome->failed_runs =
        before.failed_runs + (has_round && outcome->failed_runs > before.failed_runs);
    return result;
}

static int repeat(struct runner *runner, struct error *err)
{
    const struct stat_options *options = &runner->config->options;
    for (int32_t i = 0; i < options->warmup && may_run_again(runner); i++)
        TRY(runner_run_once(runner, 0, RUN_WARMUP, err));
    for (int64_t i = 0;
         (options->repeat == REPEAT_FOREVER || i < options->repeat) && may_run_again(runner); i++)
        TRY(run_measured(runner, err));
    return 0;
}

int runner_run(struct runner *runner, struct error *err)
{
    const int result = repeat(runner, err);
    launcher_dismiss(&runner->launcher);
    runner_begin_ending(runner);
    endings_note_series(runner);
    return result;
}

void runner_begin_ending(struct runner *runner)
{
    watchdog_start(NULL);
}

int runner_fatal_signal(struct runner *runner)
{
    const int late = runner_take_signals(runner).interrupt;
    if (late)
        return late;
    return runner->outcome.interrupt == runner->handled_signal ? 0 : runner->outcome.interrupt;
}

const struct outcome *runner_outcome(const struct runner *runner)
{
    return &runner->outcome;
}
