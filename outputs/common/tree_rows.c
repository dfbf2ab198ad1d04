#include "outputs/common/tree_rows.h"

#include <math.h>

#include "outputs/common/tables.h"

struct tree_row tree_row_at(const struct cstat_table *table, uint32_t row)
{
    return (struct tree_row){
        .node = table_text_of(table, row, "node"),
        .of = table_text_of(table, row, "of"),
        .meaning = table_text_of(table, row, "meaning"),
        .advice = table_text_of(table, row, "advice"),
        .level = (uint32_t)table_number_of(table, row, "level"),
        .share = table_number_of(table, row, "share"),
        .is_implausible = table_number_of(table, row, "implausible") == 1,
        .is_over = table_number_of(table, row, "over_threshold") == 1,
        .is_bottleneck = table_number_of(table, row, "bottleneck") == 1,
    };
}

char *tree_subject(const struct cstat_table *table)
{
    AUTO_BUFFER struct buffer subject = {0};
    AUTO_FREE char *place = table_name_place(table);
    const char *const parts[] = {place, table->cgroup ? table->cgroup : "",
                                 table_text_of(table, 0, "pmu")};
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (*parts[i])
            buffer_printf(&subject, "%s%s", subject.length ? ", " : "", parts[i]);
    return buffer_release(&subject);
}

void tree_list_caveats(const struct cstat_table *table, string_list *caveats)
{
    bool has_bottleneck = false;
    double running = 100;
    for (uint32_t row = 0; row < table->row_count; row++) {
        has_bottleneck |= table_number_of(table, row, "bottleneck") == 1;
        running = fmin(running, table_number_of(table, row, "running"));
    }
    if (isnan(table_number_of(table, 0, "bottleneck")))
        string_list_add(caveats,
                        "No node is marked: a share of level 1 is missing or implausible.");
    else if (!has_bottleneck)
        string_list_add(caveats, "No share is over its threshold.");
    if (running < 100 && *table_text_of(table, 0, "pmu"))
        *VEC_PUSH(caveats) =
            xasprintf("Counters ran for %d%% of the time: on this kind of core alone, or in turns.",
                      (int)running);
    else if (running < 100)
        *VEC_PUSH(caveats) = xasprintf(
            "These are estimates: some counters ran for only %d%% of the time.", (int)running);
}
