/* warnings.c - say what makes the counts of regions less than they seem. */
#include "sources/regions/regions.h"

#include "sources/regions/reader.h"
#include "util/buffer.h"

#define NAMES_LISTED 5
#define MARKS_PERCENT 5

static bool was_left_open(const struct region *region)
{
    return region->run.was_left_open;
}

static bool is_too_short(const struct region *region)
{
    return region->run.calls && region->run.marks_ns > region->run.total_ns / (100 / MARKS_PERCENT);
}

/* "'a', 'b' and 3 more", for the caller to free; NULL if there is none. */
static char *list_regions(const struct region_reader *reader, const char *chosen,
                          bool (*applies)(const struct region *region))
{
    struct buffer text = {0};
    size_t count = 0;
    VEC_EACH (region, &reader->regions)
        if (applies(region) && (!chosen || region_is_picked(region->path, chosen)) &&
            count++ < NAMES_LISTED)
            buffer_printf(&text, "%s'%s'", count > 1 ? ", " : "", region->path);
    if (count > NAMES_LISTED)
        buffer_printf(&text, " and %zu more", count - NAMES_LISTED);
    return count ? buffer_release(&text) : NULL;
}

static void note_faults(note_list *notes, const struct region_faults *faults, uint64_t time_ns)
{
    if (faults->is_damaged)
        note_add(notes, NOTE_LOST, time_ns,
                 "the command overwrote the memory of its regions, so their counts may be wrong");
    if (faults->is_full)
        note_add(notes, NOTE_LOST, time_ns,
                 "the memory for regions is full, so later threads and regions were not counted");
    if (faults->has_other_version)
        note_add(notes, NOTE_LOST, time_ns,
                 "a process's regions were not counted: its <cstat/region.h> needs a later cstat, "
                 "or it has no pthread key left");
    if (faults->has_refusals)
        note_add(notes, NOTE_LOST, time_ns,
                 "some regions were not counted: there may be %d names of %d bytes, %d deep",
                 REGION_LIMIT, CSTAT_MARKS_NAME_, CSTAT_MARKS_DEPTH_);
    if (faults->has_stray)
        note_add(notes, NOTE_LOST, time_ns,
                 "region '%s' was ended by a thread that had not begun it; that end is ignored",
                 faults->stray);
    if (faults->error)
        note_add(notes, NOTE_LOST, time_ns,
                 "a thread could not read its counters, so its regions have only calls and times: "
                 "%s%s",
                 strerror(faults->error), faults->error == EMFILE ? "; raise ulimit -n" : "");
}

void regions_add_warnings(struct perf_stat_config *config, const struct region_reader *reader,
                          const struct round *round)
{
    const bool has_rows = config->options.rows_by == SCOPE_REGION;
    const char *chosen = has_rows ? NULL : config->options.region;
    note_list *notes = &config->notes;
    note_faults(notes, &reader->faults, round->time_ns);
    if (!reader->records.length)
        note_add(notes, NOTE_LOST, round->time_ns,
                 "the command marked no region: call cstat_begin() and cstat_end() of "
                 "<cstat/region.h>, and keep " CSTAT_MARKS_VARIABLE_ " in the environment");
    AUTO_FREE char *left_open = list_regions(reader, chosen, was_left_open);
    const bool was_killed = round->exit.signal || round->exit.timed_out;
    if (left_open)
        note_add(notes, NOTE_LOST, round->time_ns, "%s %s; only the entries that ended are counted",
                 was_killed ? "the command was killed inside" : "an end is missing for", left_open);
    AUTO_FREE char *too_short = list_regions(reader, chosen, is_too_short);
    if (too_short)
        note_alert(notes, "the marks take over %d%% of the time of %s: %s", MARKS_PERCENT,
                   too_short,
                   reader->head->group_count ? "mark longer regions, or count only time with -n"
                                             : "mark longer regions");
}
