#include "trace/events/bpf_calls.h"

#include "util/clock.h"

#define PURPOSE "tracing syscalls"
#define DEFAULT_RING_BYTES (16U << 20)

static const unsigned char image[] = {
#include "trace/events/calls.bpf.inc"
};

static void add_losses(struct bpf_calls *bpf, uint32_t total, uint64_t time_ns)
{
    const int32_t fresh = (int32_t)(total - bpf->lost_seen);
    if (fresh <= 0)
        return;
    queue_add_loss(bpf->queue, time_ns, (uint64_t)fresh);
    bpf->lost_seen = total;
}

/* Stops at the present, or a busy target would keep the drain going for ever. */
static int take_record(void *context, void *data, size_t size)
{
    struct bpf_calls *bpf = context;
    const struct record *record = data;
    add_losses(bpf, record->lost, record->time_ns);
    queue_add(bpf->queue, record);
    bpf->last_record_ns = record->time_ns;
    return record->time_ns > bpf->until_ns ? -EAGAIN : 0;
}

static int open_ring(struct bpf_calls *bpf, struct error *err)
{
    const struct library_symbol symbols[] = {
        LIBRARY_SYMBOL(struct bpf_calls, ring_buffer__new),
        LIBRARY_SYMBOL(struct bpf_calls, ring_buffer__consume),
        LIBRARY_SYMBOL(struct bpf_calls, ring_buffer__free),
    };
    const struct library library = {LIBRARY_BPF, PURPOSE, symbols, ARRAY_SIZE(symbols)};
    TRY(library_load(&library, bpf, err));
    bpf->ring =
        bpf->ring_buffer__new(loader_map_fd(&bpf->loader, "records"), take_record, bpf, NULL);
    return bpf->ring ? 0 : error_system(err, errno, "cannot map the ring buffer for syscalls");
}

int bpf_calls_open(struct bpf_calls *bpf, struct perf_stat_config *config,
                   const struct call_orders *orders, uint32_t ring_pages, struct error *err)
{
    struct loader *loader = &bpf->loader;
    TRY(loader_open(loader, image, sizeof(image), PURPOSE, config->options.verbosity > 1, err));
    TRY(follow_configure(&bpf->follow, loader, config, NULL, err));
    loader_set_constants(loader, ".rodata.calls", orders, sizeof(*orders));
    loader_set_entries(loader, "records",
                       ring_pages ? ring_pages * (uint32_t)getpagesize() : DEFAULT_RING_BYTES);
    TRY(loader_load(loader, err));
    TRY(loader_share(loader, ".data.calls", (void **)&bpf->lost, err));
    TRY(open_ring(bpf, err));
    return follow_start(&bpf->follow, err);
}

void bpf_calls_drain(struct bpf_calls *bpf, struct queue *queue)
{
    const uint32_t lost = __atomic_load_n(bpf->lost, __ATOMIC_ACQUIRE);
    bpf->queue = queue;
    bpf->until_ns = clock_now_ns();
    bpf->ring_buffer__consume(bpf->ring);
    /* Not at the present: the next call to get through may have read the clock already. */
    add_losses(bpf, lost, bpf->last_record_ns ? bpf->last_record_ns : bpf->until_ns);
}

void bpf_calls_close(struct bpf_calls *bpf)
{
    if (bpf->ring)
        bpf->ring_buffer__free(bpf->ring);
    bpf->ring = NULL;
    follow_free(&bpf->follow);
    loader_close(&bpf->loader);
}
