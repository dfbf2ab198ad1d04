#include "compare/commands.h"

#include <fcntl.h>

#include "util/text.h"

static uint32_t add_launched(struct commands *commands, struct command command)
{
    *VEC_PUSH(&commands->launched) = command;
    return (uint32_t)commands->launched.length - 1;
}

static bool has_parameter(const parameter_list *parameters, const char *text)
{
    VEC_EACH (parameter, parameters)
        if (parameter_is_in(parameter, text))
            return true;
    return false;
}

static int add_command(struct commands *commands, struct live_side *own,
                       const struct compare_settings *settings, const parameter_list *parameters,
                       struct error *err)
{
    struct side *side = own->sampler.side;
    TRY(words_of_command(side->command, settings->shell, &own->words, &side->shell, err));
    if (has_parameter(parameters, settings->input))
        own->own_input = parameters_fill_in(parameters, side->point, settings->input);
    if (commands->streams.stdout_kind == STDOUT_FILE)
        own->own_output = parameters_fill_in(parameters, side->point, settings->output);
    for (int keeps = 1; keeps >= 0; keeps--) {
        struct command command = streams_command(&commands->streams, own->words.items, keeps);
        command.stdin_path = own->own_input ? own->own_input : command.stdin_path;
        command.stdout_path = own->own_output;
        *(keeps ? &own->keeping_errors : &own->discarding_errors) = add_launched(commands, command);
    }
    own->discards_errors = settings->ignore_failure || settings->show_output;
    return 0;
}

/* A hook is given once, once for each command as typed, or once for each side. The commands vary
 * fastest among the sides, so one remainder serves for all three. An empty one does nothing. */
static int add_hooks(struct commands *commands, struct live_side *own,
                     const struct compare_settings *settings, const parameter_list *parameters,
                     struct error *err)
{
    const size_t number = (size_t)(own - commands->sides.items);
    const bool has_shell = settings->shell && !text_equal(settings->shell, "none");
    for (enum hook hook = 0; hook < HOOKS; hook++) {
        const string_list *given = &settings->hooks[hook];
        const char *pattern = given->length ? given->items[number % given->length] : "";
        AUTO_FREE char *text = parameters_fill_in(parameters, own->sampler.side->point, pattern);
        own->hooks[hook] = NO_INDEX;
        if (!text[strspn(text, " \t\n")])
            continue;
        string_list *words = VEC_PUSH(&commands->hook_words);
        TRY(words_of_command(text, has_shell ? settings->shell : DEFAULT_SHELL, words,
                             &(const char *){0}, err));
        own->hooks[hook] = add_launched(commands, streams_hook(&commands->streams, words->items));
    }
    return 0;
}

int commands_make(struct commands *commands, const struct compare_settings *settings,
                  struct comparison *comparison, struct perf_stat_config *config, struct error *err)
{
    const parameter_list *parameters = &comparison->parameters;
    size_t under_shell = 0;
    TRY(streams_open(&commands->streams,
                     has_parameter(parameters, settings->input) ? NULL : settings->input,
                     streams_stdout_kind(settings->output, settings->show_output), err));
    VEC_EACH (side, &comparison->sides) {
        if (side->recording)
            continue;
        struct live_side *own = VEC_PUSH(&commands->sides);
        own->sampler = (struct sampler){config, side};
        own->index = (uint32_t)(side - comparison->sides.items);
        TRY(add_command(commands, own, settings, parameters, err));
        TRY(add_hooks(commands, own, settings, parameters, err));
        under_shell += side->shell != NULL;
    }
    if (under_shell && under_shell < commands->sides.length)
        note_add(&config->notes, NOTE_WARNING, 0,
                 "only some commands ran under sh -c, whose own work is counted with theirs; "
                 "--shell sh runs all under it");
    return 0;
}

void commands_free(struct commands *commands)
{
    VEC_EACH (side, &commands->sides) {
        sampler_free(&side->sampler);
        string_list_free(&side->words);
        free(side->own_input);
        free(side->own_output);
    }
    VEC_EACH (words, &commands->hook_words)
        string_list_free(words);
    VEC_FREE(&commands->sides);
    VEC_FREE(&commands->launched);
    VEC_FREE(&commands->hook_words);
    streams_close(&commands->streams);
}

const char *commands_hook_text(const struct commands *commands, const struct live_side *side,
                               enum hook hook)
{
    const char *last = "";
    if (side->hooks[hook] != NO_INDEX)
        for (char *const *word = commands->launched.items[side->hooks[hook]].argv; *word; word++)
            last = *word;
    return last;
}

bool commands_setups_differ(const struct commands *commands)
{
    VEC_EACH (side, &commands->sides)
        if (!text_equal(commands_hook_text(commands, side, HOOK_SETUP),
                        commands_hook_text(commands, commands->sides.items, HOOK_SETUP)))
            return true;
    return false;
}

int commands_ready_files(const struct live_side *side, struct error *err)
{
    if (side->own_input && access(side->own_input, R_OK) < 0)
        return error_system(err, errno, "--stdin: cannot open %s", side->own_input);
    if (!side->own_output)
        return 0;
    /* Here rather than in the command, where dropping the last run's output would be counted. */
    AUTO_CLOSE int fd =
        open(side->own_output, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_CLOEXEC, 0666);
    return fd < 0 ? error_system(err, errno, "--stdout: cannot write %s", side->own_output) : 0;
}
