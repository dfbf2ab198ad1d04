/* objdump.h - the disassembly of a function, with its source lines, from binutils' objdump. */
#pragma once

#include "sources/simulation/operands.h"
#include "util/error.h"

struct disassembled {
    uint64_t address;
    struct instruction_text instruction;
    const char *file; /* NULL without debug information */
    uint32_t line;
    bool starts_symbol;
};

struct disassembly {
    VEC(struct disassembled) lines;
    string_list files;
};

/* $OBJDUMP or objdump, for the caller to free. */
int objdump_find(char **path, struct error *err);

/* Append the instructions from `first` to `last`. If a symbol starts among them, go on
 * to the next one. */
int objdump_read(const char *objdump, const char *object, uint64_t first, uint64_t last,
                 struct disassembly *disassembly, struct error *err);
void disassembly_free(struct disassembly *disassembly);
