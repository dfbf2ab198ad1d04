/* calls.bpf.c - count the target's hits of uprobes, which are set for all processes. A uprobe that
 * is inherited through perf_event would make the target's fork fail. */
struct task_data {
};

#include "sources/bpf/cells.bpf.h"

SEC("uprobe")
int count_hit(void *context)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct followed *self = follow_task(task);
    uint32_t index;
    if (self && follow_is_counting(self, task))
        cell_count(cell_key_of(self, ABI_NATIVE, (int32_t)bpf_get_attach_cookie(context)),
                   self->mark.tid, &index);
    return 0;
}
