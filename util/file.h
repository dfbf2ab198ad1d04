/* file.h - whole reads and writes of files, among them those of sysfs and procfs. */
#pragma once

#include <signal.h>
#include <sys/stat.h>

#include "util/base.h"
#include "util/buffer.h"

/* Where sysfs is: /sys, or perf's $SYSFS_PATH. */
const char *sysfs_root(void);

/* Each returns 0 or a negative errno. A file of more than `limit` bytes is -EFBIG. */
int file_read_all(const char *path, size_t limit, struct buffer *content);
int file_write_all(int fd, const void *bytes, size_t length);

/* What file_write_all() is doing, for a signal handler that looks for a stuck reader. */
extern volatile struct file_writing {
    sig_atomic_t fd;    /* or -1 */
    sig_atomic_t steps; /* changes whenever bytes were taken */
} file_writing;

static inline bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_is_open_as(const struct stat *file, int fd);

/* Lock the file that was opened by this path, until the process closes any descriptor of it.
 * False if another process has it, or has just moved it away; true on a file system without locks.
 */
bool file_try_lock(int fd, const char *path);

/* These take the path as a printf format. */
bool file_exists(const char *format, ...) PRINTF_LIKE(1, 2);
/* The text without its final newline, for the caller to free; NULL if it cannot be read. */
char *file_read_text(const char *format, ...) PRINTF_LIKE(1, 2);
/* The number that a file holds, or `fallback`. */
int64_t file_read_number(int64_t fallback, const char *format, ...) PRINTF_LIKE(2, 3);
/* Append a directory's names, without hidden ones, in version order (cpu2 before cpu10). */
int file_list_directory(string_list *names, const char *format, ...) PRINTF_LIKE(2, 3);

/* The trimmed rest of the first line that starts with `key`, as in /proc/PID/status.
 * The caller frees it; NULL if there is no such line or no text. */
char *file_find_field(const char *text, const char *key);

/* program.c: the file behind a command, and the privilege that running it gives. */
/* The file that execvp() would run, for the caller to free; or NULL. */
char *program_find(const char *name);
/* Whether there is one, and it may be executed. */
bool program_can_run(const char *name);

/* Whether it is set-user-ID, set-group-ID or has file capabilities. */
bool program_has_privilege(const char *path);
/* Whether that would be more than cstat's own user has. */
bool program_adds_privilege(const char *path);
