#include "measure/verdict.h"

#include <stdio.h>
#include <sys/param.h>

#include "util/buffer.h"
#include "util/key_index.h"
#include "util/text.h"

static uint64_t time_of(const struct actor *actor)
{
    uint64_t ns = 0;
    for (size_t part = 0; part < PROFILE_PARTS; part++)
        ns += actor->ns[part];
    return ns;
}

static int compare_actors(const void *first, const void *second)
{
    const uint64_t a = time_of(first), b = time_of(second);
    return (a < b) - (a > b);
}

static const struct profile_thread *busiest_thread(const struct profile *profile)
{
    const struct profile_thread *busiest = profile->threads.items;
    VEC_EACH (thread, &profile->threads)
        if (thread->ns[PART_RUNNING] > busiest->ns[PART_RUNNING])
            busiest = thread;
    return busiest;
}

static bool share_process(const struct profile_thread *a, const struct profile_thread *b)
{
    return a->pid == b->pid && a->process == b->process;
}

static bool is_one_threaded_process(const struct profile *profile)
{
    const struct profile_thread *busiest = busiest_thread(profile);
    uint64_t own_ns = 0, all_ns = 0, threads = 0;
    VEC_EACH (thread, &profile->threads) {
        all_ns += thread->ns[PART_RUNNING];
        own_ns += share_process(thread, busiest) ? thread->ns[PART_RUNNING] : 0;
        threads += share_process(thread, busiest);
    }
    return threads > 1 && own_ns >= all_ns / 10 * 9;
}

static struct cast group_threads(const struct profile *profile, bool are_threads, bool by_id)
{
    AUTO(key_index_free) struct key_index names = {0};
    struct cast cast = {.are_threads = are_threads};
    VEC_EACH (thread, &profile->threads) {
        const char *comm = are_threads ? thread->comm : thread->process_comm;
        char name[sizeof(cast.actors.items->name)];
        snprintf(name, sizeof(name), by_id ? "%s-%u" : "%s", *comm ? comm : "(unattributed)",
                 are_threads ? thread->tid : thread->pid);
        const uint32_t number = key_index_add_name(&names, name);
        VEC_RESIZE(&cast.actors, key_index_count(&names));
        struct actor *actor = &cast.actors.items[number];
        memcpy(actor->name, name, sizeof(name));
        actor->members += are_threads || thread->tid == thread->pid;
        actor->alone_ns += thread->alone_ns;
        for (size_t part = 0; part < PROFILE_PARTS; part++) {
            actor->ns[part] += thread->ns[part];
            if (!actor->most[part] || thread->ns[part] > actor->most[part]->ns[part])
                actor->most[part] = thread;
        }
    }
    if (cast.actors.length)
        qsort(cast.actors.items, cast.actors.length, sizeof(struct actor), compare_actors);
    return cast;
}

struct cast cast_of(const struct profile *profile)
{
    const bool are_threads = is_one_threaded_process(profile);
    struct cast cast = group_threads(profile, are_threads, false);
    if (cast.actors.length != 1 || cast.actors.items->members == 1)
        return cast;
    cast_free(&cast);
    return group_threads(profile, are_threads, true);
}

void cast_free(struct cast *cast)
{
    VEC_FREE(&cast->actors);
}

static double percent(const struct profile *profile, uint64_t ns)
{
    return 100 * (double)ns / (double)profile->elapsed_ns;
}

/* The mean number of threads in this part. */
static double mean_threads(const struct profile *profile, enum profile_part part)
{
    uint64_t ns = 0;
    VEC_EACH (step, &profile->steps)
        ns += step->ns[part];
    return (double)ns / (double)profile->elapsed_ns;
}

/* ", mostly in gzip", with the syscall where that is known and the part is a blocked one. */
static void name_culprit(struct buffer *text, const struct profile *profile,
                         const struct cast *cast, enum profile_part part)
{
    const struct actor *top = cast->actors.items;
    uint64_t all_ns = 0;
    char spare[SYSCALL_NAME_SIZE];
    VEC_EACH (actor, &cast->actors) {
        all_ns += actor->ns[part];
        top = actor->ns[part] > top->ns[part] ? actor : top;
    }
    all_ns = part == PART_ASLEEP ? profile->ns[part] : all_ns;
    if (!top || !top->ns[part] || top->ns[part] < all_ns / 10)
        return;
    const double share = 100 * (double)top->ns[part] / (double)all_ns;
    if (share >= 50)
        buffer_printf(text, ", mostly in %s", top->name);
    else
        buffer_printf(text, ", %.0f%% of it in %s", share, top->name);
    if (!profile->sees_blockers && part == PART_ASLEEP && cast->actors.length > 1)
        buffer_append_text(text, " (judged by who woke and ended first)");
    if (profile->sees_blockers && part >= PART_IO && top->most[part]->blocker < BLOCKER_OTHER)
        buffer_printf(text, ", which blocked longest in %s",
                      profile_blocker_name(top->most[part]->blocker, spare));
}

/* A parallel phase, and a long stretch in which one and the same actor worked alone. */
static bool tell_of_serial_phase(struct buffer *text, const struct profile *profile,
                                 const struct cast *cast)
{
    const struct actor *top = cast->actors.items;
    uint64_t alone_ns = 0, most_of_a_thread = 0;
    VEC_EACH (actor, &cast->actors)
        top = actor->alone_ns > top->alone_ns ? actor : top;
    VEC_EACH (thread, &profile->threads) {
        alone_ns += thread->alone_ns;
        most_of_a_thread = MAX(most_of_a_thread, thread->alone_ns);
    }
    /* Threads that take turns work alone too, but none for long. */
    const uint64_t longest_ns = cast->are_threads ? most_of_a_thread : top->alone_ns;
    if (percent(profile, profile->parallel_ns) < 10 || percent(profile, profile->serial_ns) < 30 ||
        longest_ns < alone_ns / 10 * 6)
        return false;
    const bool is_tail =
        profile->elapsed_ns - MIN(profile->parallel_until_ns, profile->elapsed_ns) >=
        profile->serial_ns / 10 * 7;
    buffer_printf(text,
                  "A serial %s: for %.0f%% of the time only one thread had work, mostly %s, %s a "
                  "parallel phase of %.0f%%",
                  is_tail ? "tail" : "phase", percent(profile, profile->serial_ns), top->name,
                  is_tail ? "after" : "beside", percent(profile, profile->parallel_ns));
    return true;
}

