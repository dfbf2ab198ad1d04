/* Scripted rows of scopes through the ranking and the table of places. */
#include <sys/mman.h>

#include "aggr/modes.h"
#include "measure/measure.h"
#include "stat/events/events.h"
#include "tests/unit/unit.h"
#include "util/file.h"
#include "util/text.h"

struct script {
    const char *format, *sort;
    int32_t top;
    struct {
        const char *name;
        uint64_t cycles, instructions;
    } rows[6];
};

static void play(const struct script *script, int fd)
{
    struct measure measure;
    struct perf_stat_config *config = &measure.config;
    struct error err;
    AUTO(round_free) struct round round = {.kind = ROUND_RUN, .ends_run = true, .elapsed_ns = 3000};

    setenv("SYSFS_PATH", "/dev/null", 1);
    setenv("LC_ALL", "C", 1);
    measure_init(&measure);
    measure.outputs.format = script->format;
    measure.outputs.log_fd = fd;
    config->options.sort = script->sort;
    config->options.top = script->top;
    aggr_mode_choose(&config->options, (enum aggr_mode)aggr_mode_named("comm"));
    assert_int_equal(events_add(config, "cycles,instructions", &err), 0);
    for (size_t i = 0; script->rows[i].name; i++) {
        const uint32_t scope =
            scope_add(&config->scopes, (struct scope){SCOPE_PROCESS, (char *)script->rows[i].name,
                                                      .parent = NO_INDEX});
        round_add_reading(&round, 0, script->rows[i].cycles)->scope = scope;
        round_add_reading(&round, 1, script->rows[i].instructions)->scope = scope;
    }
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

#define PROGRAMS .rows = {{"as", 10, 40}, {"cc1", 50, 50}, {"ld", 20, 60}, {"cc1", 20, 20}}

static void the_largest_comes_first_and_the_total_last(void **state)
{
    assert_prints((struct script){PROGRAMS},
                  " comm     cycles   share  instructions  insn per cycle\n"
                  " cc1          70   70.0%            70            1.00\n"
                  " ld           20   20.0%            60            3.00\n"
                  " as           10   10.0%            40            4.00\n"
                  " (total)     100  100.0%           170            1.70\n");
}

static void the_others_add_up_and_have_their_own_metrics(void **state)
{
    assert_prints((struct script){.top = 1, PROGRAMS},
                  " cc1           70   70.0%            70            1.00\n"
                  " (others)      30   30.0%           100            3.33\n"
                  " (total)      100  100.0%           170            1.70\n");
}

static void a_metric_sorts_the_rows_of_every_writer(void **state)
{
    assert_prints((struct script){"metric-only-csv", "insn_per_cycle", 2, PROGRAMS},
                  "as,4.00,\nld,3.00,\n(others),1.00,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_largest_comes_first_and_the_total_last),
        cmocka_unit_test(the_others_add_up_and_have_their_own_metrics),
        cmocka_unit_test(a_metric_sorts_the_rows_of_every_writer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
