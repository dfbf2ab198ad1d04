#include "trace/print/names.h"

#include <string.h>

#include "util/proc.h"

void names_learn(struct names *names, pid_t pid, const char *comm)
{
    if (pid <= 0)
        return;
    struct thread *slot = &names->slots[pid % NAME_SLOTS];
    const size_t length = strnlen(comm, COMM_SIZE - 1);
    slot->tid = pid;
    memmove(slot->comm, comm, length);
    slot->comm[length] = '\0';
}

const char *names_find(struct names *names, pid_t pid)
{
    if (pid <= 0)
        return NULL;
    const struct thread *slot = &names->slots[pid % NAME_SLOTS];
    if (slot->tid != pid) {
        AUTO_FREE char *comm = proc_name(pid);
        names_learn(names, pid, comm ? comm : "");
    }
    return slot->comm[0] ? slot->comm : NULL;
}
