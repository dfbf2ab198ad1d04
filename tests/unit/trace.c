/* trace.c - the tables, printers and ordering of `cstat trace`. With "all-formats" it prints each
 * of the running kernel's tracepoints instead, which tests/bats/trace_tracepoints.bats asks for. */
#include <fcntl.h>
#include <sys/stat.h>

#include "outputs/trace/writers.h"
#include "tests/unit/unit.h"
#include "trace/events/lines.h"
#include "trace/print/structs.h"
#include "util/text.h"

#define RAW_BYTES 8192

/* Each line is checked under the name that it starts with. */
static void every_line_of_the_table_parses(void **state)
{
    AUTO(string_list_free) string_list lines = {0};
    text_split(signature_table, '\n', &lines);
    VEC_EACH (line, &lines) {
        struct signature signature;
        size_t arguments = 0;
        for (const char *at = strchr(*line, ' '); at; at = strchr(at + 1, ' '))
            arguments += at[1] != '=';
        enum syscall_abi abi = text_starts_with(*line, "i386/") ? ABI_I386 : ABI_X86_64;
        abi = text_starts_with(*line, "arm64/") ? ABI_ARM64 : abi;
        abi = text_starts_with(*line, "arm/") ? ABI_ARM : abi;
        (*line)[strcspn(*line, " ")] = '\0';
        const char *name = basename(*line);
        if (!*name)
            continue;
        if (!signature_find(&signature, name, abi) || !syscall_is_named(name))
            fail_msg("%s", *line);
        assert_int_equal(signature.count, arguments);
    }
}

static void variants_and_unknown_calls_have_arguments(void **state)
{
    struct signature signature;
    assert_true(signature_find(&signature, "lstat64", ABI_I386));
    assert_int_equal(signature.parameters[0].kind.id, KIND_TEXT);
    assert_true(signature_find(&signature, "clock_nanosleep_time64", ABI_I386));
    assert_int_equal(signature.parameters[2].kind.id, KIND_TIMESPEC);
    assert_true(signature_find(&signature, "clock_nanosleep", ABI_I386));
    assert_int_equal(signature.parameters[2].kind.id, KIND_HEX);
    assert_false(signature_find(&signature, "nr_999", ABI_X86_64));
    assert_int_equal(signature.count, SYSCALL_ARGUMENTS);
}

static void assert_symbols(const char *set, uint64_t value, const char *expected)
{
    AUTO_BUFFER struct buffer text = {0};
    symbols_append(&text, symbols_find(set), value);
    assert_string_equal(buffer_text(&text), expected);
}

static void no_bit_is_dropped_or_named_twice(void **state)
{
    assert_symbols("open", O_RDWR | O_SYNC | O_TMPFILE, "RDWR|SYNC|TMPFILE");
    assert_symbols("open", O_DSYNC | 0x40000000, "RDONLY|DSYNC|0x40000000");
    assert_symbols("whence", 77, "0x4d");
    assert_symbols("prot", 0, "0");
}

static void assert_address(const char *bytes, size_t length, const char *expected)
{
    AUTO_BUFFER struct buffer text = {0};
    struct_append_address(&text, bytes, length);
    assert_string_equal(buffer_text(&text), expected);
}

static void an_address_is_read_as_far_as_its_length(void **state)
{
    assert_address("\2\0\0\x50\x7f\0\0\1", 8, "{ .family: INET, port: 80, addr: 127.0.0.1 }");
    assert_address("\2\0\0\x50\x7f\0\0\1", 7, "{ .family: INET }");
    assert_address("\1\0/tmp/x", 6, "{ .family: LOCAL, path: /tmp }");
    assert_address("\1\0\0a\0b", 6, "{ .family: LOCAL, path: @a@b }");
    assert_address("\xff\0", 2, "{ .family: 0xff }");
}

