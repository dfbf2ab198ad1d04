#include "sources/regions/reader.h"

#include <sys/param.h>

#define TRIES 1000
#define LARGEST_SQUARES 0x1p127

/* NULL unless it lies whole in the memory. */
static void *place_of(const struct region_reader *reader, uint64_t offset, uint64_t size)
{
    const bool fits = offset >= reader->head->directory && offset % sizeof(uint64_t) == 0 &&
                      offset + size <= reader->head->size;
    return fits ? (char *)reader->shared + offset : NULL;
}

static size_t slot_size(const marks_memory *head)
{
    return sizeof(marks_slot) + (2 * (size_t)head->words + head->buckets) * sizeof(uint64_t);
}

static uint32_t region_named(struct region_reader *reader, uint32_t parent, char *name)
{
    /* A slash stands between the names of a path. */
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '|';
    AUTO_FREE char *path =
        xasprintf("%s%s%s", parent == NO_INDEX ? "" : reader->regions.items[parent].path,
                  parent == NO_INDEX ? "" : "/", *name ? name : "(unnamed)");
    if (reader->regions.length == REGION_LIMIT)
        return key_index_find(&reader->paths, path, strlen(path) + 1);
    const uint32_t index = key_index_add_name(&reader->paths, path);
    if (index == reader->regions.length)
        *VEC_PUSH(&reader->regions) =
            (struct region){.path = key_index_name(&reader->paths, index),
                            .parent = parent,
                            .recent.words = xcalloc(reader->head->words + 1, sizeof(uint64_t))};
    return index;
}

/* Returns false if the slot makes no sense. */
static bool adopt_slot(struct region_reader *reader, uint32_t entry, struct region_record *record)
{
    const marks_memory *head = reader->head;
    const size_t size = slot_size(head);
    const char *shared = place_of(reader, record->offset, size + 1);
    char name[CSTAT_MARKS_NAME_ + 1] = "";
    marks_slot slot;
    reader->claimed_bytes += size;
    if (!shared || reader->claimed_bytes > head->size)
        return false;
    memcpy(&slot, shared, sizeof(slot));
    memcpy(name, shared + size, MIN(CSTAT_MARKS_NAME_, head->size - record->offset - size));
    if (slot.thread_entry >= entry || slot.parent_entry >= entry ||
        reader->records.items[slot.thread_entry].kind != CSTAT_MARKS_THREAD_)
        return false;
    const struct region_record *parent = &reader->records.items[slot.parent_entry];
    if (parent->kind == NO_INDEX)
        return true;
    if (!parent->kind || parent->depth >= CSTAT_MARKS_DEPTH_)
        return false;
    record->region = region_named(reader, parent->region, name);
    reader->faults.has_refusals |= record->region == NO_INDEX;
    if (record->region == NO_INDEX)
        return true;
    record->kind = CSTAT_MARKS_SLOT_;
    record->thread = slot.thread_entry;
    record->depth = parent->depth + 1;
    record->words = xcalloc((size_t)head->words + head->buckets + 1, sizeof(uint64_t));
    reader->regions.items[record->region].run.was_begun = true;
    return true;
}

static void adopt(struct region_reader *reader, uint32_t entry)
{
    struct region_record *record = &reader->records.items[entry];
    const uint32_t *shared = place_of(reader, record->offset, sizeof(marks_slot));
    const uint32_t kind = shared ? __atomic_load_n(shared, __ATOMIC_RELAXED) : 0;
    record->kind = record->region = NO_INDEX;
    if (kind == CSTAT_MARKS_THREAD_ && place_of(reader, record->offset, sizeof(marks_thread)))
        record->kind = kind;
    else if (kind != CSTAT_MARKS_SLOT_ || !adopt_slot(reader, entry, record))
        reader->faults.is_damaged = true;
}

static void adopt_new_records(struct region_reader *reader)
{
    const uint32_t *directory = place_of(reader, reader->head->directory, 0);
    const uint32_t claimed = __atomic_load_n(&reader->shared->entries, __ATOMIC_ACQUIRE);
    VEC_RESIZE(&reader->records, MAX(reader->records.length, MIN(claimed, reader->head->capacity)));
    /* Backwards, as whatever a record refers to was published before it. */
    for (size_t i = reader->records.length; i--;)
        if (!reader->records.items[i].kind)
            reader->records.items[i].offset = __atomic_load_n(&directory[i], __ATOMIC_ACQUIRE);
    for (uint32_t i = 0; i < reader->records.length; i++)
        if (!reader->records.items[i].kind && reader->records.items[i].offset)
            adopt(reader, i);
}

/* Returns false if its thread was changing it all the while, or was killed as it did. */
static bool copy_slot(const marks_slot *shared, marks_slot *copy, size_t size)
{
    for (int i = 0; i < TRIES; i++) {
        const uint32_t sequence = __atomic_load_n(&shared->sequence, __ATOMIC_ACQUIRE);
        if (sequence % 2)
            continue;
        memcpy(copy, shared, size);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (__atomic_load_n(&shared->sequence, __ATOMIC_RELAXED) == sequence)
            return true;
    }
    memcpy(copy, shared, size);
    return false;
}

