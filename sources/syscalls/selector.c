#include "sources/syscalls/selector.h"

#include <fnmatch.h>

#include "util/distribution.h"
#include "util/number.h"
#include "util/text.h"

#define NUMBER_PREFIX "nr_"
#define HIGHEST_NAMED_ERRNO 133

static bool is_glob(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

static bool matches(const char *glob, const char *text)
{
    return fnmatch(glob, text, 0) == 0;
}

static int check_glob(const char *glob, struct error *err)
{
    for (size_t i = 0; syscall_name_at(i); i++)
        if (matches(glob, syscall_name_at(i)))
            return 0;
    if (text_starts_with(glob, NUMBER_PREFIX))
        return 0;
    return error_set(err, ENOENT, "no syscall matches '%s'", glob);
}

static int refuse_syscall(const char *typed, struct error *err)
{
    struct suggestion suggestion = {.typed = typed};
    suggestion_offer(&suggestion, "all");
    for (size_t i = 0; syscall_name_at(i); i++)
        suggestion_offer(&suggestion, syscall_name_at(i));
    error_format(err, ENOENT, false, "unknown syscall '%s'", typed);
    if (*suggestion.best)
        return error_hint(err, "did you mean '" SYSCALL_PREFIX "%s'?", suggestion.best);
    return error_hint(err, "one that cstat has no name for is " SYSCALL_PREFIX "nr_NUMBER");
}

static int parse_syscall(struct selector *selector, struct error *err)
{
    const char *syscall = selector->name.syscall;
    int64_t number = 0;
    selector->is_all = text_equal(syscall, "all");
    selector->syscall_is_glob = is_glob(syscall);
    selector->has_number = text_starts_with(syscall, NUMBER_PREFIX) &&
                           number_parse_i64(syscall + strlen(NUMBER_PREFIX), &number) &&
                           number == (int32_t)number;
    selector->number = (int32_t)number;
    if (selector->syscall_is_glob)
        return check_glob(syscall, err);
    const bool is_known = selector->is_all || selector->has_number || syscall_is_named(syscall);
    return is_known ? 0 : refuse_syscall(syscall, err);
}

static uint8_t match_aspects(const char *glob)
{
    char spare[SYSCALL_NAME_SIZE];
    uint8_t aspects = 0;
    for (enum syscall_aspect aspect = ASPECT_ERRORS; aspect < ASPECT_OTHER; aspect++)
        aspects |= matches(glob, syscall_aspect_suffix(aspect)) << aspect;
    for (uint32_t code = 1; code <= HIGHEST_NAMED_ERRNO; code++)
        aspects |= matches(glob, errno_label(code, spare)) << ASPECT_OTHER;
    return aspects;
}

static int refuse_suffix(const struct syscall_counter_name *name, struct error *err)
{
    char spare[SYSCALL_NAME_SIZE];
    struct suggestion suggestion = {.typed = name->suffix};
    for (enum syscall_aspect aspect = ASPECT_ERRORS; aspect < ASPECT_OTHER; aspect++)
        suggestion_offer(&suggestion, syscall_aspect_suffix(aspect));
    for (uint32_t code = 1; code <= HIGHEST_NAMED_ERRNO; code++)
        suggestion_offer(&suggestion, errno_label(code, spare));
    error_format(err, ENOENT, false,
                 "a syscall has errors, time, in_progress, p50, p90, p99, p999 and errnos such as "
                 "ENOENT, but no '%s'",
                 name->suffix);
    if (*suggestion.best)
        error_format_hint(err, "did you mean '" SYSCALL_PREFIX "%s.%s'?", name->syscall,
                          suggestion.best);
    return error_result(err);
}

static int parse_suffix(struct selector *selector, struct error *err)
{
    const struct syscall_counter_name *name = &selector->name;
    selector->suffix_is_glob = is_glob(name->suffix);
    selector->permille = percentile_named(name->suffix);
    if (selector->permille) {
        selector->aspects = 1 << ASPECT_TIME;
    } else if (selector->suffix_is_glob) {
        selector->aspects = match_aspects(name->suffix);
    } else {
        selector->error = name->aspect == ASPECT_OTHER ? errno_from_label(name->suffix) : 0;
        selector->aspects = (name->aspect != ASPECT_OTHER || selector->error) << name->aspect;
    }
    return selector->aspects ? 0 : refuse_suffix(name, err);
}

int selector_parse(const char *name, struct selector *selector, struct error *err)
{
    *selector = (struct selector){0};
    if (strchr(name, ':'))
        return error_set(err, EINVAL, "a syscall counter takes no modifiers");
    if (!syscall_counter_split(name, &selector->name)) {
        error_format(err, EINVAL, false, "'%s' is no syscall counter", name);
        return error_hint(err, "they are named like syscall.read and syscall.read.time");
    }
    TRY(parse_syscall(selector, err));
    return parse_suffix(selector, err);
}

void selector_widen_to_summary(struct selector *selector, bool with_errnos)
{
    selector->suffix_is_glob = true;
    memcpy(selector->name.suffix, "*", sizeof("*"));
    selector->aspects = (1 << (ASPECT_OTHER + with_errnos)) - 1;
}

bool selector_is_pattern(const struct selector *selector)
{
    return selector->syscall_is_glob || selector->suffix_is_glob;
}

bool selector_takes_syscall(const struct selector *selector, enum syscall_abi abi, int32_t number,
                            const char *label)
{
    if (selector->syscall_is_glob)
        return matches(selector->name.syscall, label);
    /* So that a script with nr_NUMBER still works once that call has a name. */
    if (selector->has_number && abi == ABI_NATIVE)
        return number == selector->number;
    return selector->is_all || text_equal(selector->name.syscall, label);
}

bool selector_takes_errno(const struct selector *selector, uint32_t error)
{
    char spare[SYSCALL_NAME_SIZE];
    if (!(selector->aspects & 1 << ASPECT_OTHER))
        return false;
    return selector->suffix_is_glob ? matches(selector->name.suffix, errno_label(error, spare))
                                    : error == selector->error;
}

static void add_wants_of_abi(const struct selector *selector, bool histogram, enum syscall_abi abi,
                             uint8_t *wants)
{
    char spare[SYSCALL_NAME_SIZE];
    const uint8_t aspects = selector->aspects;
    const uint8_t timing = WANT_TIME | (histogram || selector->permille ? WANT_BUCKETS : 0);
    const uint8_t want = WANT_CALLS | (aspects & 1 << ASPECT_TIME ? timing : 0) |
                         (aspects & (1 << ASPECT_ERRORS | 1 << ASPECT_OTHER) ? WANT_ERRORS : 0);
    for (int32_t number = 0; number < SYSCALL_NUMBER_LIMIT; number++)
        if (selector_takes_syscall(selector, abi, number, syscall_label(abi, number, spare)))
            wants[number] |= want;
    if (selector->is_all || selector->syscall_is_glob || selector->has_number)
        wants[SYSCALL_NUMBER_LIMIT] |= want;
}

void selector_add_wants(const struct selector *selector, bool histogram,
                        struct syscall_wants *wants)
{
    add_wants_of_abi(selector, histogram, ABI_NATIVE, wants->native);
    add_wants_of_abi(selector, histogram, ABI_COMPAT, wants->compat);
}
