/* input.c - notice that one run has used up the standard input that the next would need. */
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "stat/run/internal.h"

/* A number that falls when the input is read: what a file has left, or what a pipe holds, and one
 * more for a writer that may still add to that. */
static int64_t input_left(void)
{
    struct stat input;
    int waiting = 0;
    if (fstat(STDIN_FILENO, &input) < 0)
        return 0;
    if (S_ISREG(input.st_mode))
        return input.st_size - lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (!S_ISFIFO(input.st_mode) || ioctl(STDIN_FILENO, FIONREAD, &waiting) < 0)
        return 0;
    const bool may_get_more = poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, 0) == 0;
    return waiting + may_get_more;
}

void input_check(struct runner *runner, uint32_t command)
{
    const struct stat_options *options = &runner->config->options;
    if (!runner->user_commands || runner->commands.items[command].stdin_path ||
        (options->repeat == 1 && !options->warmup && !options->in_passes) ||
        runner->input_checks >= 2)
        return;
    const int64_t left = input_left();
    if (runner->input_checks++ && left < runner->input_left)
        note_alert(&runner->config->notes,
                   "the first run read the standard input, so the later ones did not get the same; "
                   "let each open it, as in sh -c 'COMMAND <FILE'");
    runner->input_left = left;
}
