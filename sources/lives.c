#include "sources/lives.h"

uint32_t lives_number(struct lives *lives, pid_t tid, uint32_t serial)
{
    const uint32_t key[] = {(uint32_t)tid, serial};
    const uint32_t thread = key_index_add(&lives->threads, key, sizeof(key));
    if (thread == lives->life_of.length) {
        const uint32_t id = key_index_add(&lives->tids, &tid, sizeof(tid));
        VEC_RESIZE(&lives->seen, key_index_count(&lives->tids));
        *VEC_PUSH(&lives->life_of) = lives->seen.items[id]++;
    }
    return lives->life_of.items[thread];
}

uint32_t lives_scope(struct lives *lives, struct perf_stat_config *config, pid_t tid,
                     uint32_t serial, const char *comm)
{
    return scope_of_thread(&config->scopes, tid, lives_number(lives, tid, serial), comm);
}

void lives_free(struct lives *lives)
{
    key_index_free(&lives->threads);
    key_index_free(&lives->tids);
    VEC_FREE(&lives->life_of);
    VEC_FREE(&lives->seen);
}