/* An entry that ends just now may have its extremes or its bucket in another round. */
static void add_durations(const struct region_reader *reader, struct region_record *record,
                          marks_slot *shared, const marks_slot *now, struct region_sums *sums)
{
    const marks_memory *head = reader->head;
    const uint64_t calls = now->calls - record->calls, ns = now->total_ns - record->total_ns;
    const uint64_t minimum = ~__atomic_exchange_n(&shared->inverse_minimum, 0, __ATOMIC_RELAXED);
    const uint64_t maximum = __atomic_exchange_n(&shared->maximum, 0, __ATOMIC_RELAXED);
    const double squares = now->squares - record->squares;
    AUTO(distribution_free)
    struct distribution durations = {
        calls, MIN(minimum, ns / calls), MAX(maximum, ns / calls),
        squares > 0 && squares < LARGEST_SQUARES ? (uint128_t)squares : 0, ns};
    const uint64_t *buckets = (const uint64_t *)(shared + 1) + 2 * (size_t)head->words;
    for (uint32_t i = 0; i < head->buckets; i++) {
        const uint64_t count = __atomic_load_n(&buckets[i], __ATOMIC_RELAXED);
        distribution_add_to_bucket(&durations, i, count - record->words[head->words + i]);
        record->words[head->words + i] = count;
    }
    distribution_merge(&sums->durations, &durations);
}

static void read_slot(struct region_reader *reader, struct region_record *record, bool ends_run)
{
    const uint32_t words = reader->head->words;
    marks_slot *shared = place_of(reader, record->offset, 0);
    struct region_sums *sums = &reader->regions.items[record->region].recent;
    struct {
        marks_slot slot;
        uint64_t words[CSTAT_MARKS_WORDS_];
    } now;
    const bool is_whole = copy_slot(shared, &now.slot, sizeof(now.slot) + words * sizeof(uint64_t));
    if ((!is_whole && !ends_run) || now.slot.calls == record->calls)
        return;
    if (now.slot.calls < record->calls || now.slot.total_ns < record->total_ns) {
        reader->faults.is_damaged = true;
        return;
    }
    add_durations(reader, record, shared, &now.slot, sums);
    sums->has_unread |= now.slot.unread != record->unread;
    for (uint32_t i = 0; i < words; i++) {
        sums->words[i] += now.words[i] - record->words[i];
        record->words[i] = now.words[i];
    }
    record->calls = now.slot.calls;
    record->unread = now.slot.unread;
    record->total_ns = now.slot.total_ns;
    record->squares = now.slot.squares;
}

static void finish_thread(struct region_reader *reader, const struct region_record *record)
{
    struct region_faults *faults = &reader->faults;
    marks_thread thread;
    memcpy(&thread, place_of(reader, record->offset, 0), offsetof(marks_thread, chains));
    faults->has_refusals |= thread.refusals != 0;
    faults->error = faults->error ? faults->error : thread.error;
    if (thread.strays && !faults->has_stray)
        memcpy(faults->stray, thread.stray, sizeof(faults->stray) - 1);
    faults->has_stray |= thread.strays != 0;
}

static void finish_slot(struct region_reader *reader, const struct region_record *record)
{
    const marks_slot *slot = place_of(reader, record->offset, 0);
    const marks_thread *thread = place_of(reader, reader->records.items[record->thread].offset, 0);
    struct region *regions = reader->regions.items;
    struct region_totals *run = &regions[record->region].run;
    run->was_left_open |= slot->is_open || slot->was_left_open;
    if (!record->calls)
        return;
    run->calls += record->calls;
    run->total_ns += record->total_ns;
    run->least_ns = run->threads++ ? MIN(run->least_ns, record->total_ns) : record->total_ns;
    run->most_ns = MAX(run->most_ns, record->total_ns);
    for (uint32_t i = record->region; i != NO_INDEX; i = regions[i].parent)
        regions[i].run.marks_ns += record->calls * thread->pair_ns;
}

static void forget_recent(struct region_reader *reader)
{
    VEC_EACH (region, &reader->regions) {
        distribution_free(&region->recent.durations);
        region->recent = (struct region_sums){.words = region->recent.words};
        memset(region->recent.words, 0, reader->head->words * sizeof(uint64_t));
    }
}

void region_reader_read(struct region_reader *reader, bool ends_run)
{
    forget_recent(reader);
    adopt_new_records(reader);
    VEC_EACH (record, &reader->records) {
        if (record->kind == CSTAT_MARKS_SLOT_)
            read_slot(reader, record, ends_run);
        if (record->kind == CSTAT_MARKS_SLOT_ && ends_run)
            finish_slot(reader, record);
        if (record->kind == CSTAT_MARKS_THREAD_ && ends_run)
            finish_thread(reader, record);
    }
    reader->faults.is_full = reader->shared->is_full;
    reader->faults.has_other_version = reader->shared->refused;
    reader->faults.is_damaged |= reader->shared->token != reader->head->token;
}

void region_reader_begin_run(struct region_reader *reader)
{
    forget_recent(reader);
    VEC_EACH (region, &reader->regions)
        region->run = (struct region_totals){0};
    VEC_EACH (record, &reader->records)
        free(record->words);
    VEC_FREE(&reader->records);
    reader->claimed_bytes = 0;
    reader->faults = (struct region_faults){0};
}

void region_reader_free(struct region_reader *reader)
{
    region_reader_begin_run(reader);
    VEC_EACH (region, &reader->regions)
        free(region->recent.words);
    VEC_FREE(&reader->regions);
    key_index_free(&reader->paths);
}
