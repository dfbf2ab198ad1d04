#include "synth/recording.h"

#include <inttypes.h>

#include "synth/aux_files.h"
#include "synth/private/wire.h"
#include "synth/read/records.h"
#include "util/clock.h"
#include "util/text.h"

#define ERROR_MESSAGE_SIZE 64

struct dump {
    FILE *out;
    struct buffer message;
    bool is_cstats, has_end;
    bool has_checksums, was_piece; /* the latter of the latest record */
};

/* Words in the order of their numbers. */
static const char kernel_types[] =
    "- MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE MMAP2 AUX ITRACE_START "
    "LOST_SAMPLES "
    "SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP TEXT_POKE AUX_OUTPUT_HW_ID";
static const char perf_types[] =
    "ATTR EVENT_TYPE TRACING_DATA BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE "
    "AUXTRACE_ERROR THREAD_MAP CPU_MAP STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV FEATURE "
    "COMPRESSED FINISHED_INIT COMPRESSED2";
static const char feature_names[] = "- TRACING_DATA BUILD_ID HOSTNAME OSRELEASE VERSION ARCH "
                                    "NRCPUS CPUDESC CPUID TOTAL_MEM CMDLINE "
                                    "EVENT_DESC CPU_TOPOLOGY NUMA_TOPOLOGY BRANCH_STACK "
                                    "PMU_MAPPINGS GROUP_DESC AUXTRACE STAT CACHE";

/* Print the word of this index, or else `number`. */
static void print_name(FILE *out, const char *words, uint64_t index, uint64_t number)
{
    for (; *words && index; words++)
        index -= *words == ' ';
    if (*words && *words != '-')
        fprintf(out, " %.*s", (int)strcspn(words, " "), words);
    else
        fprintf(out, " #%" PRIu64, number);
}

static void print_text(FILE *out, struct cursor *body, uint64_t size)
{
    AUTO_FREE char *text = cursor_text(body, size);
    AUTO_FREE char *printable = text_printable(text);
    fprintf(out, " '%s'", printable);
}

static void print_attr(FILE *out, struct record *record)
{
    const struct attr_record attr = records_take_attr(&record->body);
    fprintf(out,
            ": type %u attr_size %u config %#" PRIx64 " period %" PRIu64 " sample_type %#" PRIx64
            " read_format %#" PRIx64 "%s%s%s%s ids",
            attr.type, attr.size, attr.config, attr.sample_period, attr.sample_type,
            attr.read_format, attr.flags & ATTR_INHERIT ? " inherit" : "",
            attr.flags & ATTR_EXCLUDE_USER ? " exclude_user" : "",
            attr.flags & ATTR_EXCLUDE_KERNEL ? " exclude_kernel" : "",
            attr.flags & ATTR_EXCLUDE_HV ? " exclude_hv" : "");
    while (record->ids.left >= sizeof(uint64_t))
        fprintf(out, " %" PRIu64, cursor_u64(&record->ids));
}

static void print_cpu_map(FILE *out, struct cursor *body)
{
    struct cpu_map map = records_take_cpu_map(body);
    AUTO_FREE char *cpus = cpu_list_format(&map.cpus);
    fprintf(out, " %s%s%s", map.has_any ? "any" : "", map.has_any && *cpus ? "," : "", cpus);
    cpu_list_free(&map.cpus);
}

static void print_thread_map(FILE *out, struct cursor *body)
{
    for (size_t count = cursor_count(body, cursor_u64(body), THREAD_ENTRY_SIZE); count--;) {
        fprintf(out, " %d", (int32_t)cursor_u64(body));
        print_text(out, body, COMM_SIZE);
    }
}

static void print_config(FILE *out, struct cursor *body)
{
    for (size_t count = cursor_count(body, cursor_u64(body), 2 * sizeof(uint64_t)); count--;) {
        const uint64_t tag = cursor_u64(body);
        print_name(out, "aggr_mode interval scale aggr_level", tag, tag);
        fprintf(out, " %" PRIu64, cursor_u64(body));
    }
}