static void add_at(struct queue *queue, uint64_t time_ns, uint32_t tid)
{
    queue_add_parts(queue, (struct record){.time_ns = time_ns, .tid = tid}, "odd", tid % 4);
}

static void the_queue_sorts_and_time_never_goes_back(void **state)
{
    AUTO(queue_free) struct queue queue = {0};
    add_at(&queue, 30, 4);
    add_at(&queue, 10, 1);
    add_at(&queue, 20, 2);
    add_at(&queue, 20, 3);
    for (uint32_t tid = 1; tid <= 3; tid++)
        assert_int_equal(queue_take(&queue, 25)->tid, tid);
    assert_null(queue_take(&queue, 25));
    add_at(&queue, 15, 5);
    assert_int_equal(queue_take(&queue, 40)->time_ns, 20);
    assert_int_equal(queue_take(&queue, 40)->tid, 4);
    assert_null(queue_take(&queue, UINT64_MAX));
}

static void print_event(void *output, const struct cstat_table *event)
{
    trace_text_writer().print_table(output, event);
}

/* A chdir that began at `entered_us`; `path` is NULL where the record has none. */
static void add_chdir(struct queue *queue, struct record record, uint64_t entered_us,
                      const char *path)
{
    AUTO_BUFFER struct buffer rest = {0};
    const uint64_t values[SYSCALL_ARGUMENTS] = {0x1000};
    record.number = syscall_number(ABI_NATIVE, "chdir");
    record.entered_ns = entered_us * 1000;
    record.time_ns = record.kind == RECORD_ENTRY ? record.entered_ns : record.time_ns * 1000;
    record.comm[0] = 't';
    if (path || record.kind == RECORD_ENTRY) {
        record.flags = RECORD_HAS_VALUES | (path ? 0 : RECORD_INCOMPLETE);
        buffer_append(&rest, values, sizeof(values));
    }
    if (path) {
        buffer_append(&rest, &(struct capture){0, CAPTURE_STRING, (uint16_t)strlen(path)},
                      sizeof(struct capture));
        buffer_append_text(&rest, path);
    }
    queue_add_parts(queue, record, rest.data, rest.length);
}

