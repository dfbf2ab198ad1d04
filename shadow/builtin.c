#include "shadow/shadow.h"

#include <math.h>
#include <strings.h>
#include <sys/param.h>

#include "util/clock.h"
#include "util/text.h"

struct event_id {
    uint32_t type;
    uint64_t config;
};

#define HARDWARE(name)                                                                             \
    {                                                                                              \
        PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name                                                   \
    }
#define LOADS(cache)                                                                               \
    {                                                                                              \
        PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache                                            \
    }
#define LOAD_MISSES(cache)                                                                         \
    {                                                                                              \
        PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16    \
    }

/* A count as a percentage of another. */
static const struct share {
    struct event_id part, whole;
    const char *name, *shown_unit;
    double limits[3]; /* above these it is less good, nearly bad and bad */
} shares[] = {
    {HARDWARE(STALLED_CYCLES_FRONTEND),
     HARDWARE(CPU_CYCLES),
     "frontend_cycles_idle",
     "frontend cycles idle",
     {10, 30, 50}},
    {HARDWARE(STALLED_CYCLES_BACKEND),
     HARDWARE(CPU_CYCLES),
     "backend_cycles_idle",
     "backend cycles idle",
     {20, 50, 75}},
    {HARDWARE(BRANCH_MISSES),
     HARDWARE(BRANCH_INSTRUCTIONS),
     "branch_miss_rate",
     "of all branches",
     {5, 10, 20}},
    {HARDWARE(CACHE_MISSES),
     HARDWARE(CACHE_REFERENCES),
     "cache_miss_rate",
     "of all cache refs",
     {5, 10, 20}},
    {LOAD_MISSES(L1D), LOADS(L1D), "l1d_miss_rate", "of all L1-dcache accesses", {5, 10, 20}},
    {LOAD_MISSES(L1I), LOADS(L1I), "l1i_miss_rate", "of all L1-icache accesses", {5, 10, 20}},
    {LOAD_MISSES(LL), LOADS(LL), "llc_miss_rate", "of all LL-cache accesses", {5, 10, 20}},
    {LOAD_MISSES(DTLB), LOADS(DTLB), "dtlb_miss_rate", "of all dTLB cache accesses", {5, 10, 20}},
    {LOAD_MISSES(ITLB), LOADS(ITLB), "itlb_miss_rate", "of all iTLB cache accesses", {5, 10, 20}},
};

/* The same for simulated counters, which are known by their names. */
static const struct simulated_share {
    const char *part, *whole;
    struct share share;
} simulated_shares[] = {
    {"sim.branch-misses",
     "sim.branches",
     {.name = "sim.branch_miss_rate", "of all branches", {5, 10, 20}}},
    {"sim.L1-dcache-load-misses",
     "sim.L1-dcache-loads",
     {.name = "sim.l1d_miss_rate", "of all L1-dcache accesses", {5, 10, 20}}},
    {"sim.LLC-load-misses",
     "sim.LLC-loads",
     {.name = "sim.llc_miss_rate", "of all LL-cache accesses", {5, 10, 20}}},
};

static const struct event_id cycles = HARDWARE(CPU_CYCLES);
static const struct event_id instructions = HARDWARE(INSTRUCTIONS);
static const struct event_id frontend_stalls = HARDWARE(STALLED_CYCLES_FRONTEND);
static const struct event_id backend_stalls = HARDWARE(STALLED_CYCLES_BACKEND);

static bool is_event(const struct counter *counter, struct event_id id)
{
    return encoding_is(&counter->encoding, id.type, id.config);
}

/* A ratio of two counts means something only if they watched the same thing at the same time. */
static bool watches_the_same(const struct counter *host, const struct counter *other)
{
    return count_has_value(other->status) && text_equal(host->cgroup, other->cgroup) &&
           !((host->modifiers.flags ^ other->modifiers.flags) & MODIFIER_EXCLUSIONS) &&
           (!host->group || host->group == other->group);
}

static uint32_t find_partner(const counter_list *counters, uint32_t host, struct event_id id)
{
    const struct counter *counter = &counters->items[host];
    for (uint32_t i = 0; i < counters->length; i++) {
        const struct counter *other = &counters->items[i];
        if (is_event(other, id) && other->encoding.pmu == counter->encoding.pmu &&
            other->encoding.config[0] >> 32 == counter->encoding.config[0] >> 32 &&
            watches_the_same(counter, other))
            return i;
    }
    return NO_INDEX;
}

