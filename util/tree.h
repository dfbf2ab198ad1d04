/* tree.h - <search.h>, with the twalk_r() that musl lacks. */
#pragma once

#include <search.h>

#ifndef __GLIBC__
void twalk_r(const void *root, void (*visit)(const void *node, VISIT order, void *context),
             void *context);
#endif
