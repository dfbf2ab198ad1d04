#include "trace/events/selection.h"

#include <fnmatch.h>

#include "trace/events/record.h"
#include "util/number.h"
#include "util/text.h"

static bool matches_any(const string_list *patterns, const char *name)
{
    VEC_EACH (pattern, patterns)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

static bool is_unnamed_number(const char *label)
{
    uint64_t number = 0;
    return text_starts_with(label, "nr_") && number_parse_u64(label + strlen("nr_"), 10, &number) &&
           number < PLAN_NUMBERS - 1 && !syscall_name(ABI_NATIVE, (int32_t)number);
}

static int check_call(const char *pattern, struct error *err)
{
    struct suggestion suggestion = {.typed = pattern};
    const char *name = NULL;
    for (size_t i = 0; (name = syscall_name_at(i)); i++)
        if (fnmatch(pattern, name, 0) == 0)
            return 0;
    if (is_unnamed_number(pattern))
        return 0;
    for (size_t i = 0; (name = syscall_name_at(i)); i++)
        suggestion_offer(&suggestion, name);
    error_format(err, EINVAL, false, "no syscall matches '%s'", pattern);
    if (*pattern == '%')
        return error_hint(err, "the groups are %%file, %%network, %%process and %%memory");
    if (*suggestion.best)
        return error_hint(err, "did you mean '%s'?", suggestion.best);
    return error_hint(err,
                      "-e takes syscalls, such as 'open*', and tracepoints, such as 'sched:*'");
}

static struct selected_tracepoint *find_tracepoint(const struct selection *selection,
                                                   const char *name)
{
    VEC_EACH (selected, &selection->tracepoints)
        if (text_equal(selected->printer.name, name))
            return selected;
    return NULL;
}

static void remove_tracepoint(struct selection *selection, struct selected_tracepoint *selected)
{
    const size_t index = (size_t)(selected - selection->tracepoints.items);
    tracepoint_printer_free(&selected->printer);
    memmove(selected, selected + 1, (--selection->tracepoints.length - index) * sizeof(*selected));
    selection->last_list -= index < selection->last_list;
}

static int add_tracepoints(struct selection *selection, const char *pattern, bool is_wanted,
                           struct error *err)
{
    AUTO(tracepoint_list_free) tracepoint_list matches = {0};
    TRY(tracepoints_match(pattern, &matches, err));
    VEC_EACH (match, &matches) {
        struct selected_tracepoint *selected = find_tracepoint(selection, match->name);
        if (selected && !is_wanted)
            remove_tracepoint(selection, selected);
        if (selected || !is_wanted)
            continue;
        selected = VEC_PUSH(&selection->tracepoints);
        selected->is_from_glob = matches.length > 1;
        TRY(tracepoint_printer_init(&selected->printer, &selection->formats, match, err));
    }
    if (!selection->tracepoints.length)
        return error_set(err, EINVAL, "'!%s' leaves no tracepoint: name those to trace before it",
                         pattern);
    return 0;
}

int selection_add(struct selection *selection, const char *list, struct error *err)
{
    AUTO(string_list_free) string_list items = {0};
    const bool negates_calls = list[0] == '!' && list[strcspn(list, ",:")] != ':';
    text_split(list, ',', &items);
    selection->last_list = selection->tracepoints.length;
    VEC_EACH (item, &items) {
        const char *pattern = text_trim(*item);
        const bool is_negated = *pattern == '!';
        pattern += is_negated;
        if (!*pattern)
            return error_set(err, EINVAL, "the list '%s' of -e has an empty name", list);
        if (strchr(pattern, ':')) {
            TRY(add_tracepoints(selection, pattern, !is_negated, err));
            continue;
        }
        string_list *calls =
            is_negated || negates_calls ? &selection->unwanted : &selection->wanted;
        if (group_add_calls(pattern, calls))
            continue;
        TRY(check_call(pattern, err));
        string_list_add(calls, pattern);
    }
    return 0;
}

int selection_add_filter(struct selection *selection, const char *filter, struct error *err)
{
    if (selection->last_list == selection->tracepoints.length)
        return error_set(err, EINVAL, "--filter must follow an -e that names a tracepoint");
    if (selection->tracepoints.items[selection->last_list].filter)
        return error_set(err, EINVAL, "an -e takes one --filter: join the conditions with &&");
    for (size_t i = selection->last_list; i < selection->tracepoints.length; i++)
        selection->tracepoints.items[i].filter = filter;
    return 0;
}

int selection_check(const struct selection *selection, struct error *err)
{
    if (selection->tracepoints.length || !selection->unwanted.length)
        return 0;
    for (size_t i = 0; syscall_name_at(i); i++)
        if (selection_has_call(selection, syscall_name_at(i)))
            return 0;
    VEC_EACH (pattern, &selection->wanted)
        if (is_unnamed_number(*pattern) && selection_has_call(selection, *pattern))
            return 0;
    return error_set(err, EINVAL, "the exclusions of -e leave nothing to trace");
}

void selection_free(struct selection *selection)
{
    string_list_free(&selection->wanted);
    string_list_free(&selection->unwanted);
    VEC_EACH (selected, &selection->tracepoints)
        tracepoint_printer_free(&selected->printer);
    VEC_FREE(&selection->tracepoints);
    formats_free(&selection->formats);
}

bool selection_has_any_call(const struct selection *selection)
{
    return selection->wanted.length || selection->unwanted.length || !selection->tracepoints.length;
}

bool selection_has_call(const struct selection *selection, const char *name)
{
    return (!selection->wanted.length || matches_any(&selection->wanted, name)) &&
           !matches_any(&selection->unwanted, name);
}