static void late_arguments_reach_the_first_line_that_can_take_them(void **state)
{
    AUTO_FREE char *text = NULL;
    size_t length = 0;
    struct cstat_output output = {.stream = open_memstream(&text, &length)};
    const struct trace_settings settings = {.splits_calls = true, .sink = {&output, print_event}};
    AUTO(queue_free) struct queue queue = {0};
    struct calls *calls = calls_new(&settings.selection, settings.filter);
    struct lines *lines = lines_new(&settings, calls, &queue, NULL);
    add_chdir(&queue, (struct record){.kind = RECORD_ENTRY, .tid = 1}, 10, NULL);
    add_chdir(&queue, (struct record){.kind = RECORD_ENTRY, .tid = 2}, 11, NULL);
    queue_add_loss(&queue, 12000, 7);
    add_chdir(&queue, (struct record){.kind = RECORD_EXIT, .tid = 1, .time_ns = 13}, 10, "soon");
    lines_print(lines, UINT64_MAX, SIZE_MAX);
    add_chdir(&queue, (struct record){.kind = RECORD_EXIT, .tid = 2, .time_ns = 20}, 11, "late");
    add_chdir(&queue, (struct record){.kind = RECORD_ENTRY, .tid = 2}, 21, "blocked");
    lines_print(lines, UINT64_MAX, SIZE_MAX);
    lines_finish(lines);
    lines_free(lines);
    calls_free(calls);
    fclose(output.stream);
    assert_string_equal(
        text, "     0.000 (         ): t/1 chdir(filename: \"soon\") ...\n"
              "     0.001 (         ): t/2 chdir(filename: 0x1000) ...\n"
              "     0.002 LOST 7 events!\n"
              "     0.000 ( 0.003 ms): t/1  ... [continued]: chdir()) = 0\n"
              "     0.001 ( 0.009 ms): t/2  ... [continued]: chdir(filename: \"late\")) = 0\n"
              "     0.011 (         ): t/2 chdir(filename: \"blocked\") ...\n");
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void fields_stand_in_for_a_print_format_that_fails(void **state)
{
    static const char raw[] = "\x09\0\0\0\xfe\xff\0\0\x14\0\3\0\x7f\0\0\1\xff\xff\2\0hi";
    char directory[] = "/tmp/cstat-format.XXXXXX";
    assert_non_null(mkdtemp(directory));
    AUTO_FREE char *path = xasprintf("%s/format", directory);
    write_file(path, "name: event\nID: 9\nformat:\n"
                     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
                     "\tfield:short small;\toffset:4;\tsize:2;\tsigned:1;\n"
                     "\tfield:__data_loc char[] name;\toffset:8;\tsize:4;\tsigned:0;\n"
                     "\tfield:__u8 saddr[4];\toffset:12;\tsize:4;\tsigned:0;\n"
                     "\tfield:__data_loc char[] outside;\toffset:16;\tsize:4;\tsigned:0;\n\n"
                     "print fmt: \"%s\", __unheard_of(REC->small)\n");
    struct error err;
    AUTO(formats_free) struct formats formats = {.use_print_formats = true};
    AUTO(tracepoint_printer_free) struct tracepoint_printer printer = {0};
    AUTO(row_free) struct row row = {0};
    const struct tracepoint tracepoint = {(char *)"test:event", directory};
    assert_int_equal(tracepoint_printer_init(&printer, &formats, &tracepoint, &err), 0);
    unlink(path);
    rmdir(directory);
    row_begin(&row, FORM_TRACEPOINT);
    tracepoint_print(&row, &printer, (struct content){raw, sizeof(raw)}, NULL);
    const struct cstat_cell *fields = row_finish(&row).cells + EVENT_ARGUMENTS;
    assert_int_equal(fields[0].as.integer, -2);
    assert_string_equal(fields[1].as.text, "hi");
    assert_string_equal(fields[2].as.text, "127.0.0.1");
    assert_string_equal(fields[3].as.text, "?");
}

/* With zeros for data, both ways; and field by field with all bits set. */
static int print_all_formats(void)
{
    struct error err;
    AUTO(selection_free) struct selection selection = {0};
    AUTO(row_free) struct row row = {0};
    char raw[RAW_BYTES];
    if (selection_add(&selection, "*:*", &err) < 0)
        return fprintf(stderr, "%s\n", err.what);
    VEC_EACH (selected, &selection.tracepoints) {
        for (int turn = 0; turn < 3; turn++) {
            const uint16_t id = (uint16_t)selected->printer.event->id;
            memset(raw, turn == 2 ? 0xff : 0, sizeof(raw));
            memcpy(raw, &id, sizeof(id));
            selection.formats.use_print_formats = turn == 0;
            row_begin(&row, FORM_TRACEPOINT);
            tracepoint_print(&row, &selected->printer, (struct content){raw, sizeof(raw)}, NULL);
            if (turn &&
                row_finish(&row).column_count < EVENT_ARGUMENTS + selected->printer.fields.length)
                fprintf(stderr, "%s lacks fields\n", selected->printer.name);
        }
    }
    printf("%zu\n", selection.tracepoints.length);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 1 && text_equal(argv[1], "all-formats"))
        return print_all_formats();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_of_the_table_parses),
        cmocka_unit_test(variants_and_unknown_calls_have_arguments),
        cmocka_unit_test(no_bit_is_dropped_or_named_twice),
        cmocka_unit_test(an_address_is_read_as_far_as_its_length),
        cmocka_unit_test(the_queue_sorts_and_time_never_goes_back),
        cmocka_unit_test(late_arguments_reach_the_first_line_that_can_take_them),
        cmocka_unit_test(fields_stand_in_for_a_print_format_that_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
