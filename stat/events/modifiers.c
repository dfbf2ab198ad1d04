#include "stat/events/modifiers.h"

#define MOST_PRECISE 3

static const struct {
    char letter;
    enum modifier flag;
} letters_known[] = {
    {'u', MODIFIER_USER},         {'k', MODIFIER_KERNEL},      {'h', MODIFIER_HYPERVISOR},
    {'G', MODIFIER_GUEST},        {'H', MODIFIER_HOST},        {'I', MODIFIER_NOT_IDLE},
    {'D', MODIFIER_PINNED},       {'e', MODIFIER_EXCLUSIVE},   {'W', MODIFIER_WEAK},
    {'P', MODIFIER_MOST_PRECISE}, {'S', MODIFIER_SAMPLE_READ}, {'b', MODIFIER_BPF},
    {'X', MODIFIER_NO_REGROUP},
};

static int add_letter(char letter, struct modifiers *modifiers, struct error *err)
{
    if (letter == 'p')
        return ++modifiers->precise <= MOST_PRECISE
                   ? 0
                   : error_set(err, EINVAL, "the modifier 'p' may be given three times at most");
    if (letter == 'R')
        return error_set(err, EINVAL, "the modifier 'R' needs sampling, and cstat counts");
    for (size_t i = 0; i < ARRAY_SIZE(letters_known); i++) {
        if (letters_known[i].letter != letter)
            continue;
        if (modifiers->flags & letters_known[i].flag)
            return error_set(err, EINVAL, "the modifier '%c' is repeated", letter);
        modifiers->flags |= letters_known[i].flag;
        return 0;
    }
    error_format(err, EINVAL, false, "unknown modifier '%c'", letter);
    return error_hint(err, "the modifiers are u k h G H I p P D e S W b X");
}

int modifiers_parse(const char *letters, struct modifiers *modifiers, size_t *fault,
                    struct error *err)
{
    *modifiers = (struct modifiers){0};
    for (*fault = 0; letters[*fault]; ++*fault)
        TRY(add_letter(letters[*fault], modifiers, err));
    return 0;
}

void modifiers_merge(struct modifiers *into, struct modifiers from)
{
    into->flags |= from.flags;
    if (from.precise > into->precise)
        into->precise = from.precise;
}
