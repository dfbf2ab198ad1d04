#include "sources/simulation/profile.h"

#include <ctype.h>

#include "util/text.h"

/* Far more than the functions of any program, and little enough to allocate. */
#define NAME_ID_LIMIT (1U << 24)

struct reader {
    const struct profile_visitor *visitor;
    string_list objects, functions; /* by id; NULL for one that is not defined */
    enum cost_event columns[COST_EVENTS];
    size_t column_count, position_count;

    const char *object;
    struct profile_function function;
    struct costs own, sum;
    bool wants_instructions;
    bool follows_call; /* the next line is a callee's cost */
    bool is_whole;
};

static void free_reader(struct reader *reader)
{
    string_list_free(&reader->objects);
    string_list_free(&reader->functions);
}

/* "(7) name" defines an id, and "(7)" uses it. Callgrind's "???" and bare addresses are no names.
 */
static const char *read_name(string_list *names, const char *text)
{
    char *end = NULL;
    const unsigned long id = *text == '(' ? strtoul(text + 1, &end, 10) : NAME_ID_LIMIT;
    if (id >= NAME_ID_LIMIT || *end != ')')
        return NULL;
    if (id >= names->length)
        VEC_RESIZE(names, id + 1);
    if (end[1] == ' ' && !names->items[id])
        names->items[id] = xstrdup(end + 2);
    const char *name = names->items[id];
    return !name || text_equal(name, "???") || text_starts_with(name, "0x") ? NULL : name;
}

/* Zeros at the end of a line are left out. */
static struct costs read_costs(const struct reader *reader, char *text)
{
    struct costs costs = {0};
    for (size_t i = 0; i < reader->column_count && *text; i++) {
        const uint64_t value = strtoull(text, &text, 10);
        if (reader->columns[i] < COST_EVENTS)
            costs.of[reader->columns[i]] = value;
    }
    return costs;
}

static void read_cost_line(struct reader *reader, char *line)
{
    char *text = line;
    if (reader->follows_call) {
        reader->follows_call = false;
        return;
    }
    for (size_t i = 0; i < reader->position_count; i++) {
        text += strspn(text, " ");
        text += strcspn(text, " ");
    }
    const struct costs costs = read_costs(reader, text);
    costs_add(&reader->own, &costs);
    if (reader->wants_instructions)
        reader->visitor->add_instruction(reader->visitor->context, strtoull(line, NULL, 0), &costs);
}

static void leave_function(struct reader *reader)
{
    if (reader->own.of[COST_IR])
        reader->visitor->add_function(reader->visitor->context, &reader->function, &reader->own);
    costs_add(&reader->sum, &reader->own);
    reader->own = (struct costs){0};
}

static void read_function(struct reader *reader, char *text)
{
    const struct profile_visitor *visitor = reader->visitor;
    leave_function(reader);
    reader->function =
        (struct profile_function){read_name(&reader->functions, text), reader->object};
    reader->wants_instructions =
        visitor->enter_function && visitor->enter_function(visitor->context, &reader->function);
}

static void read_object(struct reader *reader, char *text)
{
    reader->object = read_name(&reader->objects, text);
}

static void read_callee(struct reader *reader, char *text)
{
    read_name(&reader->functions, text);
}

static void read_callee_object(struct reader *reader, char *text)
{
    read_name(&reader->objects, text);
}

static void read_call(struct reader *reader, char *text)
{
    reader->follows_call = true;
}

static void read_positions(struct reader *reader, char *text)
{
    reader->position_count = strchr(text_trim(text), ' ') ? 2 : 1;
}

static void read_events(struct reader *reader, char *text)
{
    AUTO(string_list_free) string_list names = {0};
    text_split(text_trim(text), ' ', &names);
    for (reader->column_count = 0;
         reader->column_count < names.length && reader->column_count < COST_EVENTS;
         reader->column_count++)
        reader->columns[reader->column_count] = cost_event_named(names.items[reader->column_count]);
}

static void read_totals(struct reader *reader, char *text)
{
    const struct costs totals = read_costs(reader, text);
    leave_function(reader);
    reader->is_whole = reader->column_count && memcmp(&totals, &reader->sum, sizeof(totals)) == 0;
}

static void read_line(struct reader *reader, char *line)
{
    static const struct {
        const char *key;
        void (*read)(struct reader *reader, char *text);
    } keys[] = {
        {"cfn=", read_callee},    {"calls=", read_call},    {"cob=", read_callee_object},
        {"fn=", read_function},   {"ob=", read_object},     {"positions:", read_positions},
        {"events:", read_events}, {"totals:", read_totals},
    };
    if (isdigit((unsigned char)*line) || *line == '+' || *line == '-' || *line == '*') {
        read_cost_line(reader, line);
        return;
    }
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
        if (*line == *keys[i].key && text_starts_with(line, keys[i].key))
            keys[i].read(reader, line + strlen(keys[i].key));
}

bool profile_read(FILE *file, const struct profile_visitor *visitor)
{
    AUTO(free_reader) struct reader reader = {.visitor = visitor, .position_count = 1};
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    /* A line without its end may have lost digits. */
    for (ssize_t length;
         (length = getline(&line, &capacity, file)) > 0 && line[length - 1] == '\n';) {
        line[length - 1] = '\0';
        read_line(&reader, line);
    }
    leave_function(&reader);
    return reader.is_whole;
}
