/* explain.c - the tables of --explain. */
#include "measure/measure.h"

#include <ctype.h>
#include <sys/param.h>

#include "measure/profile_tables.h"
#include "measure/verdict.h"
#include "shadow/shadow.h"
#include "util/buffer.h"
#include "util/clock.h"

#define CHART_COLUMNS 56
#define MOST_ACTORS 5

#define TEXT(name) TABLE_COLUMN(.id = (name), .title = (name), .unit = "", .type = CSTAT_TEXT)
#define SECONDS(name, heading)                                                                     \
    TABLE_COLUMN(.id = (name), .title = (heading), .unit = "s", .type = CSTAT_REAL, .decimals = 3)

static void show(const struct shown_round *shown, struct table *table, const char *id,
                 const char *title)
{
    const struct cstat_table view = table_view(table, id, title);
    if (view.row_count)
        display_round_table(shown, &view);
    table_free(table);
    *table = (struct table){0};
}

static void add_actor(struct table *table, const struct actor *actor)
{
    table_add_text(table, actor->name);
    table_add_count(table, actor->members);
    for (size_t part = 0; part < PROFILE_PARTS; part++)
        table_add_real(table, (double)actor->ns[part] / NS_PER_SECOND);
}

static void table_of_actors(struct table *table, const struct cast *cast)
{
    static const struct cstat_column names[] = {TEXT("program"), TEXT("thread")};
    static const struct cstat_column columns[] = {
        TABLE_COLUMN(.id = "count", .title = "count", .unit = "", .type = CSTAT_COUNT),
        SECONDS("running", "running"), SECONDS("waiting", "CPU wait"), SECONDS("io", "I/O"),
        SECONDS("asleep", "asleep")};
    struct actor others = {"(others)"};
    table_add_columns(table, &names[cast->are_threads], 1);
    table_add_columns(table, columns, ARRAY_SIZE(columns));
    for (size_t i = 0; i < cast->actors.length; i++) {
        const struct actor *actor = &cast->actors.items[i];
        if (i < MOST_ACTORS) {
            add_actor(table, actor);
            continue;
        }
        others.members += actor->members;
        for (size_t part = 0; part < PROFILE_PARTS; part++)
            others.ns[part] += actor->ns[part];
    }
    if (cast->actors.length > MOST_ACTORS)
        add_actor(table, &others);
}

static void table_of_topdown(struct table *table, const struct shown_round *shown)
{
    static const struct cstat_column columns[] = {TEXT("metric"), TEXT("pmu"),
                                                  TABLE_COLUMN(.id = "share", .title = "share",
                                                               .unit = "%", .type = CSTAT_REAL,
                                                               .decimals = 1)};
    AUTO(tally_free) struct tally whole = {0};
    const struct shadow_row row = {.config = shown->config, .tally = &whole};
    bottleneck_sum_places(shown->tally, &whole);
    table_add_columns(table, columns, ARRAY_SIZE(columns));
    VEC_EACH (instance, metrics_instances(shown->config->metrics)) {
        table_add_text(table, instance->metric->definition->name);
        table_add_text(table, instance->pmu);
        table_add_real(table, named_evaluate(instance, &row, &(enum shadow_rating){0}));
    }
}

static void append_word(struct buffer *line, const char *word)
{
    bool is_plain = *word != '\0';
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("-_./=:,+@%", *at);
    buffer_append_text(line, is_plain ? " " : " '");
    for (const char *at = word; *at; at++)
        buffer_append(line, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    buffer_append_text(line, is_plain ? "" : "'");
}

/* As a shell takes it. */
static char *deeper_command(const struct measure *measure, const struct verdict *verdict)
{
    const struct target_request *target = &measure->target;
    const bool is_attached = target->pids || target->tids;
    struct buffer line = {0};
    const char *into_code = is_attached ? "--per-thread --top 10" : "--simulate --per-function";
    if (measure->tasks.topdown_counters)
        into_code = "--td-tree";
    buffer_printf(&line, "cstat %s", verdict->options ? verdict->options : into_code);
    if (is_attached) {
        buffer_append_text(&line, target->pids ? " -p" : " -t");
        append_word(&line, target->pids ? target->pids : target->tids);
    }
    buffer_printf(&line, "%s%s", target->children ? " --children" : "", target->argv ? " --" : "");
    for (char *const *word = target->argv; word && *word; word++)
        append_word(&line, *word);
    return buffer_release(&line);
}

void explain_print(const void *context, const struct shown_round *shown)
{
    static const struct cstat_column columns[] = {TEXT("cause"), TEXT("sentence"), TEXT("command")};
    const struct measure *measure = context;
    const struct profile *profile = &measure->tasks.profile;
    if (!measure->tasks.explain || shown->kind != CSTAT_ROUND_TOTAL)
        return;
    AUTO(cast_free) struct cast cast = cast_of(profile);
    struct verdict verdict = verdict_of(profile, &cast);
    AUTO_FREE char *command = deeper_command(measure, &verdict);
    struct table table = {0};
    profile_table_of_split(&table, profile);
    show(shown, &table, "explain_split", "Where the time went");
    profile_table_of_cpus(&table, profile, CHART_COLUMNS);
    show(shown, &table, "explain_cpus", "CPUs busy");
    table_of_actors(&table, &cast);
    show(shown, &table, "explain_top", cast.are_threads ? "Top threads" : "Top programs");
    if (measure->tasks.topdown_counters)
        table_of_topdown(&table, shown);
    show(shown, &table, "explain_topdown", "Topdown");
    table_add_columns(&table, columns, ARRAY_SIZE(columns));
    table_add_text(&table, verdict.cause);
    table_add_text(&table, verdict.sentence);
    table_add_text(&table, command);
    show(shown, &table, "explain", "The largest cause");
    free(verdict.sentence);
}
