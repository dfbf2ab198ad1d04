/* complete.h - `cstat --complete WORD...`, which the shells' completion scripts call. */
#pragma once

#include "cli/cli.h"

/* `words` follow the program's name, and the last is the one being typed. Prints the words that
 * it may become, each with a tab and a description if it has one; or ":files" or ":programs". */
void complete_print(struct cli *cli, char **words);
