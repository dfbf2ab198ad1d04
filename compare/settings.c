#include "compare/settings.h"

const char hook_option_names[HOOKS][10] = {"--setup", "--pre", "--post", "--cleanup"};

int compare_settings_check(const struct compare_settings *settings, struct error *err)
{
    if (!settings->operands.length) {
        error_format(err, EINVAL, false, "compare needs a command or a recording");
        if (settings->parameters.length)
            return error_hint(err, "-P takes NAME MIN MAX, and -L NAME a,b,c, besides the command");
        return error_hint(err, "as in: cstat compare 'gzip -1 -c file' 'gzip -6 -c file'");
    }
    const bool compares = settings->operands.length > 1 || settings->gates.length;
    const struct {
        bool applies;
        const char *message;
    } faults[] = {
        {compares && (settings->runs == 1 || settings->max_runs == 1),
         "a comparison needs at least two runs on each side"},
        {settings->runs && settings->max_seconds > 0, "-r and --max-time exclude each other"},
        {settings->runs && settings->min_runs, "-r and --min-runs exclude each other"},
        {settings->runs && settings->max_runs, "-r and --max-runs exclude each other"},
        {settings->max_runs && settings->min_runs > settings->max_runs,
         "--min-runs is more than --max-runs"},
        {settings->fail_undecided && !settings->gates.length, "--fail-undecided needs --fail-if"},
        {settings->output && settings->show_output,
         "--stdout and --show-output exclude each other"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
        if (faults[i].applies)
            return error_set(err, EINVAL, "%s", faults[i].message);
    return 0;
}

void compare_settings_free(void *settings)
{
    struct compare_settings *own = settings;
    VEC_FREE(&own->operands);
    VEC_FREE(&own->parameters);
    string_list_free(&own->names);
    string_list_free(&own->gates);
    string_list_free(&own->steps);
    for (enum hook hook = 0; hook < HOOKS; hook++)
        string_list_free(&own->hooks[hook]);
}
