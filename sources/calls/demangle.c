/* demangle.c - find functions by their names in C++ and Rust, with binutils' c++filt. */
#include "sources/calls/sites.h"

#include <ctype.h>

#include "util/file.h"
#include "util/helper.h"
#include "util/text.h"

#define NAMES_LISTED 4

enum match { MATCH_NONE, MATCH_END, MATCH_WHOLE };

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Without spaces and ABI tags, and without the " [clone .isra.0]" of a copy. */
static char *tidy(const char *name)
{
    struct buffer out = {0};
    for (; *name && !text_starts_with(name, " [clone"); name++) {
        if (text_starts_with(name, "[abi:") && strchr(name, ']'))
            name = strchr(name, ']');
        else if (*name != ' ')
            buffer_append(&out, name, 1);
    }
    return buffer_release(&out);
}

/* "vector<int>::size" as "vector::size", and Rust's "<Stack<T> as Drop>::drop" as "Stack::drop". */
static char *without_arguments(const char *name)
{
    AUTO_BUFFER struct buffer out = {0};
    bool is_in_type = *name == '<';
    int depth = 0;
    for (const char *at = name + is_in_type; *at; at++) {
        if (!depth && text_starts_with(at, "operator") && !is_name_letter(at[strlen("operator")])) {
            buffer_append_text(&out, at);
            break;
        }
        if (!depth && is_in_type && (*at == '>' || text_starts_with(at, " as "))) {
            is_in_type = false;
            depth = *at != '>';
        } else if (*at == '<' || text_starts_with(at, "::<")) {
            at += *at == ':' ? 2 : 0;
            depth++;
        } else if (*at == '>' && depth && at[-1] != '-') {
            depth--;
        } else if (!depth) {
            buffer_append(&out, at, 1);
        }
    }
    return tidy(buffer_text(&out));
}

/* Rust's "<app::Stack as core::ops::drop::Drop>::drop" as "<Stack as Drop>::drop". */
static char *without_inner_paths(const char *name)
{
    AUTO_BUFFER struct buffer out = {0};
    for (int depth = 0; *name; name++) {
        depth += (*name == '<') - (*name == '>');
        if (depth <= 0 || !text_starts_with(name, "::")) {
            buffer_append(&out, name, 1);
            continue;
        }
        while (out.length && is_name_letter(out.data[out.length - 1]))
            out.length--;
        name++;
    }
    return tidy(buffer_text(&out));
}

static enum match match_form(const char *form, const char *typed)
{
    if (!text_ends_with(form, typed))
        return MATCH_NONE;
    const size_t before = strlen(form) - strlen(typed);
    if (!before)
        return MATCH_WHOLE;
    return form[before - 1] == ':' ? MATCH_END : MATCH_NONE;
}

/* People may leave out the parameters, the template arguments and the outer namespaces. */
static enum match match_name(const char *bare, const char *full, const char *typed)
{
    AUTO_FREE char *name = tidy(bare), *plain = without_arguments(bare), *whole = tidy(full);
    const char *signature = strstr(whole, name) ? strstr(whole, name) : whole;
    const char *close = strrchr(signature, ')');
    AUTO_FREE char *unqualified = xstrndup(signature, close ? (size_t)(close + 1 - signature) : 0);
    AUTO_FREE char *short_paths = without_inner_paths(bare);
    const char *const forms[] = {name, plain, short_paths, signature, unqualified};
    enum match best = MATCH_NONE;
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
        if (match_form(forms[i], typed) > best)
            best = match_form(forms[i], typed);
    return best;
}

/* A word that the mangled name must hold: the last one before any parameters or operator. */
static char *telling_word(const char *typed)
{
    AUTO_FREE char *plain = without_arguments(typed);
    const char *keyword = strstr(plain, "operator");
    size_t end = keyword ? (size_t)(keyword - plain) : strcspn(plain, "({");
    while (end && !is_name_letter(plain[end - 1]))
        end--;
    size_t start = end;
    while (start && is_name_letter(plain[start - 1]))
        start--;
    return xstrndup(plain + start, end - start);
}

/* Thunks and the parts that a compiler splits off run within a call that is counted already. */
static bool is_candidate(const struct elf_symbol *symbol, const char *word)
{
    const char *name = symbol->name;
    return symbol->is_defined &&
           (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_INDIRECT_FUNCTION) &&
           (text_starts_with(name, "_Z") || text_starts_with(name, "_R")) && strstr(name, word) &&
           !text_starts_with(name, "_ZT") && !text_starts_with(name, "_ZG") &&
           !strstr(name, ".cold") && !strstr(name, ".part.") && !strchr(name, '\n');
}

/* Returns false unless it gave a line for each of `count` names. */
static bool demangle(const struct buffer *names, size_t count, bool with_parameters,
                     string_list *lines)
{
    const char *const argv[] = {"c++filt", "-i", with_parameters ? NULL : "-p", NULL};
    AUTO_BUFFER struct buffer output = {0};
    if (helper_capture(argv, names, &output))
        text_split(buffer_text(&output), '\n', lines);
    return lines->length == count + 1;
}

static void note_several(const struct site_search *search, const string_list *names)
{
    AUTO_BUFFER struct buffer text = {0};
    for (size_t i = 0; i < names->length && i < NAMES_LISTED; i++)
        buffer_printf(&text, "%s%s", i ? "; " : "", names->items[i]);
    if (names->length > 1)
        note_add(search->notes, NOTE_INFO, 0, "%s stands for %zu functions: %s%s", search->name,
                 names->length, buffer_text(&text), names->length > NAMES_LISTED ? "; ..." : "");
}

static int add_matches(const struct site_search *search, const struct elf_symbol *const *symbols,
                       size_t count, char *const *bare, char *const *full)
{
    AUTO_FREE char *typed = tidy(search->name);
    AUTO_FREE enum match *matches = xcalloc(count, sizeof(*matches));
    AUTO(string_list_free) string_list names = {0};
    enum match best = MATCH_NONE;
    for (size_t i = 0; i < count; i++) {
        matches[i] = match_name(bare[i], full[i], typed);
        best = matches[i] > best ? matches[i] : best;
    }
    if (best == MATCH_NONE)
        return -ENOENT;
    for (size_t i = 0; i < count; i++) {
        if (matches[i] != best)
            continue;
        TRY(sites_add_function(search, symbols[i]));
        if (!string_list_has(&names, full[i]))
            string_list_add(&names, full[i]);
    }
    note_several(search, &names);
    return 0;
}

int sites_of_source_name(const struct site_search *search)
{
    const struct elf_file *file = search->file;
    AUTO_FREE char *word = telling_word(search->name);
    AUTO_FREE const struct elf_symbol **symbols =
        xcalloc(file->symbols.length + 1, sizeof(const struct elf_symbol *));
    AUTO_BUFFER struct buffer names = {0};
    AUTO(string_list_free) string_list bare = {0};
    AUTO(string_list_free) string_list full = {0};
    size_t count = 0;
    VEC_EACH (symbol, &file->symbols) {
        if (!is_candidate(symbol, word))
            continue;
        symbols[count++] = symbol;
        buffer_printf(&names, "%.*s\n", (int)strcspn(symbol->name, "@"), symbol->name);
    }
    if (!count)
        return -ENOENT;
    if (demangle(&names, count, false, &bare) && demangle(&names, count, true, &full))
        return add_matches(search, symbols, count, bare.items, full.items);
    error_format(search->err, ELIBACC, false,
                 "no symbol is called '%s', and names in C++ or Rust need c++filt", search->name);
    return error_hint(search->err, "install the package binutils, or give the mangled name");
}
