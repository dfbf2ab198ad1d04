#include "outputs/common/exposition.h"

#include <ctype.h>

#include "outputs/common/values.h"
#include "util/text.h"

static void append_name(struct buffer *name, const char *text)
{
    for (; *text; text++) {
        const char letter = isalnum((unsigned char)*text) ? (char)tolower(*text) : '_';
        buffer_append(name, &letter, 1);
    }
}

static void append_escaped(struct buffer *out, const char *raw)
{
    AUTO_FREE char *escaped = text_is_printable(raw) ? NULL : text_printable(raw);
    for (const char *text = escaped ? escaped : raw; *text;) {
        const size_t plain = strcspn(text, "\\\"");
        buffer_append(out, text, plain);
        text += plain;
        if (*text)
            buffer_append(out, (char[]){'\\', *text++}, 2);
    }
}

void exposition_add_label(struct buffer *labels, const char *name, const char *value)
{
    if (labels->length)
        buffer_append_text(labels, ",");
    append_name(labels, name);
    buffer_append_text(labels, "=\"");
    append_escaped(labels, value);
    buffer_append_text(labels, "\"");
}

static struct sample *find_sample(struct family *family, const char *labels)
{
    const uint32_t number = key_index_add_name(&family->labels, labels);
    return number < family->samples.length ? &family->samples.items[number]
                                           : VEC_PUSH(&family->samples);
}

struct sample *exposition_sample(struct exposition *exposition, const char *name, const char *help,
                                 const char *labels)
{
    const uint32_t number = key_index_add_name(&exposition->names, name);
    if (number == exposition->families.length)
        VEC_PUSH(&exposition->families)->help = xstrdup(help);
    struct family *family = &exposition->families.items[number];
    struct sample *sample = find_sample(family, labels);
    for (uint32_t copy = 2; sample->is_current; copy++) {
        AUTO_FREE char *longer = xasprintf("%s%scopy=\"%u\"", labels, *labels ? "," : "", copy);
        sample = find_sample(family, longer);
    }
    sample->is_current = true;
    return sample;
}

static void free_samples(struct family *family)
{
    key_index_free(&family->labels);
    VEC_FREE(&family->samples);
}

static bool has_expired(const struct sample *sample, uint64_t now_ns)
{
    return sample->expires_ns && sample->expires_ns < now_ns;
}

static void drop_expired(struct family *family, uint64_t now_ns)
{
    struct family kept = {.help = family->help};
    for (uint32_t i = 0; i < family->samples.length; i++)
        if (!has_expired(&family->samples.items[i], now_ns))
            *find_sample(&kept, key_index_name(&family->labels, i)) = family->samples.items[i];
    free_samples(family);
    *family = kept;
}

static bool is_counter(const struct exposition *exposition, uint32_t family)
{
    return text_ends_with(key_index_name(&exposition->names, family), "_total");
}

void exposition_begin(struct exposition *exposition, uint64_t now_ns)
{
    for (uint32_t i = 0; i < exposition->families.length; i++) {
        struct family *family = &exposition->families.items[i];
        bool any_expired = false;
        if (!is_counter(exposition, i))
            free_samples(family);
        VEC_EACH (sample, &family->samples) {
            if (sample->is_fleeting && !sample->is_current)
                sample->expires_ns = 1;
            sample->is_current = false;
            any_expired |= has_expired(sample, now_ns);
        }
        if (any_expired)
            drop_expired(family, now_ns);
    }
}

static void print_sample(FILE *stream, const char *name, const char *labels,
                         const struct sample *sample)
{
    char number[NUMBER_MAX];
    if (sample->is_exact)
        number_format_count(number, sample->count);
    else if (!value_precise_real(number, sample->real))
        return;
    fprintf(stream, *labels ? "%s{%s} %s\n" : "%s%s %s\n", name, labels, number);
}

void exposition_print(const struct exposition *exposition, FILE *stream, bool types_counters)
{
    for (uint32_t i = 0; i < exposition->families.length; i++) {
        const struct family *family = &exposition->families.items[i];
        const char *name = key_index_name(&exposition->names, i);
        if (!family->samples.length)
            continue;
        fprintf(stream, "# HELP %s %s\n", name, family->help);
        if (types_counters || !is_counter(exposition, i))
            fprintf(stream, "# TYPE %s %s\n", name,
                    is_counter(exposition, i) ? "counter" : "gauge");
        for (uint32_t j = 0; j < family->samples.length; j++)
            print_sample(stream, name, key_index_name(&family->labels, j),
                         &family->samples.items[j]);
    }
    fputs("# EOF\n", stream);
}

void exposition_free(struct exposition *exposition)
{
    VEC_EACH (family, &exposition->families) {
        free_samples(family);
        free(family->help);
    }
    VEC_FREE(&exposition->families);
    key_index_free(&exposition->names);
}
