
#include "outputs/writers.h"
#include "util/text.h"

void formats_list(void *shared, string_list *names)
{
    AUTO(string_list_free) string_list paths = {0};
    for (const struct cstat_writer *const *writer = builtin_writers; *writer; writer++)
        string_list_add(names, (*writer)->name);
    plugin_list(names, &paths);
}

static void print_format(const char *name, const char *help)
{
    AUTO_FREE char *shown_name = text_printable(name);
    AUTO_FREE char *shown_help = text_printable(help);
    printf("  %-18s %s\n", shown_name, shown_help);
}

void formats_print(void)
{
    AUTO(string_list_free) string_list names = {0}, paths = {0};
    puts("Formats, for --format NAME and --export NAME:FILE:");
    for (const struct cstat_writer *const *writer = builtin_writers; *writer; writer++)
        print_format((*writer)->name, (*writer)->help);
    printf("\nPlug-ins, by their path or as NAME.so in $CSTAT_OUTPUT_PATH or %s:\n",
           plugin_directory());
    plugin_list(&names, &paths);
    for (size_t i = 0; i < names.length; i++) {
        if (writer_find(names.items[i]))
            continue;
        struct error err;
        const struct cstat_writer *writer = plugin_load(paths.items[i], &err);
        const char *help = writer ? writer->help : err.what;
        print_format(names.items[i], help ? help : "");
    }
    if (!names.length)
        puts("  none found");
}

static void refuse_format(const char *name, struct error *err)
{
    AUTO(string_list_free) string_list names = {0};
    struct suggestion suggestion = {.typed = name};
    formats_list(NULL, &names);
    VEC_EACH (known, &names)
        suggestion_offer(&suggestion, *known);
    error_format(err, EINVAL, false, "unknown format '%s'", name);
    if (text_ends_with(name, ".so"))
        error_format_hint(err, "a plug-in in the current directory is './%s'", name);
    else if (suggestion.best[0])
        error_format_hint(err, "did you mean '%s'?", suggestion.best);
    error_format_hint(err, "--format help lists the formats");
}

int formats_find(const char *name, const struct cstat_writer **writer, struct error *err)
{
    *writer = writer_find(name);
    if (*writer)
        return 0;
    AUTO_FREE char *path = plugin_find(name);
    if (path)
        *writer = plugin_load(path, err);
    else
        refuse_format(name, err);
    return *writer ? 0 : error_result(err);
}
