/* attr.c - from a counter to one call of perf_event_open. */
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "pmu-events/pmu.h"
#include "stat/perf/fit.h"
#include "stat/perf/perf.h"

#define CONFIG3_OFFSET 128 /* the attribute grew by config3 in Linux 6.3 */

union attr_buffer {
    struct perf_event_attr attr;
    uint64_t words[CONFIG3_OFFSET / sizeof(uint64_t) + 1];
};

const struct event_encoding *perf_encoding_of(const struct counter *counter, uint32_t instance)
{
    return instance ? &counter->instances.items[instance - 1] : &counter->encoding;
}

static void set_encoding(union attr_buffer *buffer, const struct event_encoding *encoding)
{
    struct perf_event_attr *attr = &buffer->attr;
    attr->size = encoding->config[3] ? sizeof(buffer->words) : CONFIG3_OFFSET;
    attr->type = encoding->type;
    attr->config = encoding->config[0];
    attr->config1 = encoding->config[1];
    attr->config2 = encoding->config[2];
    attr->bp_type = encoding->breakpoint_type;
    buffer->words[ARRAY_SIZE(buffer->words) - 1] = encoding->config[3];
}

static void set_exclusions(struct perf_event_attr *attr, const struct counter *counter)
{
    const uint16_t flags = counter->modifiers.flags;
    const uint16_t levels = counter_levels(counter);
    attr->exclude_user = levels && !(levels & MODIFIER_USER);
    attr->exclude_kernel = levels && !(levels & MODIFIER_KERNEL);
    attr->exclude_hv = levels && !(levels & MODIFIER_HYPERVISOR);
    attr->exclude_idle = (flags & MODIFIER_NOT_IDLE) != 0;
    if (flags & (MODIFIER_GUEST | MODIFIER_HOST)) {
        attr->exclude_guest = !(flags & MODIFIER_GUEST);
        attr->exclude_host = !(flags & MODIFIER_HOST);
    } else {
        attr->exclude_guest = encoding_is_core_event(&counter->encoding) &&
                              !(counter->source_key & PERF_KEY_NO_GUEST_FILTER);
    }
}

void perf_describe_for_thread(const struct counter *counter, bool leads, uint64_t *attribute)
{
    union attr_buffer buffer;
    memset(&buffer, 0, sizeof(buffer));
    /* The thread has one try, and the PMU's own event opens on every kernel. */
    struct event_encoding native;
    set_encoding(&buffer,
                 perf_find_native(&counter->encoding, &native) ? &native : &counter->encoding);
    set_exclusions(&buffer.attr, counter);
    buffer.attr.read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_GROUP;
    buffer.attr.disabled = leads;
    buffer.attr.pinned = leads && counter->modifiers.flags & MODIFIER_PINNED;
    buffer.attr.exclusive = leads && counter->modifiers.flags & MODIFIER_EXCLUSIVE;
    memcpy(attribute, buffer.words, sizeof(buffer.words));
}

static void log_attempt(const struct counter *counter, const struct perf_event_attr *attr,
                        struct perf_site site, int leader_fd, int result)
{
    fprintf(stderr,
            "perf_event_open %s: type %u config %#llx config1 %#llx config2 %#llx exclude %s%s%s%s "
            "pid %d cpu %d group_fd %d: %s\n",
            counter->name, attr->type, attr->config, attr->config1, attr->config2,
            attr->exclude_user ? "u" : "-", attr->exclude_kernel ? "k" : "-",
            attr->exclude_hv ? "h" : "-", attr->exclude_guest ? "G" : "-", site.pid, site.cpu,
            leader_fd, result < 0 ? strerror(-result) : "ok");
}

/* A kernel that refuses a generic event for one kind of core gets the PMU's own. */
static int open_event(union attr_buffer *buffer, const struct event_encoding *encoding,
                      struct perf_site site, int leader_fd, unsigned long flags)
{
    struct event_encoding native;
    set_encoding(buffer, encoding);
    const long fd = syscall(SYS_perf_event_open, &buffer->attr, site.pid, site.cpu, leader_fd,
                            PERF_FLAG_FD_CLOEXEC | flags);
    const int result = fd < 0 ? -errno : (int)fd;
    if ((result == -ENOENT || result == -EINVAL) && perf_find_native(encoding, &native))
        return open_event(buffer, &native, site, leader_fd, flags);
    return result;
}

int perf_open_trial(const struct event_encoding *encoding, int leader_fd)
{
    const bool is_uncore = encoding->pmu && encoding->pmu->is_uncore;
    const struct perf_site site = {.pid = is_uncore ? -1 : 0,
                                   .cpu = is_uncore ? encoding->pmu->cpus.items[0] : ANY_CPU};
    union attr_buffer buffer;
    memset(&buffer, 0, sizeof(buffer));
    struct perf_event_attr *attr = &buffer.attr;
    attr->disabled = attr->enable_on_exec = leader_fd < 0;
    attr->exclude_kernel = attr->exclude_hv = !is_uncore;
    /* Apple's PMUs demand this, and a few others refuse it. */
    attr->exclude_guest = encoding_is_core_event(encoding);
    const int fd = open_event(&buffer, encoding, site, leader_fd, 0);
    if (!attr->exclude_guest || (fd != -EINVAL && fd != -EOPNOTSUPP))
        return fd;
    attr->exclude_guest = 0;
    return open_event(&buffer, encoding, site, leader_fd, 0);
}

int perf_open_member(const struct perf_state *state, const struct perf_group *group, size_t member,
                     struct perf_site site, int leader_fd)
{
    const struct perf_stat_config *config = state->config;
    const struct counter *counter = perf_member(state, group, member);
    const bool leads = leader_fd < 0;
    union attr_buffer buffer;
    memset(&buffer, 0, sizeof(buffer));
    struct perf_event_attr *attr = &buffer.attr;
    set_exclusions(attr, counter);
    /* Members can be read alone, as they must be once the kernel has dissolved their group. */
    attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                        (leads && group->members.length > 1 ? PERF_FORMAT_GROUP : 0);
    attr->inherit = config->options.inherit && site.pid >= 0;
    attr->disabled = leads;
    /* Arm's check of a group skips a leader that nothing will enable. A group with one event too
     * many would then open, never count, and make its task's fork() fail. */
    attr->enable_on_exec = leads && (config_starts_at_exec(config) || state->is_probing);
    if (site.use != SITE_OF_TARGET) {
        attr->inherit = site.use == SITE_WITH_HEIRS;
        attr->enable_on_exec = false;
        /* A member that joins a running leader of another PMU waits for the next context switch,
         * which on a CPU never comes. */
        attr->disabled = leads && group->members.length > 1;
    }
    attr->pinned = leads && counter->modifiers.flags & MODIFIER_PINNED;
    attr->exclusive = leads && counter->modifiers.flags & MODIFIER_EXCLUSIVE;
    /* Precision concerns samples only, so `p` and `P` are left out: they could only fail. */

    struct perf_site kernels_site = site;
    const bool in_cgroup = group->cgroup_fd >= 0;
    kernels_site.pid = in_cgroup ? group->cgroup_fd : site.pid;
    const int result = open_event(&buffer, perf_encoding_of(counter, site.instance), kernels_site,
                                  leader_fd, in_cgroup ? PERF_FLAG_PID_CGROUP : 0);
    if (config->options.verbosity >= 2)
        log_attempt(counter, attr, site, leader_fd, result);
    return result;
}