static void print_stat(FILE *out, struct cursor *body)
{
    const struct stat_record stat = records_take_stat(body);
    fprintf(out,
            " id %" PRIu64 " cpu %d thread %u value %" PRIu64 " enabled %" PRIu64
            " running %" PRIu64,
            stat.id, stat.cpu, stat.thread, stat.value, stat.enabled_ns, stat.running_ns);
}

static void print_time(FILE *out, uint64_t ns)
{
    fprintf(out, " time %" PRIu64 ".%09" PRIu64, ns / NS_PER_SECOND, ns % NS_PER_SECOND);
}

static void print_round(FILE *out, struct cursor *body)
{
    const uint64_t kind = cursor_u64(body);
    print_name(out, "interval final", kind, kind);
    print_time(out, cursor_u64(body));
}

static void print_auxtrace(FILE *out, struct cursor *body)
{
    const uint64_t size = cursor_u64(body), offset = cursor_u64(body), reference = cursor_u64(body);
    const uint32_t queue = cursor_u32(body), tid = cursor_u32(body), cpu = cursor_u32(body);
    fprintf(out, " payload %" PRIu64 " offset %#" PRIx64 " ref %#" PRIx64 " queue %u tid %d cpu %d",
            size, offset, reference, queue, (int32_t)tid, (int32_t)cpu);
}

