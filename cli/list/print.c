#include "cli/list/list.h"

#include <stdio.h>

#include "outputs/common/json_text.h"
#include "util/text.h"

#define NAME_WIDTH 50
#define LINE_WIDTH 80
#define REMARK_INDENT 7

/* Programs pick lines by these words. */
static const char type_names[LISTED_KINDS][24] = {
    [LISTED_HARDWARE] = "Hardware event",   [LISTED_SOFTWARE] = "Software event",
    [LISTED_TOOL] = "Tool event",           [LISTED_CACHE] = "Hardware cache event",
    [LISTED_SYSFS] = "Kernel PMU event",    [LISTED_TABLE] = "Kernel PMU event",
    [LISTED_LIBPFM] = "libpfm4 event",      [LISTED_TRACEPOINT] = "Tracepoint event",
    [LISTED_SIMULATED] = "Simulated event",
};

static const char *type_of(const struct listed *item)
{
    return item->kind == LISTED_FORM ? item->topic : type_names[item->kind];
}

/* In brackets under a name, wrapped. Tables are users' files, so their text is made printable. */
static void print_remark(const char *label, const char *text)
{
    if (!text)
        return;
    AUTO_FREE char *words = xasprintf("[%s%s]", label, text);
    size_t column = 0;
    char *rest = NULL;
    for (char *word = strtok_r(words, " \t\r\n", &rest); word;
         word = strtok_r(NULL, " \t\r\n", &rest)) {
        AUTO_FREE char *shown = text_printable(word);
        const bool breaks = column && column + 1 + text_width(shown) > LINE_WIDTH;
        const int indent = breaks ? REMARK_INDENT + 1 : (column ? 1 : REMARK_INDENT);
        printf("%s%*s%s", breaks ? "\n" : "", indent, "", shown);
        column = (breaks ? 0 : column) + (size_t)indent + text_width(shown);
    }
    putchar('\n');
}

static const char *heading_of(const struct listed *item)
{
    switch (item->kind) {
    case LISTED_TABLE:
        return item->topic;
    case LISTED_METRIC_GROUP:
        return "Metric Groups";
    case LISTED_METRIC:
        return "Metrics";
    default:
        return NULL;
    }
}

static void print_name(const struct listed *item)
{
    AUTO_FREE char *names =
        xasprintf("%s%s%s", item->name, item->alias ? " OR " : "", item->alias ? item->alias : "");
    AUTO_FREE char *shown = text_printable(names);
    if (*type_of(item))
        printf("  %-*s [%s]\n", NAME_WIDTH, shown, type_of(item));
    else
        printf("  %s\n", shown);
}

static void print_remarks(const struct listed *item, struct list_style style)
{
    if (!style.no_descriptions) {
        const bool is_long = style.long_descriptions && item->long_description;
        print_remark("", is_long ? item->long_description : item->description);
        print_remark("Groups: ", item->groups);
        if (item->kind != LISTED_SYSFS && !text_equal(item->pmu, "cpu"))
            print_remark("Unit: ", item->pmu);
    }
    if (style.details) {
        print_remark("", item->encoding);
        print_remark("Threshold: ", item->threshold);
    }
}

void list_print_text(const struct inventory *inventory, struct list_style style)
{
    const char *heading = NULL;
    VEC_EACH (item, &inventory->items) {
        if (!text_equal(heading, heading_of(item))) {
            heading = heading_of(item);
            AUTO_FREE char *shown = text_printable(heading ? heading : "");
            printf("\n%s%s", shown, heading ? ":\n" : "");
        }
        print_name(item);
        print_remarks(item, style);
    }
}

static void print_object(const struct listed *item)
{
    const bool is_metric = item->kind == LISTED_METRIC;
    const bool is_group = item->kind == LISTED_METRIC_GROUP;
    const char *name_key = is_metric ? "MetricName" : "EventName";
    const struct {
        const char *key, *value;
    } members[] = {
        {"Unit", item->pmu},
        {"Topic", item->kind == LISTED_TABLE ? item->topic : NULL},
        {"MetricGroup", item->groups},
        {is_group ? "MetricGroup" : name_key, item->name},
        {"EventAlias", item->alias},
        {"ScaleUnit", item->scale_unit},
        {"Deprecated", item->is_deprecated ? "1" : NULL},
        {"EventType", type_of(item)},
        {is_metric ? "MetricExpr" : "Encoding", item->encoding},
        {"MetricThreshold", item->threshold},
        {"BriefDescription", item->description},
        {"PublicDescription", item->long_description},
    };
    const char *separator = "{";
    for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
        if (!members[i].value || !*members[i].value)
            continue;
        printf("%s\n\t\"%s\": ", separator, members[i].key);
        json_print_string(stdout, members[i].value);
        separator = ",";
    }
    fputs("\n}", stdout);
}

void list_print_json(const struct inventory *inventory)
{
    putchar('[');
    VEC_EACH (item, &inventory->items) {
        fputs(item == inventory->items.items ? "\n" : ",\n", stdout);
        print_object(item);
    }
    puts("\n]");
}

void list_print_names(const struct inventory *inventory)
{
    const char *previous = NULL;
    VEC_EACH (item, &inventory->items) {
        if (item->kind == LISTED_FORM)
            continue;
        if (!text_equal(previous, item->name) && text_is_printable(item->name))
            printf("%s ", item->name);
        if (item->alias && text_is_printable(item->alias))
            printf("%s ", item->alias);
        previous = item->name;
    }
    putchar('\n');
}
