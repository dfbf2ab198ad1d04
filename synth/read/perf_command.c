#include "synth/read/perf_head.h"

#include "util/text.h"

/* The options of perf stat and perf stat record that take a value. */
static const char letters_with_value[] = "CDGIMbeoprtx";
static const char names_with_value[] =
    " bpf-attr-map bpf-prog cgroup control cpu cputype delay event field-separator filter"
    " for-each-cgroup interval-count interval-print log-fd metrics output pfm-events pid post pre"
    " repeat td-level tid timeout tpebs-mode ";

static void take_value(struct perf_command *command, char letter, const char *value)
{
    if (letter == 'p')
        command->pids = value;
    else if (letter == 't')
        command->tids = value;
    else if (letter == 'C')
        command->cpus = value;
}

/* Each returns whether `next` was the option's value. */
static bool take_long(struct perf_command *command, const char *word, const char *next)
{
    const char *end = strchrnul(word, '=');
    AUTO_FREE char *name = xasprintf(" %.*s ", (int)(end - word), word);
    command->all_cpus |= text_equal(name, " all-cpus ");
    if (strstr(" pid tid cpu ", name))
        take_value(command, *word == 'c' ? 'C' : *word, *end ? end + 1 : next);
    return !*end && strstr(names_with_value, name);
}

static bool take_letters(struct perf_command *command, const char *letters, const char *next)
{
    for (; *letters; letters++) {
        command->all_cpus |= *letters == 'a';
        if (strchr(letters_with_value, *letters)) {
            take_value(command, *letters, letters[1] ? letters + 1 : next);
            return !letters[1];
        }
    }
    return false;
}

struct perf_command perf_command_parse(const string_list *words)
{
    struct perf_command command = {.workload = words->length};
    bool is_after_record = false;
    for (size_t i = 1; i < words->length; i++) {
        const char *word = words->items[i];
        const char *next = i + 1 < words->length ? words->items[i + 1] : NULL;
        const bool ends_options = text_equal(word, "--");
        if (is_after_record && (ends_options || *word != '-')) {
            command.workload = i + ends_options;
            break;
        }
        if (*word != '-')
            is_after_record = text_starts_with(word, "rec");
        else if (word[1] == '-')
            i += take_long(&command, word + 2, next);
        else
            i += take_letters(&command, word + 1, next);
    }
    return command;
}
