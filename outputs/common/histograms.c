#include "outputs/common/histograms.h"

#include <inttypes.h>

#include "outputs/common/tables.h"
#include "util/text.h"

#define FAMILY "cstat_duration_seconds"
/* The bounds are the powers of two from 128 ns to 69 s, in every series and every scrape. */
#define LOWEST_BOUND (UINT64_C(1) << 7)
#define HIGHEST_BOUND (UINT64_C(1) << 36)

static uint64_t count_in(const struct cstat_table *table, uint32_t row, const char *id)
{
    return table_cell(table, row, table_find_column(table, id))->as.count;
}

static void add_bin(struct histogram *histogram, struct histogram_bin bin)
{
    size_t at = 0;
    while (at < histogram->bins.length && histogram->bins.items[at].from_ns < bin.from_ns)
        at++;
    if (at < histogram->bins.length && histogram->bins.items[at].from_ns == bin.from_ns) {
        histogram->bins.items[at].calls += bin.calls;
        return;
    }
    const size_t later = histogram->bins.length - at;
    VEC_RESIZE(&histogram->bins, histogram->bins.length + 1);
    memmove(&histogram->bins.items[at + 1], &histogram->bins.items[at], later * sizeof(bin));
    histogram->bins.items[at] = bin;
}

bool histograms_add(struct histograms *histograms, const struct cstat_table *table,
                    histogram_namer *namer)
{
    const bool has_bins = text_equal(table->id, "histogram");
    if (!has_bins && !text_equal(table->id, "percentiles"))
        return false;
    for (uint32_t row = 0; row < table->row_count; row++) {
        AUTO_FREE char *name = namer(table, table_text(table, row, 0));
        const uint32_t number = key_index_add_name(&histograms->names, name);
        if (number == histograms->all.length)
            VEC_PUSH(&histograms->all)->name = key_index_name(&histograms->names, number);
        struct histogram *histogram = &histograms->all.items[number];
        if (has_bins) {
            add_bin(histogram,
                    (struct histogram_bin){count_in(table, row, "from"), count_in(table, row, "to"),
                                           count_in(table, row, "calls")});
            continue;
        }
        histogram->total_ns += count_in(table, row, "total");
        histogram->is_distorted |= table_number_of(table, row, "distorted") == 1;
    }
    return true;
}

void histograms_free(struct histograms *histograms)
{
    VEC_EACH (histogram, &histograms->all)
        VEC_FREE(&histogram->bins);
    VEC_FREE(&histograms->all);
    key_index_free(&histograms->names);
}

static void print_series(const struct histogram *histogram, FILE *stream)
{
    AUTO_FREE char *labels =
        xasprintf("%s%s", histogram->name, histogram->is_distorted ? ",distorted=\"true\"" : "");
    uint64_t calls = 0;
    size_t next = 0;
    for (uint64_t bound = LOWEST_BOUND; bound <= HIGHEST_BOUND; bound *= 2) {
        while (next < histogram->bins.length && histogram->bins.items[next].to_ns <= bound)
            calls += histogram->bins.items[next++].calls;
        fprintf(stream, FAMILY "_bucket{%s,le=\"%.12g\"} %" PRIu64 "\n", labels,
                (double)bound / 1e9, calls);
    }
    while (next < histogram->bins.length)
        calls += histogram->bins.items[next++].calls;
    fprintf(stream, FAMILY "_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n", labels, calls);
    fprintf(stream, FAMILY "_count{%s} %" PRIu64 "\n", labels, calls);
    fprintf(stream, FAMILY "_sum{%s} %.9f\n", labels, (double)histogram->total_ns / 1e9);
}

void histograms_print_exposition(const struct histograms *histograms, FILE *stream)
{
    if (histograms->all.length)
        fputs("# HELP " FAMILY " The time of each call or entry, since cstat started.\n"
              "# TYPE " FAMILY " histogram\n",
              stream);
    VEC_EACH (histogram, &histograms->all)
        print_series(histogram, stream);
}