/* Only threads that do a fair part of their process's work count, so not those of an idle pool.
 * A leader that blocks once or twice is waiting for the others to end. */
static bool tell_of_turns(struct buffer *text, const struct profile *profile)
{
    enum { JOINS = 4 };
    const struct profile_thread *busiest = busiest_thread(profile), *worst = NULL;
    /* In a few long steps, a parallel phase would not show. */
    const bool is_serial =
        percent(profile, profile->parallel_ns) < 10 && profile->steps.length >= 8;
    uint64_t blocked_ns = 0, worst_ns = 0;
    uint32_t workers = 0;
    char spare[SYSCALL_NAME_SIZE];
    VEC_EACH (thread, &profile->threads) {
        if (!share_process(thread, busiest) ||
            thread->ns[PART_RUNNING] < busiest->ns[PART_RUNNING] / 5)
            continue;
        const bool joins = thread->tid == thread->pid && thread->sleeps <= JOINS;
        const uint64_t ns = MAX(thread->jostled_ns, is_serial && !joins ? thread->behind_ns : 0);
        workers++;
        blocked_ns += ns;
        worst = ns > worst_ns ? thread : worst;
        worst_ns = MAX(worst_ns, ns);
    }
    const char *syscall = worst ? profile_blocker_name(worst->blocker, spare) : "";
    if (workers < 2 || percent(profile, blocked_ns) < 30 || text_ends_with(syscall, "nanosleep"))
        return false;
    buffer_printf(text,
                  "Threads take turns: %u threads of %s had work but kept %.1f CPUs busy, as one "
                  "was blocked%s%s while another ran",
                  workers, busiest->process_comm, mean_threads(profile, PART_RUNNING),
                  profile->sees_blockers ? " in " : "", profile->sees_blockers ? syscall : "");
    if (!profile->sees_blockers || text_starts_with(syscall, "futex"))
        buffer_append_text(text, ", which points to a lock or a queue");
    return true;
}

/* Two threads on one CPU wait just as long as they run, and the wait is what can be cured. */
static enum profile_part largest_part(const struct profile *profile)
{
    const uint64_t *ns = profile->ns;
    enum profile_part largest = PART_RUNNING;
    for (enum profile_part part = 0; part < PROFILE_PARTS; part++)
        largest = ns[part] > ns[largest] ? part : largest;
    return largest == PART_RUNNING && ns[PART_CPU_WAIT] >= ns[PART_RUNNING] / 10 * 8 ? PART_CPU_WAIT
                                                                                     : largest;
}

static void tell_of_part(struct buffer *text, const struct profile *profile, enum profile_part part)
{
    const double share = percent(profile, profile->ns[part]);
    const double running = mean_threads(profile, PART_RUNNING);
    if (part == PART_RUNNING)
        buffer_printf(text, "Computing took %.0f%% of the time, on %.1f CPUs", share, running);
    else if (part == PART_CPU_WAIT)
        buffer_printf(text,
                      "Waiting for a CPU took %.0f%% of the time: on average %.1f threads were "
                      "ready to run, and they got %.1f CPUs",
                      share, running + mean_threads(profile, part), running);
    else if (part == PART_IO)
        buffer_printf(text, "%s took %.0f%% of the time",
                      profile->sees_blockers ? "Waiting for I/O"
                                             : "Uninterruptible sleep, which is usually I/O,",
                      share);
    else
        buffer_printf(text, "Sleep took %.0f%% of the time, with nothing to run", share);
}

struct verdict verdict_of(const struct profile *profile, const struct cast *cast)
{
    static const struct verdict of_part[PROFILE_PARTS] = {
        [PART_RUNNING] = {"cpu"},
        [PART_CPU_WAIT] = {"cpu_wait", .options = "--per-thread --waits --sort wait.cpu"},
        [PART_IO] = {"io", .options = "--per-comm --waits -s"},
        [PART_ASLEEP] = {"sleep", .options = "--per-comm --waits -s"},
    };
    const enum profile_part part = largest_part(profile);
    struct verdict verdict = of_part[part];
    struct buffer text = {0};
    if (!cast->actors.length || !profile->elapsed_ns)
        return (struct verdict){"none", xstrdup("Nothing was measured."), "--waits"};
    if (part == PART_ASLEEP && profile->lacks_threads)
        return (struct verdict){"none",
                                xstrdup("The cause is not known: the threads that cstat followed "
                                        "mostly slept, perhaps while the others worked."),
                                "--per-comm"};
    if (part == PART_RUNNING && tell_of_serial_phase(&text, profile, cast)) {
        verdict = (struct verdict){"serial", .options = "--per-process -I 100 --top 3"};
    } else if (part == PART_RUNNING && tell_of_turns(&text, profile)) {
        verdict = (struct verdict){"turns", .options = "--per-thread --waits --sort wait.blocked"};
    } else {
        tell_of_part(&text, profile, part);
        if (part != PART_CPU_WAIT)
            name_culprit(&text, profile, cast, part);
    }
    buffer_append_text(&text, ".");
    verdict.sentence = buffer_release(&text);
    return verdict;
}
