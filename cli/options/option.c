#include "cli/options/option.h"

#include <ctype.h>
#include <stdio.h>

#include "util/number.h"
#include "util/text.h"

struct match {
    const struct option_group *group;
    const struct option_spec *spec;
    bool negated, by_letter;
};

struct parser {
    const struct option_use *uses;
    struct option_targets targets;
    char **argv;
    struct error *err;
};

/* `names` stand between spaces. */
static bool is_among(const char *names, const struct option_spec *spec)
{
    char word[64];
    snprintf(word, sizeof(word), " %s ", spec->name);
    return strstr(names, word);
}

static bool is_listed(const struct option_use *use, const struct option_spec *spec)
{
    return !use->only || is_among(use->only, spec);
}

static bool may_be_abbreviated(const struct option_use *use, const struct option_spec *spec)
{
    return spec->from_perf && !(use->unabbreviated && is_among(use->unabbreviated, spec));
}

#define EACH_OPTION(use, spec, uses)                                                               \
    for (const struct option_use *(use) = (uses); (use)->group; (use)++)                           \
        for (const struct option_spec *(spec) = (use)->group->specs; (spec)->name; (spec)++)       \
            if (is_listed(use, spec))

static struct match find_letter(const struct option_use *uses, char letter)
{
    EACH_OPTION (use, spec, uses)
        if (spec->letter == letter)
            return (struct match){.group = use->group, .spec = spec, .by_letter = true};
    return (struct match){0};
}

static bool has_prefix(const char *name, const char *typed, bool whole)
{
    return whole ? strcmp(name, typed) == 0 : text_starts_with(name, typed);
}

/* Whether `typed` names the option, or its opposite. */
static bool matches(const struct option_spec *spec, const char *typed, bool whole, bool *negated)
{
    *negated = !has_prefix(spec->name, typed, whole);
    if (!*negated)
        return true;
    const bool has_opposite = spec->kind == OPTION_FLAG || spec->kind == OPTION_NO_FLAG ||
                              spec->kind == OPTION_COUNT ||
                              (spec->kind == OPTION_IGNORED && !spec->arg);
    if (text_starts_with(spec->name, "no-"))
        return has_opposite && has_prefix(spec->name + strlen("no-"), typed, whole);
    return has_opposite && text_starts_with(typed, "no-") &&
           has_prefix(spec->name, typed + strlen("no-"), whole);
}

static struct match find_whole_name(const struct option_use *uses, const char *typed)
{
    bool negated = false;
    EACH_OPTION (use, spec, uses)
        if (matches(spec, typed, true, &negated))
            return (struct match){.group = use->group, .spec = spec, .negated = negated};
    return (struct match){0};
}

bool option_is_offered(const struct option_use *uses, const struct option_use *use,
                       const struct option_spec *spec)
{
    return is_listed(use, spec) && find_whole_name(uses, spec->name).spec == spec;
}

bool option_has_letter(const struct option_use *uses, const struct option_spec *spec)
{
    return spec->letter && find_letter(uses, spec->letter).spec == spec;
}

const struct option_spec *option_in_word(const struct option_use *uses, const char *word,
                                         const char **value)
{
    *value = NULL;
    if (text_starts_with(word, "--")) {
        const char *end = strchrnul(word, '=');
        AUTO_FREE char *name = xstrndup(word + 2, (size_t)(end - word - 2));
        *value = *end ? end + 1 : NULL;
        return find_whole_name(uses, name).spec;
    }
    while (*++word) {
        const struct option_spec *spec = find_letter(uses, *word).spec;
        if (spec && spec->arg) {
            *value = word[1] ? word + 1 : NULL;
            return spec;
        }
    }
    return NULL;
}

static int refuse_unknown(const struct parser *parser, const char *typed)
{
    struct suggestion suggestion = {.typed = typed};
    EACH_OPTION (use, spec, parser->uses)
        if (spec->kind != OPTION_REFUSED || spec->from_perf)
            suggestion_offer(&suggestion, spec->name);
    error_format(parser->err, ENOTSUP, false, "unknown option '--%s'", typed);
    return *suggestion.best ? error_hint(parser->err, "did you mean '--%s'?", suggestion.best)
                            : error_hint(parser->err, "--help lists the options");
}

static int find_abbreviated(const struct parser *parser, const char *typed, struct match *match)
{
    *match = (struct match){0};
    EACH_OPTION (use, spec, parser->uses) {
        bool negated = false;
        if (!may_be_abbreviated(use, spec) || !matches(spec, typed, false, &negated) ||
            !option_is_offered(parser->uses, use, spec))
            continue;
        if (match->spec)
            return error_set(parser->err, EINVAL, "the option '--%s' could be --%s or --%s", typed,
                             match->spec->name, spec->name);
        *match = (struct match){.group = use->group, .spec = spec, .negated = negated};
    }
    return 0;
}

/* `--top 5` is cstat's own option, but `--top gzip` abbreviates perf's --topdown. */
static bool lacks_its_number(const struct option_spec *spec, const char *value)
{
    return spec->kind == OPTION_INTEGER && !spec->from_perf &&
           !(value && isdigit((unsigned char)*value));
}

static int find_name(const struct parser *parser, const char *typed, bool has_value,
                     struct match *match)
{
    const struct match whole = find_whole_name(parser->uses, typed);
    if (!whole.spec)
        return find_abbreviated(parser, typed, match);
    struct parser trial = *parser;
    trial.err = &(struct error){0};
    if (has_value || !lacks_its_number(whole.spec, *parser->argv) ||
        find_abbreviated(&trial, typed, match) < 0 || !match->spec)
        *match = whole;
    return 0;
}

