/* cstat/region.h - mark parts of a program, for `cstat --per-region` and `cstat --region NAME`.
 *
 *     cstat_begin("solve");               {
 *     solve();                                CSTAT_REGION("solve");
 *     cstat_end("solve");                     solve();
 *                                         }
 *
 * A region covers what the calling thread does between the two marks. Regions nest, and a name may
 * be any string of up to 255 bytes; it is copied. The marks may be used from any thread, source
 * file and shared library, but not in a signal handler. They leave errno alone.
 *
 * There is nothing to link. Outside cstat a mark is one untaken branch. With CSTAT_NO_REGIONS
 * defined, and on systems other than Linux, it is nothing at all.
 *
 * Names that end in an underscore are private. C99 or C++11, with GCC or Clang.
 *
 * SPDX-License-Identifier: MIT */
#ifndef CSTAT_REGION_H
#define CSTAT_REGION_H

#if defined(__linux__) && !defined(CSTAT_NO_REGIONS)

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __cplusplus
#pragma GCC system_header /* its casts are C's */
extern "C" {
#endif

/* The memory that cstat shares with every marked process of the command.
 *
 * Programs keep this layout for as long as they are not rebuilt. So it never changes: a later cstat
 * that needs another offers both. It is the same for 32-bit and 64-bit programs, and records refer
 * to each other by their offsets from its start. */

#define CSTAT_MARKS_VARIABLE_ "CSTAT_REGIONS" /* "DESCRIPTOR:PID:TOKEN" */

enum {
    CSTAT_MARKS_VERSION_ = 1,
    CSTAT_MARKS_GROUPS_ = 32,
    CSTAT_MARKS_EVENTS_ = 64,
    CSTAT_MARKS_WORDS_ = 3 * CSTAT_MARKS_GROUPS_ + CSTAT_MARKS_EVENTS_,
    CSTAT_MARKS_BUCKETS_ = 48 * 32,
    CSTAT_MARKS_NAME_ = 255,
    CSTAT_MARKS_DEPTH_ = 64,
    CSTAT_MARKS_SLOTS_ = 4096, /* of one thread */
    CSTAT_MARKS_CHAINS_ = 128
};

enum { CSTAT_MARKS_PERF_, CSTAT_MARKS_USAGE_, CSTAT_MARKS_CPU_CLOCK_ };
enum { CSTAT_MARKS_MINOR_, CSTAT_MARKS_MAJOR_, CSTAT_MARKS_FAULTS_, CSTAT_MARKS_SWITCHES_ };
enum { CSTAT_MARKS_THREAD_ = 1, CSTAT_MARKS_SLOT_ };

/* What one system call reads. A perf group's words are as PERF_FORMAT_GROUP has them. */
struct cstat_marks_group_ {
    uint32_t kind, first_word, words, first_event, events;
};

struct cstat_marks_memory_ {
    uint64_t token;   /* tells this memory from whatever else the descriptor may be by now */
    uint32_t version; /* this and the members beside it are the same in all versions */
    uint32_t refused; /* set by a program that does not know the version */

    uint32_t run; /* the records are cleared for each */
    uint32_t size, used;
    uint32_t directory, capacity, entries; /* an array of the records' offsets, 0 until whole */
    uint32_t is_full;
    uint32_t key_limit; /* above all pthread keys that the marks use */
    uint32_t words, buckets, group_count, unused;
    struct cstat_marks_group_ groups[CSTAT_MARKS_GROUPS_];
    uint64_t attributes[CSTAT_MARKS_EVENTS_][32]; /* each a struct perf_event_attr */
};

/* Only its own thread writes to one. Then come `words` scratch words, and two words for each of
 * its events: the descriptor and the id. */
struct cstat_marks_thread_ {
    uint32_t kind, offset, entry, key;
    int32_t tid, error; /* why its counters cannot be read, or 0 */
    uint32_t events, has_ended;
    uint32_t current, first;  /* the innermost open slot, and the last one begun outside any */
    uint32_t slots, skipping; /* how many refused regions are open */
    uint32_t refusals, strays;
    uint32_t pair_ns, unused;
    char stray[64]; /* the first name that was ended without having begun */
    uint32_t chains[CSTAT_MARKS_CHAINS_];
};

/* One region of one thread. Then come `words` sums, `words` starts, the buckets and the name. */
struct cstat_marks_slot_ {
    uint32_t kind, entry, thread_entry, parent_entry; /* the thread's, if it has no parent */
    uint32_t parent, first, next, name, depth;
    uint32_t sequence; /* odd while the sums change */
    uint32_t is_open, was_left_open;
    uint64_t calls, unread; /* `unread` of the calls are not in the counters' sums */
    uint64_t total_ns, start_ns;
    uint64_t inverse_minimum, maximum; /* cstat sets them to 0 when it has read them */
    double squares;
};

#ifndef CSTAT_MARKS_LAYOUT_ONLY_ /* as cstat itself includes it */

/* The program's side. Each executable and shared library has its own copy of this state. */

enum { CSTAT_MARKS_UNKNOWN_, CSTAT_MARKS_OFF_ };

struct cstat_marks_state_ {
    int mode;
    uint32_t run;
    pthread_once_t once;
    pthread_key_t key; /* its value is the offset of the thread's record */
    struct cstat_marks_memory_ *memory;
};

extern __attribute__((visibility("hidden"))) struct cstat_marks_state_ cstat_marks_1_;
__attribute__((weak)) struct cstat_marks_state_ cstat_marks_1_ = {0, 0, PTHREAD_ONCE_INIT, 0, 0};

/* Strict ISO C hides these declarations. */
extern long cstat_marks_syscall_(long number, ...) __asm__("syscall");
extern int cstat_marks_clock_gettime_(int clock, long *time) __asm__("clock_gettime");

#define CSTAT_MARKS_AT_(type, offset) ((type *)(void *)((char *)cstat_marks_1_.memory + (offset)))
#define CSTAT_MARKS_SLOT_AT_(offset) CSTAT_MARKS_AT_(struct cstat_marks_slot_, offset)
#define CSTAT_MARKS_TAIL_(record) ((uint64_t *)(void *)((record) + 1))

static inline uint64_t cstat_marks_clock_(int clock)
{
    long now[4] = {0, 0, 0, 0};
    cstat_marks_clock_gettime_(clock, now);
    return (uint64_t)now[0] * 1000000000U + (uint64_t)now[1];
}

static inline uint64_t cstat_marks_now_(void)
{
    return cstat_marks_clock_(1 /* CLOCK_MONOTONIC */);
}

static inline uint64_t *cstat_marks_event_(struct cstat_marks_thread_ *thread, uint32_t event)
{
    return CSTAT_MARKS_TAIL_(thread) + cstat_marks_1_.memory->words + 2 * (size_t)event;
}

static inline void cstat_marks_read_group_(struct cstat_marks_thread_ *thread,
                                           const struct cstat_marks_group_ *group, uint64_t *words)
{
    if (group->kind == CSTAT_MARKS_PERF_) {
        const long fd = (long)*cstat_marks_event_(thread, group->first_event);
        const long size = (long)(group->words * sizeof(*words));
        if (cstat_marks_syscall_(SYS_read, fd, words, size) != size || words[0] != group->events)
            thread->error = EBADF;
    } else if (group->kind == CSTAT_MARKS_USAGE_) {
        unsigned long usage[36];
        if (cstat_marks_syscall_(SYS_getrusage, 1L /* RUSAGE_THREAD */, usage) != 0) {
            thread->error = errno;
            return;
        }
        words[CSTAT_MARKS_MINOR_] = usage[8];
        words[CSTAT_MARKS_MAJOR_] = usage[9];
        words[CSTAT_MARKS_FAULTS_] = (uint64_t)usage[8] + usage[9];
        words[CSTAT_MARKS_SWITCHES_] = (uint64_t)usage[16] + usage[17];
    } else {
        words[0] = cstat_marks_clock_(3 /* CLOCK_THREAD_CPUTIME_ID */);
    }
}

/* The last group is read nearest to the region, so that it sees the least of the marks. */
static inline void cstat_marks_read_(struct cstat_marks_thread_ *thread, uint64_t *words,
                                     int at_end)
{
    const struct cstat_marks_memory_ *memory = cstat_marks_1_.memory;
    const uint32_t count = memory->group_count;
    for (uint32_t i = 0; i < count && !thread->error; i++) {
        const struct cstat_marks_group_ *group = &memory->groups[at_end ? count - 1 - i : i];
        const int saved = errno;
        cstat_marks_read_group_(thread, group, words + group->first_word);
        errno = saved;
    }
}

/* Returns the offset of a zeroed record whose pages are mapped, or 0. */
static inline uint32_t cstat_marks_allocate_(size_t bytes, uint32_t *entry)
{
    struct cstat_marks_memory_ *memory = cstat_marks_1_.memory;
    const uint32_t size = ((uint32_t)bytes + 63) / 64 * 64; /* threads share no cache line */
    if (__atomic_load_n(&memory->is_full, __ATOMIC_RELAXED))
        return 0;
    const uint32_t offset = __atomic_fetch_add(&memory->used, size, __ATOMIC_RELAXED);
    *entry = __atomic_fetch_add(&memory->entries, 1, __ATOMIC_RELAXED);
    if ((uint64_t)offset + size > memory->size || *entry >= memory->capacity) {
        __atomic_store_n(&memory->is_full, 1, __ATOMIC_RELAXED);
        return 0;
    }
    memset(CSTAT_MARKS_AT_(char, offset), 0, size);
    return offset;
}

static inline void cstat_marks_publish_(uint32_t entry, uint32_t offset)
{
    uint32_t *directory = CSTAT_MARKS_AT_(uint32_t, cstat_marks_1_.memory->directory);
    __atomic_store_n(directory + entry, offset, __ATOMIC_RELEASE);
}

static inline long cstat_marks_event_id_(long fd, uint64_t *id)
{
    return cstat_marks_syscall_(SYS_ioctl, fd, (long)_IOR('$', 7, uint64_t *), id);
}

/* The descriptor moves up, clear of those that a program closes blindly and then uses again. */
static inline void cstat_marks_open_event_(struct cstat_marks_thread_ *thread, long leader)
{
    uint64_t attribute[32], *event = cstat_marks_event_(thread, thread->events);
    memcpy(attribute, cstat_marks_1_.memory->attributes[thread->events], sizeof(attribute));
    const long fd = cstat_marks_syscall_(SYS_perf_event_open, attribute, 0L, -1L, leader,
                                         8L /* PERF_FLAG_FD_CLOEXEC */);
    if (fd < 0) {
        thread->error = errno;
        return;
    }
    const int higher = fd < 200 ? fcntl((int)fd, 1030 /* F_DUPFD_CLOEXEC */, 200) : -1;
    if (higher >= 0)
        close((int)fd);
    event[0] = (uint64_t)(higher >= 0 ? higher : fd);
    cstat_marks_event_id_((long)event[0], &event[1]);
    thread->events++;
}

static inline void cstat_marks_close_events_(struct cstat_marks_thread_ *thread)
{
    for (uint32_t i = 0; i < thread->events; i++) {
        const uint64_t *event = cstat_marks_event_(thread, i);
        uint64_t id = 0;
        if (cstat_marks_event_id_((long)event[0], &id) == 0 && id == event[1])
            close((int)event[0]);
    }
}

static inline void cstat_marks_open_events_(struct cstat_marks_thread_ *thread)
{
    const struct cstat_marks_memory_ *memory = cstat_marks_1_.memory;
    for (uint32_t i = 0; i < memory->group_count; i++) {
        const struct cstat_marks_group_ *group = &memory->groups[i];
        const uint64_t *leader = cstat_marks_event_(thread, group->first_event);
        for (uint32_t member = 0; member < group->events && !thread->error; member++)
            cstat_marks_open_event_(thread, member ? (long)*leader : -1L);
        if (group->events && !thread->error &&
            cstat_marks_syscall_(SYS_ioctl, (long)*leader, (long)_IO('$', 0) /* enable */, 0L) != 0)
            thread->error = errno;
    }
    if (thread->error)
        cstat_marks_close_events_(thread);
}

static inline uint32_t cstat_marks_time_pair_(struct cstat_marks_thread_ *thread)
{
    uint64_t least = UINT32_MAX / 2;
    for (int i = 0; i < 3; i++) {
        const uint64_t start = cstat_marks_now_();
        cstat_marks_read_(thread, CSTAT_MARKS_TAIL_(thread), 0);
        const uint64_t ns = cstat_marks_now_() - start;
        least = ns < least ? ns : least;
    }
    return 2 * (uint32_t)least;
}

/* NULL for a process that an earlier run left behind. */
static inline struct cstat_marks_thread_ *cstat_marks_thread_at_(const void *value)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): there is no value without memory */
    if (!value || cstat_marks_1_.memory->run != cstat_marks_1_.run)
        return NULL;
    struct cstat_marks_thread_ *thread =
        CSTAT_MARKS_AT_(struct cstat_marks_thread_, (uintptr_t)value);
    return thread->has_ended ? NULL : thread;
}

