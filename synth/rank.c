#include "synth/rank.h"

#include <sys/socket.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define COMMAND_LINE_LIMIT (1U << 20)

static int32_t number_in(const char *variable)
{
    int64_t number = -1;
    const bool is_number = number_parse_i64(text_from_environment(variable, ""), &number);
    return is_number && number >= 0 && number <= RANK_LIMIT ? (int32_t)number : -1;
}

static char *pmix_job(void)
{
    return xstrdup_or_null(text_from_environment(
        "PMIX_NAMESPACE", text_from_environment("OMPI_MCA_ess_base_jobid", NULL)));
}

/* MPICH's mpiexec names its job in no variable. But its proxy, at the other end of PMI_FD, was told
 * where that mpiexec listens, which is the same on all hosts and differs from job to job. */
static char *hydra_job(void)
{
    struct ucred proxy;
    socklen_t size = sizeof(proxy);
    if (getsockopt(number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &proxy, &size) < 0)
        return NULL;
    AUTO_FREE char *path = xasprintf("/proc/%d/cmdline", proxy.pid);
    AUTO_BUFFER struct buffer words = {0};
    if (file_read_all(path, COMMAND_LINE_LIMIT, &words) < 0)
        return NULL;
    static const char option[] = "--control-port";
    const char *text = buffer_text(&words);
    const char *found = memmem(text, words.length, option, sizeof(option));
    return found ? xstrdup(found + sizeof(option)) : NULL;
}

static char *pmi_job(void)
{
    const char *job = text_from_environment("PMI_JOBID", NULL);
    return job ? xstrdup(job) : hydra_job();
}

static char *slurm_job(void)
{
    return xasprintf("%s.%s", text_from_environment("SLURM_JOB_ID", ""),
                     text_from_environment("SLURM_STEP_ID", ""));
}

/* An mpirun in a Slurm job starts its proxies with srun, whose variables the ranks then inherit; so
 * MPI's come first. A batch script has a SLURM_PROCID too, but no step. */
static const struct launcher_variables {
    const char *sign, *rank, *size;
    char *(*job)(void);
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", pmix_job},
    {"PMI_RANK", "PMI_RANK", "PMI_SIZE", pmi_job},
    {"SLURM_PMIX_MAPPING_SERV", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", slurm_job},
    {"PMIX_RANK", "PMIX_RANK", "PMIX_SIZE", pmix_job},
    {"SLURM_STEP_ID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", slurm_job},
};

struct job_rank rank_from_environment(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
        const int32_t rank = number_in(launchers[i].rank), size = number_in(launchers[i].size);
        if (text_from_environment(launchers[i].sign, NULL) && rank >= 0 && rank < RANK_LIMIT)
            return (struct job_rank){true, launchers[i].job(), rank, size > rank ? size : 0};
    }
    return (struct job_rank){0};
}
