#include "compare/settings.h"

#include "compare/schedule.h"

int compare_settings_check(const struct compare_settings *settings, struct error *err)
{
    const size_t sides = settings->operands.length;
    if (sides < 2) {
        error_format(err, EINVAL, false, "compare needs at least two commands or recordings");
        return error_hint(err, "as in: cstat compare 'gzip -1 -c file' 'gzip -6 -c file'");
    }
    if (sides > MOST_SIDES)
        return error_set(err, E2BIG, "compare takes at most %d commands or recordings, not %zu",
                         MOST_SIDES, sides);
    if (settings->names.length > sides)
        return error_set(err, EINVAL, "--name is given %zu times, for %zu sides",
                         settings->names.length, sides);
    if (settings->runs && settings->max_seconds > 0)
        return error_set(err, EINVAL, "-r and --max-time exclude each other");
    if (settings->fail_undecided && !settings->gates.length)
        return error_set(err, EINVAL, "--fail-undecided needs --fail-if");
    return 0;
}

void compare_settings_free(void *settings)
{
    struct compare_settings *own = settings;
    VEC_FREE(&own->operands);
    string_list_free(&own->names);
    string_list_free(&own->gates);
}