/* Another library of the process may have a record for this thread, under a key of its own. */
static inline struct cstat_marks_thread_ *cstat_marks_find_thread_(int32_t tid)
{
    const struct cstat_marks_memory_ *memory = cstat_marks_1_.memory;
    uint32_t limit = __atomic_load_n(&memory->key_limit, __ATOMIC_RELAXED);
#ifndef __GLIBC__
    limit = limit < 128 ? limit : 128; /* only glibc checks a key */
#endif
    for (uint32_t key = 0; key < limit; key++) {
        const void *value = pthread_getspecific((pthread_key_t)key);
        const uintptr_t offset = (uintptr_t)value;
        if (offset % 64 || offset > memory->size - sizeof(struct cstat_marks_thread_))
            continue;
        struct cstat_marks_thread_ *thread = cstat_marks_thread_at_(value);
        if (thread && thread->kind == CSTAT_MARKS_THREAD_ && thread->offset == offset &&
            thread->key == key && thread->tid == tid)
            return thread;
    }
    return NULL;
}

static inline struct cstat_marks_thread_ *cstat_marks_add_thread_(int32_t tid)
{
    const struct cstat_marks_memory_ *memory = cstat_marks_1_.memory;
    size_t words = memory->words;
    uint32_t entry = 0;
    for (uint32_t i = 0; i < memory->group_count; i++)
        words += 2 * (size_t)memory->groups[i].events;
    const uint32_t offset =
        cstat_marks_allocate_(sizeof(struct cstat_marks_thread_) + words * 8, &entry);
    if (!offset)
        return NULL;
    struct cstat_marks_thread_ *thread = CSTAT_MARKS_AT_(struct cstat_marks_thread_, offset);
    thread->kind = CSTAT_MARKS_THREAD_;
    thread->offset = offset;
    thread->entry = entry;
    thread->key = (uint32_t)cstat_marks_1_.key;
    thread->tid = tid;
    cstat_marks_open_events_(thread);
    thread->pair_ns = cstat_marks_time_pair_(thread);
    cstat_marks_publish_(entry, offset);
    return thread;
}

