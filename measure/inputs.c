/* inputs.c - refuse an output that would overwrite something that the measurement reads. */
#include "measure/measure.h"

#include <fcntl.h>

#include "outputs/writers.h"
#include "util/file.h"
#include "util/text.h"

/* An output file that exists already. */
struct victim {
    const char *path;
    struct stat file;
};

static bool is_at(const struct victim *victim, const char *path)
{
    struct stat file;
    return path && stat(path, &file) == 0 && file_is_same(&victim->file, &file);
}

static bool is_table_in(const struct victim *victim, const char *directory)
{
    AUTO_FREE char *file = realpath(victim->path, NULL);
    AUTO_FREE char *root = directory ? realpath(directory, NULL) : NULL;
    return file && root && text_starts_with(file, root) && file[strlen(root)] == '/' &&
           (text_ends_with(file, ".json") || text_ends_with(file, "/mapfile.csv"));
}

static bool is_plugin(const struct victim *victim, const struct output_settings *outputs)
{
    bool found = outputs->format && strchr(outputs->format, '/') && is_at(victim, outputs->format);
    VEC_EACH (export, &outputs->exports) {
        AUTO_FREE char *name = xstrndup(*export, strcspn(*export, ":"));
        found |= strchr(name, '/') && is_at(victim, name);
    }
    return found;
}

/* What the file is to cstat itself, or NULL. */
static const char *own_use(const struct measure *measure, const struct victim *victim)
{
    VEC_EACH (path, &measure->metrics.request.files)
        if (is_at(victim, *path))
            return "the file of --metrics-file";
    if (is_table_in(victim, measure->config.catalog.tables_directory))
        return "a table of --pmu-events";
    if (is_at(victim, getenv("PERF_CONFIG")))
        return "the file of PERF_CONFIG";
    return is_plugin(victim, &measure->outputs) ? "a plug-in" : NULL;
}

/* A loop such as `cstat -o $n prog $n` finds its own results there the second time. */
static bool holds_results(const struct victim *victim)
{
    char start[256] = "";
    AUTO_CLOSE int fd = open(victim->path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 &&
           (writers_recognize(start) || text_starts_with(start, "PERFILE2"));
}

/* What the file is to a command, or NULL. */
static const char *use_by(const struct command *command, const struct victim *victim, bool appends)
{
    AUTO_FREE char *program = program_find(command->argv[0]);
    if (is_at(victim, program))
        return "the command's program";
    if (!command->stdin_path && file_is_open_as(&victim->file, STDIN_FILENO) &&
        (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return "the command's standard input";
    for (char *const *word = command->argv + 1; *word && !appends; word++) {
        const char *value = strchr(*word, '=');
        if ((is_at(victim, *word) || (value && is_at(victim, value + 1))) && !holds_results(victim))
            return "which the command is given as an argument";
    }
    return NULL;
}

static int spare(const struct measure *measure, const char *path, const struct command *commands,
                 size_t count, struct error *err)
{
    struct victim victim = {.path = path};
    if (!path || text_equal(path, "-") || stat(path, &victim.file) < 0 ||
        !S_ISREG(victim.file.st_mode) || !victim.file.st_size)
        return 0;
    const char *use = own_use(measure, &victim);
    for (size_t i = 0; i < count && !use; i++)
        use = use_by(&commands[i], &victim, measure->outputs.append);
    if (!use)
        return 0;
    error_format(err, EINVAL, false, "an output would overwrite '%s', %s", path, use);
    return error_hint(err, "name another file, or remove this one if it is no input");
}

int inputs_spare(const struct measure *measure, const struct command *commands, size_t count,
                 struct error *err)
{
    TRY(spare(measure, measure->outputs.path, commands, count, err));
    VEC_EACH (export, &measure->outputs.exports) {
        const char *colon = strchr(*export, ':');
        TRY(spare(measure, colon ? colon + 1 : NULL, commands, count, err));
    }
    return spare(measure, measure->outputs.recording, commands, count, err);
}
