/* output_options.c - the options that choose the writers. */
#include "cli/options/groups.h"
#include "outputs/writers.h"

#define OUTPUT_VALUE(kind, member) CLI_VALUE(kind, outputs.member)

static int set_big_num(void *settings, const struct option_spec *spec, const char *arg,
                       struct error *err)
{
    struct output_settings *outputs = &((struct measure *)settings)->outputs;
    outputs->group_digits = outputs->asked_to_group_digits = spec->tag;
    return 0;
}

static int set_metric_only(void *settings, const struct option_spec *spec, const char *arg,
                           struct error *err)
{
    struct output_settings *outputs = &((struct measure *)settings)->outputs;
    outputs->metric_only = spec->tag;
    outputs->asked_for_counts = !spec->tag;
    return 0;
}

static void list_exports(void *shared, string_list *names)
{
    AUTO(string_list_free) string_list formats = {0};
    formats_list(shared, &formats);
    VEC_EACH (format, &formats)
        *VEC_PUSH(names) = xasprintf("%s:", *format);
}

// clang-format off
const struct option_group output_options = {"Output", (const struct option_spec[]){
    {"format", 0, "NAME", OUTPUT_VALUE(OPTION_TEXT, format), .list_values = formats_list,
     .help = "choose the output format or a plug-in; 'help' lists them"},
    {"export", 0, "NAME:FILE", OUTPUT_VALUE(OPTION_LIST, exports), .list_values = list_exports,
     .help = "also write format NAME to FILE ('-' is stdout); may be repeated"},
    {"field-separator", 'x', "SEP", FROM_PERF, OUTPUT_VALUE(OPTION_TEXT, separator),
     .help = "print CSV with this separator"},
    {"json-output", 'j', FROM_PERF, OUTPUT_VALUE(OPTION_FLAG, json),
     .help = "print a JSON object on each line"},
    {"metric-only", FROM_PERF, CLI_CALL(set_metric_only, true),
     .help = "print metrics as columns, and no counts"},
    {"no-metric-only", FROM_PERF, CLI_CALL(set_metric_only, false),
     .help = "show the counts too, where --topdown would show only metrics"},
    {"histogram", CLI_VALUE(OPTION_FLAG, config.options.histogram),
     .help = "add percentiles and a histogram for each syscall, function or region that is timed"},
    {"output", 'o', "FILE", FROM_PERF, OUTPUT_VALUE(OPTION_TEXT, path),
     .help = "write the results to FILE"},
    {"append", FROM_PERF, OUTPUT_VALUE(OPTION_FLAG, append),
     .help = "add to the end of each output file"},
    {"log-fd", 0, "N", FROM_PERF, OUTPUT_VALUE(OPTION_INTEGER, log_fd),
     .help = "write the results to descriptor N"},
    {"big-num", 'B', FROM_PERF, CLI_CALL(set_big_num, true),
     .help = "group digits as the locale does (the default)"},
    {"no-big-num", FROM_PERF, CLI_CALL(set_big_num, false),
     .help = "do not group digits"},
    {"decimal-comma", OUTPUT_VALUE(OPTION_FLAG, decimal_comma),
     .help = "write 1,5 for 1.5 in a sheet, whose separator is then ';'"},
    {"interval-clear", FROM_PERF, OUTPUT_VALUE(OPTION_FLAG, clear_intervals),
     .help = "clear the terminal before each interval"},
    {"no-csv-summary", FROM_PERF, OUTPUT_VALUE(OPTION_NO_FLAG, label_summary),
     .help = "do not start the CSV rows of --summary with that word"},
    {"quiet", FROM_PERF, OUTPUT_VALUE(OPTION_FLAG, quiet),
     .help = "print no results"},
    {0},
}};
// clang-format on