static inline void cstat_marks_end_thread_(void *value)
{
    struct cstat_marks_thread_ *thread = cstat_marks_thread_at_(value);
    if (!thread)
        return;
    cstat_marks_close_events_(thread);
    thread->has_ended = 1;
}

/* The inherited descriptors count the parent's thread, and the record is the parent's. */
static inline void cstat_marks_after_fork_(void)
{
    if (cstat_marks_1_.mode == CSTAT_MARKS_OFF_)
        return;
    const int saved = errno;
    struct cstat_marks_thread_ *thread =
        cstat_marks_thread_at_(pthread_getspecific(cstat_marks_1_.key));
    if (thread)
        cstat_marks_close_events_(thread);
    pthread_setspecific(cstat_marks_1_.key, NULL);
    errno = saved;
}

/* After dlclose() the key's destructor would be gone. */
__attribute__((destructor(101))) static void cstat_marks_unload_(void)
{
    if (cstat_marks_1_.memory && __atomic_exchange_n(&cstat_marks_1_.mode, CSTAT_MARKS_OFF_,
                                                     __ATOMIC_RELAXED) != CSTAT_MARKS_OFF_)
        pthread_key_delete(cstat_marks_1_.key);
}

static inline struct cstat_marks_memory_ *cstat_marks_map_(int fd, uint64_t token)
{
    struct stat file;
    /* Only a memfd has seals, and no other file may be touched. */
    if (fcntl(fd, 1034 /* F_GET_SEALS */) <= 1 || fstat(fd, &file) != 0 ||
        file.st_size < (long)sizeof(struct cstat_marks_memory_))
        return NULL;
    void *address = mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (address == MAP_FAILED)
        return NULL;
    if (((struct cstat_marks_memory_ *)address)->token == token)
        return (struct cstat_marks_memory_ *)address;
    munmap(address, (size_t)file.st_size);
    return NULL;
}

