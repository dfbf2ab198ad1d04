/* syscalls.c - bars for the syscalls that took the most time, or else were called most. */
#include <math.h>
#include <sys/param.h>

#include "outputs/common/tables.h"
#include "outputs/html/sections.h"
#include "util/clock.h"

#define MOST_BARS 20

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

void syscall_sums_add(struct syscall_sums *sums, const struct cstat_table *table)
{
    const uint32_t name = table_find_column(table, "syscall"),
                   calls = table_find_column(table, "calls");
    const uint32_t errors = table_find_column(table, "errors"),
                   total = table_find_column(table, "total");
    for (uint32_t row = 0; row < table->row_count; row++) {
        if (*table_text_of(table, row, "errno"))
            continue; /* a detail of the row above */
        sums->are_distorted |= table_number_of(table, row, "distorted") == 1;
        const uint32_t number = key_index_add_name(&sums->names, table_text(table, row, name));
        if (number == sums->sums.length)
            VEC_PUSH(&sums->sums)->name = key_index_name(&sums->names, number);
        struct syscall_sum *sum = &sums->sums.items[number];
        sum->calls += or_zero(table_number(table, row, calls));
        sum->errors += or_zero(table_number(table, row, errors));
        sum->ns += or_zero(table_number(table, row, total)) * NS_PER_MS;
    }
}

void syscall_sums_free(struct syscall_sums *sums)
{
    key_index_free(&sums->names);
    VEC_FREE(&sums->sums);
    sums->are_distorted = false;
}

static int by_time(const void *first, const void *second)
{
    const struct syscall_sum *a = first, *b = second;
    return (a->ns < b->ns) - (a->ns > b->ns);
}

static int by_calls(const void *first, const void *second)
{
    const struct syscall_sum *a = first, *b = second;
    return (a->calls < b->calls) - (a->calls > b->calls);
}

static void print_segment(FILE *stream, int colour, double part, double whole)
{
    if (part > 0)
        fprintf(stream, "<i class=c%d style=\"width:%.1f%%;min-width:1px\"></i>", colour,
                100 * part / whole);
}

static void print_time(FILE *stream, const struct syscall_sum *sum, const struct syscall_sum *top)
{
    const struct number_scale scale = number_scale_for(sum->ns, "ns");
    char number[NUMBER_MAX];
    print_segment(stream, 0, sum->ns, top->ns);
    fprintf(stream, "</div><small>%s %s</small>\n", prose_scaled(number, sum->ns, scale),
            scale.unit);
}

static void print_calls(FILE *stream, const struct syscall_sum *sum, const struct syscall_sum *top)
{
    char number[NUMBER_MAX];
    print_segment(stream, 0, sum->calls - sum->errors, top->calls);
    print_segment(stream, 4, sum->errors, top->calls);
    fprintf(stream, "</div><small>%s", prose_fixed(number, sum->calls, 0));
    if (sum->errors > 0)
        fprintf(stream, " (%s failed)", prose_fixed(number, sum->errors, 0));
    fputs("</small>\n", stream);
}

static void print_bars(FILE *stream, struct syscall_sums *sums, bool of_time)
{
    struct syscall_sum *all = sums->sums.items;
    qsort(all, sums->sums.length, sizeof(*all), of_time ? by_time : by_calls);
    if (of_time && all->ns == 0)
        return;
    fprintf(stream, "<figure><figcaption><b>%s</b> <em>%s</em></figcaption><div class=bars>\n",
            of_time ? "time" : "calls", of_time && sums->are_distorted ? "distorted" : "");
    for (size_t i = 0; i < MIN(sums->sums.length, MOST_BARS); i++) {
        html_print_element(stream, "<span class=name>", all[i].name, "</span><div class=bar>");
        (of_time ? print_time : print_calls)(stream, &all[i], all);
    }
    fputs("</div></figure>\n", stream);
}

void html_print_syscalls(FILE *stream, struct syscall_sums *sums)
{
    if (!sums->sums.length)
        return;
    fprintf(stream,
            "<section id=syscalls><h2>Syscalls<small>the top %zu of %zu</small></h2>\n<div "
            "class=\"charts wide\">\n",
            MIN(sums->sums.length, MOST_BARS), sums->sums.length);
    print_bars(stream, sums, true);
    print_bars(stream, sums, false);
    fputs("</div></section>\n", stream);
}
