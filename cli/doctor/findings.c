#include "cli/doctor/findings.h"

static const char *const state_names[] = {
    [FINDING_OK] = "ok",       [FINDING_LIMITED] = "limited", [FINDING_MISSING] = "missing",
    [FINDING_NOISY] = "noisy", [FINDING_UNKNOWN] = "unknown",
};

#define TEXT_COLUMN(name)                                                                          \
    TABLE_COLUMN(.id = (name), .title = (name), .unit = "", .type = CSTAT_TEXT)

static const struct cstat_column columns[] = {
    TEXT_COLUMN("topic"),   TEXT_COLUMN("check"), TEXT_COLUMN("state"),
    TEXT_COLUMN("finding"), TEXT_COLUMN("fix"),
};

struct finding finding_new(enum finding_state state, const char *fix, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    return (struct finding){.state = state, .text = text, .fix = xstrdup_or_null(fix)};
}

void findings_add_rows(struct table *table, struct perf_stat_config *config, const char *topic,
                       const struct check *checks)
{
    if (!table->columns.length)
        table_add_columns(table, columns, ARRAY_SIZE(columns));
    for (const struct check *check = checks; check->id; check++) {
        const struct finding finding = check->look(config);
        table_add_text(table, topic);
        table_add_text(table, check->id);
        table_add_text(table, state_names[finding.state]);
        table_add_text(table, finding.text);
        table_add_text(table, finding.fix);
        free(finding.text);
        free(finding.fix);
    }
}
