#include "pmu-events/generic.h"

#include <linux/perf_event.h>
#include <strings.h>

#include "util/number.h"
#include "util/text.h"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

const struct generic_event generic_events[] = {
    {"cpu-cycles", "cycles", HARDWARE(CPU_CYCLES),
     "Core clock cycles, at whatever frequency the core runs"},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), "Instructions retired"},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES),
     "Cache accesses, on most CPUs of the last level"},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES), "Cache misses, on most CPUs of the last level"},
    {"branch-instructions", "branches", HARDWARE(BRANCH_INSTRUCTIONS), "Branches retired"},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), "Branches that were mispredicted"},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), "Bus clock cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles in which the front end delivered nothing"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles in which the back end accepted nothing"},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "Cycles at the fixed reference frequency"},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "Time on a CPU, by that CPU's timer"},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), "Time that the task spent on a CPU"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults of any kind"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Times that a task left its CPU"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS),
     "Times that a task moved to another CPU"},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "Page faults that needed no I/O"},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that needed I/O"},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS),
     "Unaligned accesses that the kernel fixed up"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "Instructions that the kernel emulated"},
    {"dummy", NULL, SOFTWARE(DUMMY), "Counts nothing"},
    {"bpf-output", NULL, SOFTWARE(BPF_OUTPUT), "A channel for BPF programs; counts nothing"},
    {"cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES),
     "Context switches to a task of another cgroup"},
    {0},
};

/* A row's index is the kernel's number for it, and its first spelling is the usual one. */
struct cache_word {
    const char *spellings[6];
    unsigned operations; /* for a cache: a bit for each that it has */
};

static const struct cache_word caches[] = {
    {{"L1-dcache", "l1-d", "l1d", "L1-data"}, 07},
    {{"L1-icache", "l1-i", "l1i", "L1-instruction"}, 05},
    {{"LLC", "L2"}, 07},
    {{"dTLB", "d-tlb", "Data-TLB"}, 07},
    {{"iTLB", "i-tlb", "Instruction-TLB"}, 01},
    {{"branch", "bpu", "btb", "bpc"}, 01},
    {{"node"}, 07},
};
static const struct cache_word operations[] = {
    {{"load", "loads", "read"}, 0},
    {{"store", "stores", "write"}, 0},
    {{"prefetch", "prefetches", "speculative-read", "speculative-load"}, 0},
};
static const struct cache_word results[] = {
    {{"refs", "Reference", "ops", "access"}, 0},
    {{"misses", "miss"}, 0},
};

/* If `*text` starts with one of the words, step over it and its hyphen and return its row. */
static int take_word(const char **text, const struct cache_word *words, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        for (const char *const *word = words[row].spellings; *word; word++) {
            const size_t length = strlen(*word);
            if (strncasecmp(*text, *word, length) != 0)
                continue;
            const char *rest = *text + length;
            if (*rest && (*rest != '-' || !rest[1]))
                continue;
            *text = *rest ? rest + 1 : rest;
            return (int)row;
        }
    }
    return -1;
}

static bool find_cache_event(const char *name, uint64_t *config)
{
    const int cache = take_word(&name, caches, ARRAY_SIZE(caches));
    if (cache < 0)
        return false;
    int operation = take_word(&name, operations, ARRAY_SIZE(operations));
    const int result = take_word(&name, results, ARRAY_SIZE(results));
    if (operation < 0)
        operation = take_word(&name, operations, ARRAY_SIZE(operations));
    if (operation < 0)
        operation = PERF_COUNT_HW_CACHE_OP_READ;
    *config = (uint64_t)cache | (uint64_t)operation << 8 | (uint64_t)(result > 0) << 16;
    return !*name && caches[cache].operations & 1U << operation;
}

bool generic_event_find(const char *name, uint32_t *type, uint64_t *config)
{
    for (const struct generic_event *event = generic_events; event->name; event++) {
        if (strcasecmp(name, event->name) == 0 ||
            (event->alias && strcasecmp(name, event->alias) == 0)) {
            *type = event->type;
            *config = event->config;
            return true;
        }
    }
    *type = PERF_TYPE_HW_CACHE;
    if (find_cache_event(name, config))
        return true;
    *type = PERF_TYPE_RAW;
    return name[0] == 'r' && number_parse_u64(name + 1, 16, config);
}

void generic_list_cache_events(string_list *names)
{
    for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
        for (size_t operation = 0; operation < ARRAY_SIZE(operations); operation++) {
            if (!(caches[cache].operations & 1U << operation))
                continue;
            const char *cache_name = caches[cache].spellings[0];
            const char *const *verbs = operations[operation].spellings;
            *VEC_PUSH(names) = xasprintf("%s-%s", cache_name, verbs[1]);
            *VEC_PUSH(names) = xasprintf("%s-%s-misses", cache_name, verbs[0]);
        }
    }
}
