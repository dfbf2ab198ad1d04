#include "util/cpu_list.h"

#include <sys/param.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

static bool parse_cpu(char *text, uint64_t *cpu)
{
    return number_parse_u64(text_trim(text), 10, cpu) && *cpu < CPU_LIMIT;
}

static bool parse_range(char *text, uint64_t *first, uint64_t *last)
{
    char *dash = strchr(text, '-');
    if (dash)
        *dash = '\0';
    return parse_cpu(text, first) && parse_cpu(dash ? dash + 1 : text, last) && *first <= *last;
}

int cpu_list_parse(const char *text, cpu_list *cpus, struct error *err)
{
    AUTO(string_list_free) string_list ranges = {0};
    /* For each CPU, the end of the longest range that starts there. */
    VEC(uint32_t) ends = {0};
    text_split(text, ',', &ranges);
    VEC_EACH (range, &ranges) {
        uint64_t first = 0, last = 0;
        if (!parse_range(*range, &first, &last)) {
            VEC_FREE(&ends);
            error_format(err, EINVAL, false, "'%s' is not a list of CPUs", text);
            return error_hint(err, "write numbers below %d and ranges, such as 0,2-3", CPU_LIMIT);
        }
        VEC_RESIZE(&ends, MAX(ends.length, last + 1));
        ends.items[first] = MAX(ends.items[first], (uint32_t)last + 1);
    }
    cpus->length = 0;
    for (uint32_t cpu = 0, end = 0; cpu < ends.length; cpu++) {
        end = MAX(end, ends.items[cpu]);
        if (cpu < end)
            *VEC_PUSH(cpus) = (int32_t)cpu;
    }
    VEC_FREE(&ends);
    return 0;
}

bool cpu_list_read(cpu_list *cpus, const char *directory, const char *name)
{
    struct error ignored;
    AUTO_FREE char *text = file_read_text("%s/%s", directory, name);
    return text && cpu_list_parse(text, cpus, &ignored) == 0;
}

char *cpu_list_format(const cpu_list *cpus)
{
    struct buffer text = {0};
    for (size_t first = 0, last = 0; first < cpus->length; first = ++last) {
        while (last + 1 < cpus->length && cpus->items[last + 1] == cpus->items[last] + 1)
            last++;
        buffer_printf(&text, "%s%d", first ? "," : "", cpus->items[first]);
        if (last > first)
            buffer_printf(&text, "-%d", cpus->items[last]);
    }
    return buffer_release(&text);
}

static int compare_cpus(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

bool cpu_list_has(const cpu_list *cpus, int32_t cpu)
{
    return cpus->length && bsearch(&cpu, cpus->items, cpus->length, sizeof(cpu), compare_cpus);
}

void cpu_list_copy(cpu_list *to, const cpu_list *from)
{
    to->length = 0;
    VEC_EACH (cpu, from)
        *VEC_PUSH(to) = *cpu;
}

void cpu_list_free(cpu_list *cpus)
{
    VEC_FREE(cpus);
}
