/* features.h - what the features of perf's files tell about the machine and the measurement. */
#pragma once

#include "stat/target/machine.h"
#include "synth/read/container.h"

struct features {
    struct machine machine; /* a level of the topology that they lack has the id -1 */
    uint32_t cpus_present;
    string_list command_line;
    string_list event_names; /* in the order of the attrs */
};

/* A fault shows as a failure of the record's body. */
void features_take(struct features *features, struct record *record);
void features_free(struct features *features);
