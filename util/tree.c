#include "util/tree.h"

#ifndef __GLIBC__
/* twalk() passes no context. Walks may nest, and cstat has one thread. */
static struct walk {
    void (*visit)(const void *node, VISIT order, void *context);
    void *context;
} current;

static void visit_node(const void *node, VISIT order, int depth)
{
    current.visit(node, order, current.context);
}

void twalk_r(const void *root, void (*visit)(const void *node, VISIT order, void *context),
             void *context)
{
    const struct walk outer = current;
    current = (struct walk){visit, context};
    twalk(root, visit_node);
    current = outer;
}
#endif
