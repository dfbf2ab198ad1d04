#include "cli/perfconfig.h"

#include <strings.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define FILE_LIMIT (1U << 20)

/* Cut off a comment and take the quotes away, in place. */
static char *clean_line(char *line)
{
    bool quoted = false;
    char *out = line;
    for (const char *in = line; *in && (quoted || (*in != '#' && *in != ';')); in++) {
        if (*in == '\\' && (in[1] == '"' || in[1] == '\\'))
            *out++ = *++in;
        else if (*in == '"')
            quoted = !quoted;
        else
            *out++ = *in;
    }
    *out = '\0';
    return text_trim(line);
}

/* A name without a value means true. */
static void add_entry(struct perfconfig *config, const char *section, char *line, char *origin)
{
    char *equals = strchr(line, '=');
    if (equals)
        *equals = '\0';
    *VEC_PUSH(&config->entries) = (struct perfconfig_entry){
        .key = xasprintf("%s%s%s", section, *section ? "." : "", text_trim(line)),
        .value = xstrdup(equals ? text_trim(equals + 1) : "true"),
        .origin = origin,
    };
}

int perfconfig_parse(struct perfconfig *config, const char *text, const char *path,
                     struct error *err)
{
    AUTO(string_list_free) string_list lines = {0};
    text_split_lines(text, &lines);
    const char *section = "";
    for (size_t i = 0; i < lines.length; i++) {
        char *line = clean_line(lines.items[i]);
        if (*line == '[') {
            char *end = strchr(line, ']');
            if (!end)
                return error_set(err, EINVAL, "%s:%zu: no ']' closes the section's name", path,
                                 i + 1);
            *end = '\0';
            section = text_trim(line + 1);
            line = text_trim(end + 1);
        }
        if (*line)
            add_entry(config, section, line, xasprintf("%s:%zu", path, i + 1));
    }
    return 0;
}

static int load_file(struct perfconfig *config, const char *path, struct error *err)
{
    AUTO_BUFFER struct buffer text = {0};
    const int result = file_read_all(path, FILE_LIMIT, &text);
    /* After su or sudo, $HOME may be another user's. */
    if (result == -ENOENT || result == -ENOTDIR || result == -EACCES)
        return 0;
    if (result == -EFBIG)
        return error_set(err, EFBIG, "the configuration '%s' is larger than %u MiB", path,
                         FILE_LIMIT >> 20);
    if (result < 0)
        return error_system(err, -result, "cannot read the configuration '%s'", path);
    if (strlen(buffer_text(&text)) != text.length)
        return error_set(err, EINVAL, "the configuration '%s' is not UTF-8 text", path);
    return perfconfig_parse(config, buffer_text(&text), path, err);
}

int perfconfig_load(struct perfconfig *config, struct error *err)
{
    const char *only = secure_getenv("PERF_CONFIG"), *home = secure_getenv("HOME");
    if (only)
        return load_file(config, only, err);
    TRY(load_file(config, "/etc/perfconfig", err));
    AUTO_FREE char *path = home ? xasprintf("%s/.perfconfig", home) : NULL;
    return path ? load_file(config, path, err) : 0;
}

void perfconfig_free(struct perfconfig *config)
{
    VEC_EACH (entry, &config->entries) {
        free(entry->key);
        free(entry->value);
        free(entry->origin);
    }
    VEC_FREE(&config->entries);
}

static const struct perfconfig_entry *find(const struct perfconfig *config, const char *key)
{
    for (size_t i = config->entries.length; i-- > 0;)
        if (strcasecmp(config->entries.items[i].key, key) == 0)
            return &config->entries.items[i];
    return NULL;
}

const char *perfconfig_text(const struct perfconfig *config, const char *key)
{
    const struct perfconfig_entry *entry = find(config, key);
    return entry ? entry->value : NULL;
}

int perfconfig_flag(const struct perfconfig *config, const char *key, bool *value,
                    struct error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", ""};
    const struct perfconfig_entry *entry = find(config, key);
    if (!entry)
        return 0;
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        if (strcasecmp(entry->value, words[i]) == 0) {
            *value = i % 2;
            return 0;
        }
    }
    return error_set(err, EINVAL, "%s: %s must be true or false, not '%s'", entry->origin, key,
                     entry->value);
}
