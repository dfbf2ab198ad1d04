/* remarks.c - say what is wrong with a job in a few notes, however many ranks it concerns. */
#include <string.h>

#include "synth/job/internal.h"
#include "util/text.h"

#define MOST_NAMES 8
#define MOST_RANK_CHARACTERS 200
#define MOST_REMARKS 200

void job_adopt_note(struct job *job, struct member *member, const struct note *note)
{
    const enum note_kind kind = note->kind;
    const char *text = note->text;
    if (job->remarks.length >= MOST_REMARKS &&
        key_index_find(&job->remark_texts, text, strlen(text) + 1) == NO_INDEX) {
        text = kind == NOTE_LOST ? "further faults, too many to list"
                                 : "further remarks, too many to list";
        member = NULL;
    }
    const uint32_t number = key_index_add_name(&job->remark_texts, text);
    if (number == job->remarks.length)
        *VEC_PUSH(&job->remarks) = (struct remark){kind, note->is_alert};
    member_list *members = &job->remarks.items[number].members;
    if (!members->length || members->items[members->length - 1] != member)
        *VEC_PUSH(members) = member;
    job->has_new_remarks = true;
}

void job_remark(struct job *job, struct member *member, enum note_kind kind, const char *format,
                ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = xvasprintf(format, args);
    va_end(args);
    job_adopt_note(job, member,
                   &(struct note){kind, .text = text, .is_alert = kind == NOTE_WARNING});
}

void job_fault(struct job *job, struct member *member, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = xvasprintf(format, args);
    va_end(args);
    job_adopt_note(job, member, &(struct note){NOTE_LOST, .text = text});
    job->facts.is_partial = true;
}

void member_leave_out(struct job *job, struct member *member, const char *why)
{
    if (!job->first_fault.code)
        error_format(&job->first_fault, EINVAL, false, "%s", why);
    /* A text that starts with the file's name needs no other. */
    AUTO_FREE char *quoted = xasprintf("'%s'", member->path);
    job_fault(job, strstr(why, quoted) ? NULL : member, "left out: %s", why);
    member->state = MEMBER_LEFT_OUT;
    member_close(member);
}

void job_name_ranks(struct buffer *text, const cpu_list *ranks)
{
    AUTO_FREE char *list = cpu_list_format(ranks);
    const size_t length = strlen(list);
    const char *cut =
        length > MOST_RANK_CHARACTERS ? memrchr(list, ',', MOST_RANK_CHARACTERS) : NULL;
    buffer_printf(text, "rank%s %.*s", ranks->length == 1 ? "" : "s",
                  (int)(cut ? (size_t)(cut - list) : length), list);
    if (cut)
        buffer_printf(text, ",... (%zu in all)", ranks->length);
}

static int compare_ranks(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static void append_names(struct buffer *text, const struct key_index *names, const char *quote)
{
    const uint32_t count = key_index_count(names);
    for (uint32_t i = 0; i < count && i < MOST_NAMES; i++)
        buffer_printf(text, "%s%s%s%s", i ? ", " : "", quote, key_index_name(names, i), quote);
    if (count > MOST_NAMES)
        buffer_printf(text, " and %u more", count - MOST_NAMES);
}

/* "ranks 2-3 on a, b", "host a" or the names of files, whichever tells them from the others. */
static void name_members(const struct job *job, const member_list *members, struct buffer *text)
{
    AUTO(cpu_list_free) cpu_list ranks = {0};
    AUTO(key_index_free) struct key_index hosts = {0};
    AUTO(key_index_free) struct key_index paths = {0};
    VEC_EACH (entry, members) {
        const struct member *member = *entry;
        const bool is_in = member->state == MEMBER_ADMITTED;
        if (is_in && job->facts.has_ranks)
            *VEC_PUSH(&ranks) = member->rank.rank;
        if (is_in && (job->facts.has_ranks || job->facts.is_fleet))
            key_index_add_name(&hosts, member->host);
        else
            key_index_add_name(&paths, member->path);
    }
    if (ranks.length) {
        qsort(ranks.items, ranks.length, sizeof(*ranks.items), compare_ranks);
        job_name_ranks(text, &ranks);
    }
    if (key_index_count(&hosts))
        buffer_append_text(text, ranks.length                  ? " on "
                                 : key_index_count(&hosts) > 1 ? "hosts "
                                                               : "host ");
    append_names(text, &hosts, "");
    buffer_append_text(text, text->length && key_index_count(&paths) ? ", " : "");
    append_names(text, &paths, "'");
}

/* A note that all members have is about the job, and needs no names. */
static bool concerns_all(const struct job *job, const struct remark *remark)
{
    VEC_EACH (member, &remark->members)
        if (!*member)
            return true;
    return remark->kind != NOTE_LOST && remark->members.length == job->admitted;
}

void job_publish_remarks(struct job *job)
{
    for (uint32_t i = 0; job->has_new_remarks && i < job->remarks.length; i++) {
        struct remark *remark = &job->remarks.items[i];
        AUTO_BUFFER struct buffer who = {0};
        if (!remark->members.length)
            continue;
        if (!concerns_all(job, remark))
            name_members(job, &remark->members, &who);
        note_list *notes = &job->config->notes;
        const size_t added = notes->length;
        note_add(notes, remark->kind, job->round.time_ns, "%s%s%s", buffer_text(&who),
                 who.length ? ": " : "", key_index_name(&job->remark_texts, i));
        if (added < notes->length)
            notes->items[added].is_alert = remark->is_alert;
        remark->members.length = 0;
    }
    job->has_new_remarks = false;
}

void job_free_remarks(struct job *job)
{
    VEC_EACH (remark, &job->remarks)
        VEC_FREE(&remark->members);
    VEC_FREE(&job->remarks);
    key_index_free(&job->remark_texts);
}