static void print_trace_error(FILE *out, struct cursor *body)
{
    enum { TYPE, CODE, CPU, PID, TID, LAYOUT, WORDS };
    int32_t words[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        words[i] = (int32_t)cursor_u32(body);
    const uint64_t ip = cursor_u64(body), time_ns = words[LAYOUT] ? cursor_u64(body) : 0;
    struct cursor message =
        cursor_take(body, body->left < ERROR_MESSAGE_SIZE ? body->left : ERROR_MESSAGE_SIZE);
    fprintf(out, " %s error type %d", words[TYPE] == 1 ? "instruction trace" : "unknown AUX",
            words[TYPE]);
    if (words[LAYOUT])
        print_time(out, time_ns);
    else
        fputs(" time 0", out);
    if (words[LAYOUT] >= 2) {
        fprintf(out, " machine_pid %d", (int32_t)cursor_u32(body));
        fprintf(out, " vcpu %d", (int32_t)cursor_u32(body));
    }
    AUTO_FREE char *text = cursor_text(&message, message.left);
    AUTO_FREE char *printable = text_printable(text);
    fprintf(out, " cpu %d pid %d tid %d ip %#" PRIx64 " code %u: %s", words[CPU], words[PID],
            words[TID], ip, (uint32_t)words[CODE], printable);
}

static void print_field(FILE *out, const struct field *field, struct wire_value *value)
{
    print_name(out, field ? field->name : "", 0, value->tag);
    if (value->is_bytes)
        print_text(out, &value->bytes, value->bytes.left);
    else if (field && field->kind == FIELD_SIGNED)
        fprintf(out, " %" PRId64, wire_to_signed(value->number));
    else if (field && field->kind == FIELD_REAL)
        fprintf(out, " %g", double_from_bits(value->number));
    else
        fprintf(out, " %" PRIu64, value->number);
}

/* Returns false if it is malformed. */
static bool print_message(struct dump *dump)
{
    struct cursor message = {(uint8_t *)dump->message.data, dump->message.length};
    for (struct wire_value item, value; wire_next(&message, &item);) {
        const struct item_type *type = item_type_of(item.tag);
        fputs("\n   ", dump->out);
        print_name(dump->out, type ? type->name : "", 0, item.tag);
        while (type && wire_next(&item.bytes, &value))
            print_field(dump->out, item_field_of(type, value.tag), &value);
        cursor_require(&message, !item.bytes.failed);
        dump->has_end |= item.tag == ITEM_END;
    }
    dump->message.length = 0;
    return !message.failed;
}

static void print_piece(struct dump *dump, struct cursor *body, const struct message_piece *piece)
{
    fprintf(dump->out, " cstat version %u", piece->version);
    if (piece->version > RECORDING_VERSION ||
        !cursor_require(body, dump->message.length <= MESSAGE_LIMIT))
        return;
    dump->is_cstats = dump->was_piece = true;
    dump->has_checksums |= piece->version > 1;
    buffer_append(&dump->message, piece->bytes.at, piece->bytes.left);
    if (piece->is_last)
        cursor_require(body, print_message(dump));
}

static void print_update(FILE *out, struct cursor *body)
{
    const uint64_t kind = cursor_u64(body);
    fprintf(out, " id %" PRIu64, cursor_u64(body));
    print_name(out, "unit scale name cpus", kind, kind);
    if (kind == UPDATE_UNIT || kind == UPDATE_NAME)
        print_text(out, body, body->left);
    else if (kind == UPDATE_SCALE)
        fprintf(out, " %g", double_from_bits(cursor_u64(body)));
    else if (kind == UPDATE_CPUS)
        print_cpu_map(out, body);
}

/* By type, from RECORD_AUXTRACE on. */
static void (*const printers[])(FILE *out, struct cursor *body) = {
    print_auxtrace, print_trace_error, print_thread_map, print_cpu_map,
    print_config,   print_stat,        print_round,      print_update,
};

static void print_record(struct dump *dump, struct record *record)
{
    FILE *out = dump->out;
    const bool from_perf = record->type >= RECORD_ATTR;
    const uint32_t printer = record->type - RECORD_AUXTRACE;
    struct message_piece piece;
    fprintf(out, "%" PRIu64, record->offset);
    print_name(out, from_perf ? perf_types : kernel_types,
               record->type - (from_perf ? RECORD_ATTR : 0), record->type);
    if (record->type == RECORD_FEATURE)
        print_name(out, feature_names, record->feature, record->feature);
    fprintf(out, " size %" PRIu64 "%s", record->size, printer < ARRAY_SIZE(printers) ? ":" : "");
    if (record->type == RECORD_ATTR)
        print_attr(out, record);
    else if (record->type == RECORD_EVENT_UPDATE && message_take_piece(&record->body, &piece))
        print_piece(dump, &record->body, &piece);
    else if (printer < ARRAY_SIZE(printers))
        printers[printer](out, &record->body);
    fputc('\n', out);
}

static int print_records(struct dump *dump, struct container *container, struct aux_files *aux,
                         struct error *err)
{
    struct record record;
    int result = 0;
    while (!(dump->has_end && container_is_unfinished(container)) &&
           (result = container_next(container, &record, err)) > 0) {
        struct record printed = record;
        dump->was_piece = false;
        print_record(dump, &printed);
        if (dump->was_piece && dump->has_checksums)
            TRY(container_check_record(container, &record, err));
        if (printed.body.failed)
            return container_damaged(container, record.offset,
                                     "a record holds an impossible size, count or value", err);
        if (ferror(dump->out) || (container->start == container->end && fflush(dump->out)))
            return error_system(err, errno, "cannot write the dump");
        if (aux)
            TRY(aux_files_add(aux, container, &record, err));
    }
    const bool lacks_end = result > 0 || (result == 0 && dump->is_cstats && !dump->has_end);
    if (lacks_end)
        return container_cut_short(container, err);
    return result == 0 && dump->has_checksums ? container_check_frame(container, err) : result;
}

int dump_recording(const char *path, FILE *out, struct aux_files *aux, struct error *err)
{
    AUTO(container_close) struct container container;
    struct dump dump = {.out = out};
    TRY(container_open(&container, path, err));
    fprintf(out, "# %s, %s-endian\n", container.is_stream ? "stream" : "file",
            container.big_endian ? "big" : "little");
    const int result = print_records(&dump, &container, aux, err);
    buffer_free(&dump.message);
    return result;
}
