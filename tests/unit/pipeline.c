/* Scripted readings through aggregation, the built-in metrics and the writers: what hardware
 * counters would give, on any machine. */
#include <fcntl.h>
#include <sys/mman.h>

#include "measure/measure.h"
#include "stat/events/events.h"
#include "tests/unit/unit.h"
#include "util/file.h"
#include "util/text.h"

struct script {
    const char *events, *format;
    uint64_t counts[8];
    uint64_t last_running; /* of the last counter, in 3000 enabled; 0 for all of it */
    bool no_scale;
};

static void play(const struct script *script, int fd)
{
    struct measure measure;
    struct error err;
    AUTO(round_free) struct round round = {.kind = ROUND_RUN, .ends_run = true, .elapsed_ns = 3000};

    setenv("SYSFS_PATH", "/dev/null", 1);
    setenv("LC_ALL", "C", 1);
    measure_init(&measure);
    measure.outputs.format = script->format;
    measure.outputs.log_fd = fd;
    measure.config.options.scale = !script->no_scale;
    assert_int_equal(events_add(&measure.config, script->events, &err), 0);
    for (uint32_t i = 0; i < measure.config.counters.length; i++)
        round_add_reading(&round, i, script->counts[i]);
    if (script->last_running && round.readings.length)
        round.readings.items[round.readings.length - 1].running_ns = script->last_running;
    assert_int_equal(pipeline_open(&measure, 0, &err), 0);
    pipeline_start(&measure);
    assert_int_equal(pipeline_take_round(&measure, &round, &err), 0);
    assert_int_equal(pipeline_finish(&measure, &err), 0);
    measure_free(&measure);
}

static void assert_prints(struct script script, const char *expected)
{
    AUTO_CLOSE int fd = memfd_create("output", 0);
    play(&script, fd);
    AUTO_FREE char *text = file_read_text("/proc/self/fd/%d", fd);
    if (!text || !strstr(text, expected))
        fail_msg("expected:\n%s\nin:\n%s", expected, text ? text : "");
}

static void cycles_give_frequency_ipc_and_stalls(void **state)
{
    assert_prints(
        (struct script){"task-clock,cycles,idle-cycles-frontend,idle-cycles-backend,instructions",
                        "csv",
                        {1500, 6000, 600, 3000, 7500}},
        "0.00,msec,task-clock,3000,100.00,0.500,CPUs utilized\n"
        "6000,,cycles,3000,100.00,4.000,GHz\n"
        "600,,idle-cycles-frontend,3000,100.00,10.00,frontend cycles idle\n"
        "3000,,idle-cycles-backend,3000,100.00,50.00,backend cycles idle\n"
        "7500,,instructions,3000,100.00,1.25,insn per cycle\n"
        ",,,,,0.40,stalled cycles per insn");
}

static void misses_give_their_shares(void **state)
{
    assert_prints((struct script){"branches,branch-misses,cache-references,cache-misses,l1d-loads,"
                                  "L1-dcache-load-misses,LLC-loads,LLC-load-misses",
                                  "metric-only-csv",
                                  {100, 1, 100, 2, 100, 3, 100, 4}},
                  "branch-misses of all branches,cache-misses of all cache refs,"
                  "L1-dcache-load-misses of all L1-dcache accesses,"
                  "LLC-load-misses of all LL-cache accesses,\n1.00,2.00,3.00,4.00,");
    assert_prints((struct script){"l1i,l1i-miss,dTLB,dTLB-miss,iTLB,iTLB-miss",
                                  "metric-only-json",
                                  {10, 1, 10, 2, 10, 3}},
                  "{\"l1i-miss of all L1-icache accesses\" : \"10.00\", "
                  "\"dTLB-miss of all dTLB cache accesses\" : \"20.00\", "
                  "\"iTLB-miss of all iTLB cache accesses\" : \"30.00\"}");
}

static void partners_must_watch_the_same_thing(void **state)
{
    assert_prints((struct script){"cycles:k,cycles:u,instructions:u", "csv", {1, 10, 30}},
                  "3.00,insn");
    assert_prints((struct script){"cycles,{cycles,instructions}", "csv", {1, 10, 30}}, "3.00,insn");
    assert_prints((struct script){"cycles:k,instructions", "csv", {1, 30}},
                  "instructions,3000,100.00,,");
}

static void multiplexed_counts_are_scaled_and_say_so(void **state)
{
    assert_prints((struct script){"r11", "csv", {1000}, 2000}, "1500,,r11,2000,66.67,,");
    assert_prints((struct script){"r11", "csv", {1000}, 2000, true}, "1000,,r11,2000,66.67,,");
    assert_prints((struct script){"r11", "std", {1000}, 2000}, "  (66.67%)\n");
    assert_prints((struct script){"r11", "metric-only", {1000}, 2000}, "only 66% of the time");
    assert_prints((struct script){"r11", "json", {UINT64_MAX}}, "\"18446744073709551615.000000\"");
}

static void assert_on_terminal(uint64_t misses, const char *expected)
{
    AUTO_CLOSE int master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_int_equal(unlockpt(master), 0);
    AUTO_CLOSE int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);
    play(&(struct script){"branches,branch-misses", "std", {100, misses}}, terminal);
    close_fd(&terminal);
    char text[4096] = "";
    for (ssize_t used = 0, got = 1; got > 0; used += got)
        got = read(master, text + used, sizeof(text) - 1 - (size_t)used);
    assert_non_null(strstr(text, expected));
}

static void shares_are_coloured_on_a_terminal(void **state)
{
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
    assert_on_terminal(4, "#    4.00% of all branches");
    assert_on_terminal(6, "# \033[33m   6.00\033[m% of all branches");
    assert_on_terminal(11, "\033[35m  11.00\033[m");
    assert_on_terminal(21, "\033[31m  21.00\033[m");
    setenv("NO_COLOR", "1", 1);
    assert_on_terminal(21, "#   21.00% of all branches");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cycles_give_frequency_ipc_and_stalls),
        cmocka_unit_test(misses_give_their_shares),
        cmocka_unit_test(partners_must_watch_the_same_thing),
        cmocka_unit_test(multiplexed_counts_are_scaled_and_say_so),
        cmocka_unit_test(shares_are_coloured_on_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
