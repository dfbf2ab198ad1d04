#include "stat/run/pin.h"

#include "util/cpu_list.h"

#define SET_SIZE CPU_ALLOC_SIZE(CPU_LIMIT)

/* The kernel drops the CPUs that are offline or outside the cpuset without a word. */
static int check_granted(const struct pin *pin, const cpu_list *cpus, struct error *err)
{
    AUTO_FREE cpu_set_t *granted = xcalloc(1, SET_SIZE);
    if (sched_setaffinity(pin->launcher, SET_SIZE, pin->chosen) == 0)
        sched_getaffinity(pin->launcher, SET_SIZE, granted);
    else if (errno != EINVAL)
        return error_system(err, errno, "--pin: cannot choose the command's CPUs");
    VEC_EACH (cpu, cpus)
        if (!CPU_ISSET_S((size_t)*cpu, SET_SIZE, granted))
            return error_set(err, EINVAL, "--pin: CPU %d is absent, offline or outside this cpuset",
                             *cpu);
    return 0;
}

int pin_open(struct pin *pin, pid_t launcher, const char *list, struct error *err)
{
    AUTO(cpu_list_free) cpu_list cpus = {0};
    TRY(cpu_list_parse(list, &cpus, err));
    if (!cpus.length)
        return error_set(err, EINVAL, "--pin takes a list of CPUs, such as 0,2-3");
    *pin = (struct pin){launcher, xcalloc(1, SET_SIZE), xcalloc(1, SET_SIZE), .is_on = true};
    VEC_EACH (cpu, &cpus)
        CPU_SET_S((size_t)*cpu, SET_SIZE, pin->chosen);
    if (sched_getaffinity(launcher, SET_SIZE, pin->original) < 0)
        return error_system(err, errno, "--pin: cannot read the command's CPUs");
    return check_granted(pin, &cpus, err);
}

int pin_switch(struct pin *pin, bool on, struct error *err)
{
    if (!pin->chosen || pin->is_on == on)
        return 0;
    pin->is_on = on;
    if (sched_setaffinity(pin->launcher, SET_SIZE, on ? pin->chosen : pin->original) < 0)
        return error_system(err, errno, "--pin: cannot choose the command's CPUs");
    return 0;
}

void pin_close(struct pin *pin)
{
    free(pin->chosen);
    free(pin->original);
}
