#include "sources/simulation/operands.h"

#include <ctype.h>

#include "util/buffer.h"
#include "util/text.h"

/* A copy with one space for each run of blanks. */
static char *squeeze(const char *line)
{
    struct buffer text = {0};
    for (const char *at = line + strspn(line, " \t"); *at;) {
        const size_t length = strcspn(at, " \t");
        buffer_printf(&text, "%s%.*s", text.length ? " " : "", (int)length, at);
        at += length + strspn(at + length, " \t");
    }
    return buffer_release(&text);
}

/* Cut "ADDRESS <NAME>" from the end of `text`, and return a copy of NAME; or NULL.
 * A C++ name holds any of < > , and spaces itself, so the address marks where it starts. */
static char *cut_target(char *text)
{
    char *open = strstr(text, " <"), *address = open;
    if (!open || !text_ends_with(text, ">"))
        return NULL;
    while (address > text && isxdigit((unsigned char)address[-1]))
        address--;
    if (address == open || address == text || !strchr(" ,", address[-1]))
        return NULL;
    char *name = xstrndup(open + 2, strlen(open + 2) - 1);
    *address = '\0';
    return name;
}

static struct instruction_text name_last_operand(char *text)
{
    char *target = cut_target(text);
    return (struct instruction_text){xasprintf("%s%s", text, target ? target : ""), target};
}

/* Any address is the last operand: of b, bl, b.cond, cbz, tbz, adr, adrp, and ldr or prfm of a
 * literal. A comment after // only repeats an operand in another form. */
static struct instruction_text parse_arm64(const char *line)
{
    AUTO_FREE char *text = squeeze(line);
    char *comment = strstr(text, " //");
    if (comment)
        *comment = '\0';
    return name_last_operand(text);
}

/* A jump or call has its target as its only operand. An operand such as 0x2ed5(%rip) may stand
 * anywhere, and a comment after # says where it points. */
static struct instruction_text parse_x86(const char *line)
{
    static const char relative[] = "(%rip)";
    AUTO_FREE char *text = squeeze(line);
    char *comment = strstr(text, " # "), *base = strstr(text, relative);
    if (!comment || !base || base > comment)
        return name_last_operand(text);
    char *target = cut_target(comment);
    if (!target)
        return (struct instruction_text){xstrdup(text), NULL};
    *comment = '\0';
    const char *start = base;
    while (start > text && !strchr(" ,*:", start[-1]))
        start--;
    return (struct instruction_text){
        xasprintf("%.*s%s%s", (int)(start - text), text, target, base + strlen(relative)), target};
}

static struct instruction_text parse_other(const char *line)
{
    return (struct instruction_text){squeeze(line), NULL};
}

operand_parser *operands_parser_for(const char *format)
{
    static const struct {
        const char *ending;
        operand_parser *parse;
    } parsers[] = {{"x86-64", parse_x86}, {"i386", parse_x86}, {"aarch64", parse_arm64}};
    for (size_t i = 0; i < ARRAY_SIZE(parsers); i++)
        if (text_ends_with(format, parsers[i].ending))
            return parsers[i].parse;
    return parse_other;
}

void instruction_text_free(struct instruction_text *instruction)
{
    free(instruction->text);
    free(instruction->target);
}