static uint32_t find_clock(const counter_list *counters, uint32_t host)
{
    for (uint32_t i = 0; i < counters->length; i++)
        if (encoding_is_clock(&counters->items[i].encoding) &&
            watches_the_same(&counters->items[host], &counters->items[i]))
            return i;
    return NO_INDEX;
}

static double region_elapsed_ns(const struct shadow_row *row)
{
    const counter_list *counters = &row->config->counters;
    double ns = 0;
    for (uint32_t i = 0; i < counters->length; i++)
        if (text_equal(counters->items[i].name, "duration_time"))
            return shadow_count(row, i, &ns) ? ns : 0;
    return 0;
}

static double elapsed_ns_of(const struct shadow_row *row, uint32_t counter)
{
    if (row->config->options.in_regions)
        return region_elapsed_ns(row);
    double of_rank = 0;
    if (row->config->has_elapsed_counter &&
        shadow_count(row, row->config->elapsed_counter, &of_rank))
        return of_rank;
    return shadow_counted_ns(row, counter);
}

/* On a hybrid CPU an event is counted on one kind of core, and the clock on all of a row's CPUs. */
static double share_of_cpus(const struct shadow_binding *binding, const struct shadow_row *row)
{
    const struct counter *counters = row->config->counters.items;
    const struct event_encoding *host = &counters[binding->host].encoding;
    if (row->config->target.kind != TARGET_CPUS || binding->partners[0] == NO_INDEX || !host->pmu ||
        !host->pmu->is_core || host->percore ||
        !encoding_is_clock(&counters[binding->partners[0]].encoding))
        return 1;
    const struct cell *own = tally_find(row->tally, row->place, binding->host);
    const struct cell *clock = tally_find(row->tally, row->place, binding->partners[0]);
    return own && clock && own->members < clock->members ? (double)own->members / clock->members
                                                         : 1;
}

/* The host's count over its first partner's; with no partner, over the time that it was on. */
static bool compute_ratio(const struct shadow_binding *binding, const struct shadow_row *row,
                          struct shadow_value *value)
{
    const uint32_t partner = binding->partners[0];
    double count = 0, divisor = elapsed_ns_of(row, binding->host);
    if (partner != NO_INDEX &&
        !(shadow_count(row, partner, &divisor) && shadow_same_window(row, binding->host, partner)))
        return false;
    if (!shadow_count(row, binding->host, &count) || divisor == 0)
        return false;
    value->value = count / (divisor * share_of_cpus(binding, row));
    return true;
}

/* On a hybrid CPU, the upper half of a generic event's config is its PMU's type. */
static uint64_t pmu_type_of(const struct counter *counter)
{
    const uint32_t type = counter->encoding.type;
    return type_is_generic_hardware(type) ? counter->encoding.config[0] >> 32 : type;
}

/* The part of a task's time that it spent on the kind of core of a hybrid CPU's counter. The
 * counter that ran longest there shows it. */
static double share_on_kind(const struct shadow_row *row, const struct counter *host)
{
    const counter_list *counters = &row->config->counters;
    double longest = 0;
    for (uint32_t i = 0; i < counters->length; i++) {
        const struct counter *counter = &counters->items[i];
        const struct cell *cell = tally_find(row->tally, row->place, i);
        if (cell && cell->enabled_ns && counter->unscaled && !counter->instances.length &&
            pmu_type_of(counter) == pmu_type_of(host))
            longest = MAX(longest, (double)cell->running_ns / (double)cell->enabled_ns);
    }
    return longest;
}

static bool compute_frequency(const struct shadow_binding *binding, const struct shadow_row *row,
                              struct shadow_value *value)
{
    const struct counter *host = &row->config->counters.items[binding->host];
    if (!compute_ratio(binding, row, value))
        return false;
    if (host->unscaled && !host->instances.length && value->value != 0)
        value->value /= share_on_kind(row, host);
    return true;
}

static bool compute_share(const struct shadow_binding *binding, const struct shadow_row *row,
                          struct shadow_value *value)
{
    const struct share *share = binding->data;
    if (!compute_ratio(binding, row, value) || value->value == 0)
        return false;
    value->value *= 100;
    value->implausible = value->value > 100;
    for (size_t i = 0; i < ARRAY_SIZE(share->limits); i++)
        if (value->value > share->limits[i])
            value->rating = RATING_LESS_GOOD + i;
    return true;
}