/* Through the inherited descriptor or, if a parent closed that, through cstat's own. */
static inline struct cstat_marks_memory_ *cstat_marks_reach_(const char *where)
{
    char path[64], *end = NULL;
    const int inherited = (int)strtol(where, &end, 10);
    const int pid = (int)strtol(end + (*end == ':'), &end, 10);
    const uint64_t token = strtoull(end + (*end == ':'), NULL, 10);
    struct cstat_marks_memory_ *memory = cstat_marks_map_(inherited, token);
    snprintf(path, sizeof(path), "/proc/%d/fd/%d", pid, inherited);
    const int fd = memory ? -1 : open(path, O_RDWR | O_NONBLOCK | O_NOCTTY);
    if (fd >= 0) {
        memory = cstat_marks_map_(fd, token);
        close(fd);
    }
    return memory;
}

static inline void cstat_marks_attach_(void)
{
    struct cstat_marks_state_ *state = &cstat_marks_1_;
    const char *where = getauxval(AT_SECURE) ? NULL : getenv(CSTAT_MARKS_VARIABLE_);
    struct cstat_marks_memory_ *memory = where ? cstat_marks_reach_(where) : NULL;
    if (where && !memory)
        fprintf(stderr, "cstat: process %d cannot reach cstat, so its regions are not counted\n",
                (int)getpid());
    if (!memory || memory->version != CSTAT_MARKS_VERSION_ ||
        pthread_key_create(&state->key, cstat_marks_end_thread_) != 0) {
        if (memory)
            __atomic_store_n(&memory->refused, 1, __ATOMIC_RELAXED);
        __atomic_store_n(&state->mode, CSTAT_MARKS_OFF_, __ATOMIC_RELAXED);
        return;
    }
    uint32_t limit = 0;
    while (limit <= state->key &&
           !__atomic_compare_exchange_n(&memory->key_limit, &limit, (uint32_t)state->key + 1, 0,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    state->run = memory->run;
    __atomic_store_n(&state->memory, memory, __ATOMIC_RELEASE);
    pthread_atfork(NULL, NULL, cstat_marks_after_fork_);
}

__attribute__((cold)) static inline struct cstat_marks_thread_ *cstat_marks_enter_thread_(void)
{
    struct cstat_marks_state_ *state = &cstat_marks_1_;
    struct cstat_marks_thread_ *thread = NULL;
    const int saved = errno;
    pthread_once(&state->once, cstat_marks_attach_);
    if (state->memory && state->memory->run == state->run) {
        const int32_t tid = (int32_t)cstat_marks_syscall_(SYS_gettid);
        thread = cstat_marks_find_thread_(tid);
        thread = thread ? thread : cstat_marks_add_thread_(tid);
    }
    if (thread)
        pthread_setspecific(state->key, (void *)(uintptr_t)thread->offset);
    errno = saved;
    return thread;
}

static inline struct cstat_marks_thread_ *cstat_marks_own_thread_(void)
{
    struct cstat_marks_thread_ *thread = NULL;
    if (__atomic_load_n(&cstat_marks_1_.memory, __ATOMIC_ACQUIRE))
        thread = cstat_marks_thread_at_(pthread_getspecific(cstat_marks_1_.key));
    return thread ? thread : cstat_marks_enter_thread_();
}

static inline int cstat_marks_is_named_(uint32_t slot, const char *name)
{
    return strcmp(CSTAT_MARKS_AT_(const char, CSTAT_MARKS_SLOT_AT_(slot)->name), name) == 0;
}

/* Returns its offset, or 0 at a limit. */
static inline uint32_t cstat_marks_new_slot_(struct cstat_marks_thread_ *thread, const char *name,
                                             uint32_t *chain)
{
    const struct cstat_marks_memory_ *memory = cstat_marks_1_.memory;
    const struct cstat_marks_slot_ *parent =
        thread->current ? CSTAT_MARKS_SLOT_AT_(thread->current) : NULL;
    const size_t length = strlen(name);
    const size_t size = sizeof(*parent) + (2 * (size_t)memory->words + memory->buckets) * 8;
    uint32_t entry = 0;
    const uint32_t offset = cstat_marks_allocate_(size + length + 1, &entry);
    if (!offset)
        return 0;
    struct cstat_marks_slot_ *slot = CSTAT_MARKS_SLOT_AT_(offset);
    slot->kind = CSTAT_MARKS_SLOT_;
    slot->entry = entry;
    slot->thread_entry = thread->entry;
    slot->parent_entry = parent ? parent->entry : thread->entry;
    slot->parent = thread->current;
    slot->depth = parent ? parent->depth + 1 : 1;
    slot->name = offset + (uint32_t)size;
    slot->next = *chain;
    memcpy(CSTAT_MARKS_AT_(char, slot->name), name, length + 1);
    thread->slots++;
    cstat_marks_publish_(entry, offset);
    return *chain = offset;
}

/* The open regions are not charged for the page faults and the time that a new slot takes. */
__attribute__((cold)) static inline uint32_t
cstat_marks_add_slot_(struct cstat_marks_thread_ *thread, const char *name, uint32_t *chain)
{
    const uint32_t words = cstat_marks_1_.memory->words;
    uint64_t *before = CSTAT_MARKS_TAIL_(thread);
    if (thread->slots >= CSTAT_MARKS_SLOTS_ || strlen(name) > CSTAT_MARKS_NAME_ ||
        (thread->current && CSTAT_MARKS_SLOT_AT_(thread->current)->depth >= CSTAT_MARKS_DEPTH_))
        return 0;
    const uint64_t before_ns = cstat_marks_now_();
    cstat_marks_read_(thread, before, 1);
    const uint32_t offset = cstat_marks_new_slot_(thread, name, chain);
    if (!offset)
        return 0;
    uint64_t *after = CSTAT_MARKS_TAIL_(CSTAT_MARKS_SLOT_AT_(offset)) + words;
    cstat_marks_read_(thread, after, 0);
    const uint64_t after_ns = cstat_marks_now_();
    for (uint32_t outer = thread->current; outer; outer = CSTAT_MARKS_SLOT_AT_(outer)->parent) {
        struct cstat_marks_slot_ *slot = CSTAT_MARKS_SLOT_AT_(outer);
        slot->start_ns += after_ns - before_ns;
        for (uint32_t i = 0; i < words; i++)
            CSTAT_MARKS_TAIL_(slot)[words + i] += after[i] - before[i];
    }
    return offset;
}

static inline uint32_t cstat_marks_find_slot_(struct cstat_marks_thread_ *thread, const char *name)
{
    uint32_t hash = thread->current;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    uint32_t *chain = &thread->chains[(hash * 2654435761U >> 16) % CSTAT_MARKS_CHAINS_];
    for (uint32_t slot = *chain; slot; slot = CSTAT_MARKS_SLOT_AT_(slot)->next)
        if (CSTAT_MARKS_SLOT_AT_(slot)->parent == thread->current &&
            cstat_marks_is_named_(slot, name))
            return slot;
    return cstat_marks_add_slot_(thread, name, chain);
}

static inline void cstat_marks_begin_(struct cstat_marks_thread_ *thread, const char *name)
{
    if (thread->skipping) {
        thread->skipping++;
        return;
    }
    uint32_t *last =
        thread->current ? &CSTAT_MARKS_SLOT_AT_(thread->current)->first : &thread->first;
    if (!*last || !cstat_marks_is_named_(*last, name))
        *last = cstat_marks_find_slot_(thread, name);
    if (!*last) {
        thread->skipping = thread->refusals = 1;
        return;
    }
    struct cstat_marks_slot_ *slot = CSTAT_MARKS_SLOT_AT_(thread->current = *last);
    slot->is_open = 1;
    cstat_marks_read_(thread, CSTAT_MARKS_TAIL_(slot) + cstat_marks_1_.memory->words, 0);
    slot->start_ns = cstat_marks_now_();
}

static inline uint32_t cstat_marks_bucket_(uint64_t ns)
{
    const uint32_t shift = 58 - (uint32_t)__builtin_clzll(ns | 32);
    const uint32_t bucket = shift * 32 + (uint32_t)(ns >> shift);
    return bucket < CSTAT_MARKS_BUCKETS_ ? bucket : CSTAT_MARKS_BUCKETS_ - 1;
}

static inline void cstat_marks_add_call_(struct cstat_marks_thread_ *thread,
                                         struct cstat_marks_slot_ *slot, uint64_t ns)
{
    const uint32_t words = cstat_marks_1_.memory->words;
    uint64_t *sums = CSTAT_MARKS_TAIL_(slot);
    __atomic_store_n(&slot->sequence, slot->sequence + 1, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    for (uint32_t i = 0; i < words; i++)
        sums[i] += CSTAT_MARKS_TAIL_(thread)[i] - sums[words + i];
    if (cstat_marks_1_.memory->buckets)
        sums[2 * words + cstat_marks_bucket_(ns)]++;
    if (~ns > slot->inverse_minimum)
        slot->inverse_minimum = ~ns;
    if (ns > slot->maximum)
        slot->maximum = ns;
    slot->squares += (double)(int64_t)ns * (double)(int64_t)ns;
    slot->total_ns += ns;
    slot->unread += thread->error != 0;
    slot->calls++;
    __atomic_store_n(&slot->sequence, slot->sequence + 1, __ATOMIC_RELEASE);
}

/* An end of an outer region abandons those that are still open inside it. */
static inline void cstat_marks_end_(struct cstat_marks_thread_ *thread, const char *name)
{
    if (thread->skipping) {
        thread->skipping--;
        return;
    }
    const uint64_t end_ns = cstat_marks_now_();
    cstat_marks_read_(thread, CSTAT_MARKS_TAIL_(thread), 1);
    uint32_t ended = thread->current;
    while (ended && !cstat_marks_is_named_(ended, name))
        ended = CSTAT_MARKS_SLOT_AT_(ended)->parent;
    if (!ended) {
        for (size_t i = 0; !thread->strays && i + 1 < sizeof(thread->stray) && name[i]; i++)
            thread->stray[i] = name[i];
        thread->strays = 1;
        return;
    }
    struct cstat_marks_slot_ *slot = CSTAT_MARKS_SLOT_AT_(ended);
    for (uint32_t inner = thread->current; inner != ended;) {
        CSTAT_MARKS_SLOT_AT_(inner)->was_left_open = 1;
        inner = CSTAT_MARKS_SLOT_AT_(inner)->parent;
    }
    cstat_marks_add_call_(thread, slot, end_ns - slot->start_ns);
    slot->is_open = 0;
    thread->current = slot->parent;
}

__attribute__((noinline)) static void cstat_marks_mark_(const char *name, int begins)
{
    struct cstat_marks_thread_ *thread = cstat_marks_own_thread_();
    if (!thread || !cstat_marks_1_.memory)
        return;
    if (begins)
        cstat_marks_begin_(thread, name ? name : "(null)");
    else
        cstat_marks_end_(thread, name ? name : "(null)");
}

#define CSTAT_MARK_(name, begins)                                                                  \
    if (__builtin_expect(                                                                          \
            __atomic_load_n(&cstat_marks_1_.mode, __ATOMIC_RELAXED) != CSTAT_MARKS_OFF_, 0))       \
    cstat_marks_mark_(name, begins)

#endif

#ifdef __cplusplus
}
#endif

#endif

#ifndef CSTAT_MARK_
#define CSTAT_MARK_(name, begins) (void)(name)
#endif

/* libcstat-region.so, for other languages, is this file with CSTAT_REGION_LIBRARY defined. */
#ifdef CSTAT_REGION_LIBRARY
#define CSTAT_REGION_FUNCTION_ __attribute__((visibility("default")))
#else
#define CSTAT_REGION_FUNCTION_ static inline
#endif

CSTAT_REGION_FUNCTION_ void cstat_begin(const char *name);
CSTAT_REGION_FUNCTION_ void cstat_end(const char *name);

CSTAT_REGION_FUNCTION_ void cstat_begin(const char *name)
{
    CSTAT_MARK_(name, 1);
}

CSTAT_REGION_FUNCTION_ void cstat_end(const char *name)
{
    CSTAT_MARK_(name, 0);
}

/* CSTAT_REGION(name) lasts to the end of the block, however that is left. So must the name. */
#define CSTAT_JOIN_(a, b) a##b
#define CSTAT_GUARD_(line) CSTAT_JOIN_(cstat_region_, line)

#ifdef __cplusplus

namespace cstat
{
class region
{
  public:
    explicit region(const char *name) noexcept : name_(name)
    {
        cstat_begin(name);
    }
    ~region()
    {
        cstat_end(name_);
    }
    region(const region &) = delete;
    region &operator=(const region &) = delete;

  private:
    const char *name_;
};
} // namespace cstat

#define CSTAT_REGION(name) const ::cstat::region CSTAT_GUARD_(__COUNTER__)(name)

#else

static inline const char *cstat_guard_begin_(const char *name)
{
    cstat_begin(name);
    return name;
}

static inline void cstat_guard_end_(const char *const *name)
{
    cstat_end(*name);
}

#define CSTAT_REGION(name)                                                                         \
    __attribute__((cleanup(cstat_guard_end_), unused)) const char *const CSTAT_GUARD_(             \
        __COUNTER__) = cstat_guard_begin_(name)

#endif

#endif
