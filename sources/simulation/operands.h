/* operands.h - rewrite an instruction as objdump prints it, so that it names its target:
 * "call 1030 <puts@plt>" becomes "call puts@plt". */
#pragma once

#include "util/alloc.h"

struct instruction_text {
    char *text;
    char *target; /* the symbol, with any offset, that it jumps to, calls or addresses; or NULL */
};

typedef struct instruction_text operand_parser(const char *line);

/* By objdump's name of the file's format, such as "elf64-x86-64". An architecture that has no
 * parser keeps objdump's text. */
operand_parser *operands_parser_for(const char *format);
void instruction_text_free(struct instruction_text *instruction);