/* The bytes in one count, or 0 if it is no size. */
static double bytes_per_count(const struct counter *counter)
{
    static const struct {
        char unit[8];
        double bytes;
    } sizes[] = {{"bytes", 1},    {"B", 1},    {"KiB", 0x1p10}, {"MiB", 0x1p20},
                 {"GiB", 0x1p30}, {"KB", 1e3}, {"MB", 1e6},     {"GB", 1e9}};
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
        if (strcasecmp(counter->encoding.unit, sizes[i].unit) == 0)
            return sizes[i].bytes * counter->encoding.scale;
    return 0;
}

/* Neither a peak nor a time has a rate: nanoseconds a second would read as billions of events. */
static bool has_rate(const struct counter *counter)
{
    static const char times[][8] = {"ns",   "nsec", "us",  "usec",   "ms",
                                    "msec", "s",    "sec", "seconds"};
    for (size_t i = 0; i < ARRAY_SIZE(times); i++)
        if (text_equal(counter->encoding.unit, times[i]))
            return false;
    return counter->fold == FOLD_SUM;
}

static bool compute_rate(const struct shadow_binding *binding, const struct shadow_row *row,
                         struct shadow_value *value)
{
    static const char *const units[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    if (!compute_ratio(binding, row, value))
        return false;
    const double bytes = bytes_per_count(&row->config->counters.items[binding->host]);
    value->shown_value = value->value *= NS_PER_SECOND * (bytes > 0 ? bytes : 1);
    size_t unit = 0;
    for (; value->shown_value > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
        value->shown_value /= 1000;
    value->shown_unit = units[unit];
    return true;
}

static bool compute_stalls(const struct shadow_binding *binding, const struct shadow_row *row,
                           struct shadow_value *value)
{
    double retired = 0, most = 0;
    for (size_t i = 0; i < ARRAY_SIZE(binding->partners); i++) {
        double stalls = 0;
        if (binding->partners[i] != NO_INDEX && shadow_count(row, binding->partners[i], &stalls) &&
            stalls > most)
            most = stalls;
    }
    if (!shadow_count(row, binding->host, &retired) || retired == 0 || most == 0)
        return false;
    value->value = most / retired;
    return true;
}

/* Append a binding of this shape, titled as perf titles it. */
static void add(shadow_binding_list *bindings, const struct counter *counter, const char *name,
                struct shadow_binding binding)
{
    const bool needs_subject = text_starts_with(binding.shown_unit, "of all");
    const bool is_rate = binding.compute == compute_rate;
    binding.name = is_rate ? xasprintf("%s_%s", counter->name, name) : xstrdup(name);
    binding.title = xasprintf("%s%s%s", needs_subject || is_rate ? counter->name : "",
                              needs_subject ? " " : "", binding.shown_unit);
    binding.shown_suffix = binding.shown_suffix ? binding.shown_suffix : "";
    *VEC_PUSH(bindings) = binding;
}

static void bind_instructions(const counter_list *counters, uint32_t host,
                              shadow_binding_list *bindings)
{
    struct shadow_binding binding = {
        .unit = "",
        .shown_unit = "insn per cycle",
        .shown_suffix = " ",
        .decimals = 2,
        .compute = compute_ratio,
        .host = host,
        .partners = {find_partner(counters, host, cycles)},
    };
    if (binding.partners[0] != NO_INDEX)
        add(bindings, &counters->items[host], "insn_per_cycle", binding);
    binding.shown_unit = "stalled cycles per insn";
    binding.compute = compute_stalls;
    binding.partners[0] = find_partner(counters, host, frontend_stalls);
    binding.partners[1] = find_partner(counters, host, backend_stalls);
    if (binding.partners[0] != NO_INDEX || binding.partners[1] != NO_INDEX)
        add(bindings, &counters->items[host], "stalled_cycles_per_instruction", binding);
}

static void bind_share(const counter_list *counters, uint32_t host, uint32_t whole,
                       const struct share *share, shadow_binding_list *bindings)
{
    if (whole != NO_INDEX)
        add(bindings, &counters->items[host], share->name,
            (struct shadow_binding){.unit = "%",
                                    .shown_unit = share->shown_unit,
                                    .shown_suffix = "%",
                                    .decimals = 2,
                                    .compute = compute_share,
                                    .host = host,
                                    .partners = {whole},
                                    .data = share});
}

/* A simulated counter gets no rate, as the time is valgrind's. */
static void bind_simulated(const counter_list *counters, uint32_t host,
                           shadow_binding_list *bindings)
{
    for (size_t i = 0; i < ARRAY_SIZE(simulated_shares); i++) {
        const struct simulated_share *row = &simulated_shares[i];
        if (!text_equal(counters->items[host].name, row->part))
            continue;
        for (uint32_t whole = 0; whole < counters->length && !bindings->length; whole++)
            if (text_equal(counters->items[whole].name, row->whole))
                bind_share(counters, host, whole, &row->share, bindings);
    }
}

static const struct share *find_share(const struct counter *counter)
{
    for (size_t i = 0; i < ARRAY_SIZE(shares); i++)
        if (is_event(counter, shares[i].part))
            return &shares[i];
    return NULL;
}

static void bind_to_time(const counter_list *counters, uint32_t host, shadow_binding_list *bindings)
{
    const struct counter *counter = &counters->items[host];
    struct shadow_binding binding = {.decimals = 3,
                                     .compute = compute_ratio,
                                     .host = host,
                                     .partners = {find_clock(counters, host)},
                                     .tier = TIER_RATE};
    if (encoding_is_clock(&counter->encoding)) {
        binding.unit = "CPUs";
        binding.shown_unit = "CPUs utilized";
        binding.partners[0] = NO_INDEX;
        add(bindings, counter, "CPUs_utilized", binding);
    } else if (binding.partners[0] != NO_INDEX && is_event(counter, cycles)) {
        binding.unit = binding.shown_unit = "GHz";
        binding.tier = TIER_METRIC;
        binding.compute = compute_frequency;
        add(bindings, counter, "cycles_frequency", binding);
    } else if (binding.partners[0] != NO_INDEX && has_rate(counter)) {
        /* Bytes mostly move while the task waits, so CPU time says nothing of their speed. */
        if (bytes_per_count(counter) > 0)
            binding.partners[0] = NO_INDEX;
        binding.unit = binding.shown_unit = "/sec";
        binding.compute = compute_rate;
        add(bindings, counter, "per_second", binding);
    }
}

static void bind_last_resort(const struct counter *counter, uint32_t host,
                             shadow_binding_list *bindings)
{
    add(bindings, counter, "per_elapsed_second",
        (struct shadow_binding){.unit = "/sec",
                                .shown_unit = "/sec elapsed",
                                .decimals = 3,
                                .tier = TIER_LAST_RESORT,
                                .compute = compute_rate,
                                .host = host,
                                .partners = {NO_INDEX}});
}

/* A metric that was asked for takes the place of the built-in one of its name. */
static void drop_namesakes(const struct perf_stat_config *config, size_t first,
                           shadow_binding_list *bindings)
{
    size_t kept = first;
    for (size_t i = first; i < bindings->length; i++) {
        const struct shadow_binding binding = bindings->items[i];
        if (!named_has(config, binding.name)) {
            bindings->items[kept++] = binding;
            continue;
        }
        free(binding.name);
        free(binding.title);
    }
    bindings->length = kept;
}

void builtin_bind(const struct perf_stat_config *config, uint32_t host,
                  shadow_binding_list *bindings)
{
    const counter_list *counters = &config->counters;
    const struct counter *counter = &counters->items[host];
    const struct share *share = find_share(counter);
    const size_t first = bindings->length;
    if (!count_has_value(counter->status) || counter->hidden || counter->has_distribution ||
        metrics_own_counter(config->metrics, host))
        return;
    const bool is_simulated = counter_name_is_simulated(counter->name);
    if (is_simulated)
        bind_simulated(counters, host, bindings);
    else if (share)
        bind_share(counters, host, find_partner(counters, host, share->whole), share, bindings);
    else if (is_event(counter, instructions))
        bind_instructions(counters, host, bindings);
    else
        bind_to_time(counters, host, bindings);
    if (!bindings->length && !is_simulated && has_rate(counter))
        bind_last_resort(counter, host, bindings);
    drop_namesakes(config, first, bindings);
}