static int set_integer(int32_t *value, const struct option_spec *spec, const char *arg,
                       struct error *err)
{
    int64_t number = 0;
    if (!number_parse_i64(arg, &number) || number < spec->least || number > INT32_MAX)
        return error_set(err, EINVAL, "--%s takes a whole number from %d to %d, not '%s'",
                         spec->name, spec->least, INT32_MAX, arg);
    *value = (int32_t)number;
    return 0;
}

static int refuse_foreign(const struct option_spec *spec, bool by_letter, struct error *err)
{
    if (by_letter)
        error_format(err, EINVAL, false, "unknown option '-%c'", spec->letter);
    else
        error_format(err, EINVAL, false, "unknown option '--%s'", spec->name);
    return error_hint(err, "%s", spec->help);
}

/* As in perf the last one holds, but an earlier command or file must not vanish unremarked. The
 * line is a comment, since results in CSV may follow it. */
static void set_text(const char **value, const struct option_spec *spec, const char *arg)
{
    if (*value && !text_equal(*value, arg)) {
        AUTO_FREE char *earlier = text_printable(*value);
        fprintf(stderr, "# cstat: warning: --%s is given again, so '%s' is ignored\n", spec->name,
                earlier);
    }
    *value = arg;
}

static int apply(const struct parser *parser, struct match match, const char *arg)
{
    const struct option_spec *spec = match.spec;
    char *settings = match.group->is_subcommands_own ? parser->targets.own : parser->targets.shared;
    void *value = settings + spec->offset;
    switch (spec->kind) {
    case OPTION_FLAG:
    case OPTION_NO_FLAG:
        *(bool *)value = match.negated == (spec->kind == OPTION_NO_FLAG);
        return 0;
    case OPTION_COUNT:
        *(int32_t *)value = match.negated ? 0 : *(int32_t *)value + 1;
        return 0;
    case OPTION_INTEGER:
        return set_integer(value, spec, arg ? arg : "", parser->err);
    case OPTION_TEXT:
        set_text(value, spec, arg ? arg : "");
        return 0;
    case OPTION_LIST:
        string_list_add(value, arg ? arg : "");
        return 0;
    case OPTION_CALL:
        return spec->set(settings, spec, arg, parser->err);
    case OPTION_REFUSED:
        if (!spec->from_perf)
            return refuse_foreign(spec, match.by_letter, parser->err);
        return error_set(parser->err, ENOTSUP, "perf's --%s is not supported: %s", spec->name,
                         spec->help);
    default:
        return 0;
    }
}

static int take_values(struct parser *parser, struct match match, const char *attached)
{
    const struct option_spec *spec = match.spec;
    if (attached)
        TRY(apply(parser, match, attached));
    for (int left = spec->further_args + !attached; left > 0; left--) {
        if (!*parser->argv)
            return error_set(parser->err, EINVAL, "--%s needs %d values: %s", spec->name,
                             spec->further_args + 1, spec->arg);
        TRY(apply(parser, match, *parser->argv++));
    }
    return 0;
}

/* `attached` is the text that follows the option in its own word, or NULL. */
static int take_option(struct parser *parser, struct match match, const char *attached)
{
    const struct option_spec *spec = match.spec;
    if (spec->further_args)
        return take_values(parser, match, attached);
    if (attached && !spec->arg && spec->kind != OPTION_REFUSED)
        return error_set(parser->err, EINVAL, "--%s takes no value", spec->name);
    if (attached || !spec->arg || spec->arg_is_optional || spec->kind == OPTION_REFUSED)
        return apply(parser, match, attached);
    if (!*parser->argv)
        return error_set(parser->err, EINVAL, "--%s needs a value: %s", spec->name, spec->arg);
    return apply(parser, match, *parser->argv++);
}

static int parse_long(struct parser *parser, const char *word)
{
    const char *end = strchrnul(word, '=');
    AUTO_FREE char *name = xstrndup(word, (size_t)(end - word));
    struct match match;
    TRY(find_name(parser, name, *end, &match));
    return match.spec ? take_option(parser, match, *end ? end + 1 : NULL)
                      : refuse_unknown(parser, name);
}

static int parse_letters(struct parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        const struct match match = find_letter(parser->uses, *letters);
        if (!match.spec) {
            error_format(parser->err, ENOTSUP, false, "unknown option '-%c'", *letters);
            return error_hint(parser->err, "--help lists the options");
        }
        if (match.spec->arg)
            return take_option(parser, match, letters[1] ? letters + 1 : NULL);
        TRY(take_option(parser, match, NULL));
    }
    return 0;
}

int options_parse(const struct option_use *uses, struct option_targets targets, char ***argv,
                  struct error *err)
{
    struct parser parser = {.uses = uses, .targets = targets, .argv = *argv, .err = err};
    bool ended = false;
    while (!ended && *parser.argv && (*parser.argv)[0] == '-' && (*parser.argv)[1]) {
        const char *word = *parser.argv++;
        ended = strcmp(word, "--") == 0;
        if (!ended)
            TRY(word[1] == '-' ? parse_long(&parser, word + 2) : parse_letters(&parser, word + 1));
    }
    *argv = parser.argv;
    return ended;
}
