/* feed.c - play a script of rounds, tables and notes to every built-in writer, each into a file of
 * its name. The script is words that end in NUL; script.py makes it. */
#include <cstat/output.h>

#include "outputs/writers.h"
#include "util/file.h"
#include "util/text.h"

#define MOST_COLUMNS 64

struct player {
    const char *next, *end;
    const struct cstat_writer *writer;
    struct cstat_output output;
    struct cstat_report report;
    struct cstat_round round;
    struct cstat_series series[2][MOST_COLUMNS];
    const struct cstat_series *lists[2][MOST_COLUMNS];
    struct cstat_place place;
    struct cstat_label labels[2];
    const struct cstat_label *label_list[2];
    const char *cgroup;
};

#define CALL(player, callback, ...)                                                                \
    do {                                                                                           \
        if ((player)->writer->callback)                                                            \
            (player)->writer->callback(&(player)->output, ##__VA_ARGS__);                          \
    } while (0)

static const char *word(struct player *player)
{
    const char *text = player->next;
    player->next += strlen(text) + 1;
    return text;
}

static const char *word_or_null(struct player *player)
{
    const char *text = word(player);
    return *text ? text : NULL;
}

static uint64_t count(struct player *player)
{
    return strtoull(word(player), NULL, 10);
}

static double real(struct player *player)
{
    return strtod(word(player), NULL);
}

static void play_open(struct player *player)
{
    static const struct cstat_machine machine = {sizeof(machine), 0, "", "", "", ""};
    struct cstat_report *report = &player->report;
    *report = (struct cstat_report){sizeof(*report), .cstat_version = "0", .machine = &machine};
    report->title = report->command = word(player);
    report->aggregation = (enum cstat_aggregation)count(player);
    report->repeat = (uint32_t)count(player);
    report->interval_ms = (uint32_t)count(player);
    report->has_cgroups = count(player);
    report->counters_may_grow = count(player);
    player->output.separator = word_or_null(player);
    player->output.decimal_comma = count(player);
    player->output.report = report;
    CALL(player, open);
}

static void play_series(struct player *player)
{
    const bool is_metric = count(player);
    uint32_t *columns = is_metric ? &player->round.metric_columns : &player->round.counter_columns;
    struct cstat_series *series = &player->series[is_metric][*columns];
    series->size = sizeof(*series);
    series->name = series->title = word(player);
    series->unit = word(player);
    player->lists[is_metric][(*columns)++] = series;
}

static void play_round(struct player *player)
{
    struct cstat_round *round = &player->round;
    round->size = sizeof(*round);
    round->kind = (enum cstat_round_kind)count(player);
    round->run = (uint32_t)count(player);
    round->time_ns = count(player);
    round->elapsed_ns = count(player);
    round->counters = player->lists[0];
    round->metrics = player->lists[1];
    CALL(player, begin_round, round);
}

static void play_place(struct player *player)
{
    struct cstat_place *place = &player->place;
    memset(place, 0xff, sizeof(*place));
    place->size = sizeof(*place);
    place->kind = player->report.aggregation;
    place->label = word(player);
    place->comm = word_or_null(player);
    *(place->comm ? &place->tid : &place->cpu) = (int32_t)count(player);
    player->labels[0] = (struct cstat_label){sizeof(struct cstat_label), "comm", place->comm};
    player->labels[1] =
        (struct cstat_label){sizeof(struct cstat_label), place->comm ? "tid" : "cpu", NULL,
                             place->comm ? place->tid : place->cpu};
    player->label_list[0] = &player->labels[0];
    player->label_list[1] = &player->labels[1];
    place->labels = player->label_list + !place->comm;
    place->label_count = place->kind == CSTAT_AGGR_GLOBAL ? 0 : 2 - !place->comm;
    player->cgroup = word_or_null(player);
}

static void play_counter(struct player *player)
{
    struct cstat_counter counter = {sizeof(counter),          .column = (uint32_t)count(player),
                                    .place = &player->place,  .cpu_count = 1,
                                    .cgroup = player->cgroup, .enabled_ns = 1,
                                    .running_ns = 1,          .percent_running = 100};
    counter.name = player->series[0][counter.column].name;
    counter.unit = player->series[0][counter.column].unit;
    counter.status = (enum cstat_status)count(player);
    counter.reason = word(player);
    counter.count = counter.raw_count = count(player);
    counter.scale = real(player);
    counter.value = (double)counter.count * counter.scale;
    counter.decimals = counter.scale == 1 ? 0 : 2;
    CALL(player, print_counter, &counter);
}

static void play_metric(struct player *player)
{
    struct cstat_metric metric = {sizeof(metric), .column = (uint32_t)count(player),
                                  .shown_suffix = "", .decimals = 3};
    metric.name = player->series[1][metric.column].name;
    metric.unit = metric.shown_unit = player->series[1][metric.column].unit;
    metric.known = count(player);
    metric.value = metric.shown_value = real(player);
    CALL(player, print_metric, &metric);
}

static void play_end_counter(struct player *player)
{
    if (player->writer->order != CSTAT_ORDER_BY_PLACE)
        CALL(player, new_line);
}

static void play_end_place(struct player *player)
{
    if (player->writer->order == CSTAT_ORDER_BY_PLACE)
        CALL(player, new_line);
}

static void play_end_round(struct player *player)
{
    CALL(player, end_round, &player->round);
}

static struct cstat_cell read_cell(struct player *player, enum cstat_type type)
{
    struct cstat_cell cell = {.known = count(player)};
    if (type == CSTAT_TEXT)
        cell.as.text = word(player);
    else if (type == CSTAT_REAL)
        cell.as.real = real(player);
    else if (type == CSTAT_FLAG)
        cell.as.flag = count(player);
    else
        cell.as.count = count(player);
    return cell;
}

static void play_table(struct player *player)
{
    struct cstat_column columns[MOST_COLUMNS] = {0};
    const struct cstat_column *list[MOST_COLUMNS];
    struct cstat_table table = {sizeof(table), .columns = list};
    table.id = word(player);
    table.title = word(player);
    table.column_count = (uint32_t)count(player);
    table.row_count = (uint32_t)count(player);
    for (uint32_t i = 0; i < table.column_count; i++) {
        columns[i] = (struct cstat_column){sizeof(*columns), (enum cstat_type)count(player),
                                           .unit = "", .decimals = 3};
        columns[i].id = columns[i].title = word(player);
        list[i] = &columns[i];
    }
    const size_t length = (size_t)table.column_count * table.row_count;
    AUTO_FREE struct cstat_cell *cells = xcalloc(length + 1, sizeof(*cells));
    for (size_t i = 0; i < length; i++)
        cells[i] = read_cell(player, columns[i % table.column_count].type);
    table.cells = cells;
    CALL(player, print_table, &table);
}

static void play_note(struct player *player)
{
    const struct cstat_note note = {sizeof(note), CSTAT_NOTE_WARNING, word(player)};
    CALL(player, print_note, &note);
}

static void play_step(struct player *player)
{
    static const struct {
        const char *name;
        void (*play)(struct player *player);
    } steps[] = {{"open", play_open},
                 {"series", play_series},
                 {"round", play_round},
                 {"place", play_place},
                 {"counter", play_counter},
                 {"metric", play_metric},
                 {"end_counter", play_end_counter},
                 {"end_place", play_end_place},
                 {"end_round", play_end_round},
                 {"table", play_table},
                 {"note", play_note}};
    const char *name = word(player);
    size_t i = 0;
    while (!text_equal(steps[i].name, name))
        if (++i == ARRAY_SIZE(steps))
            abort();
    steps[i].play(player);
}

static bool play(const struct buffer *script, const struct cstat_writer *writer)
{
    AUTO_FREE void *state = xcalloc(1, writer->state_size);
    FILE *stream = fopen(writer->name, "we");
    struct player player = {script->data,
                            script->data + script->length,
                            writer,
                            {sizeof(player.output), stream, state}};
    while (stream && player.next < player.end)
        play_step(&player);
    return stream && writer->close(&player.output) == 0 && fclose(stream) == 0;
}

int main(int argc, char **argv)
{
    AUTO_BUFFER struct buffer script = {0};
    bool went_well = file_read_all("script", SIZE_MAX, &script) == 0;
    for (const struct cstat_writer *const *writer = builtin_writers; *writer; writer++)
        if (argc < 2 || text_equal(argv[1], (*writer)->name))
            went_well &= play(&script, *writer);
    return !went_well;
}
