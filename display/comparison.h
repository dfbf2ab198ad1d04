/* comparison.h - show a concluded comparison, as the tables that docs/compare.md lists. */
#pragma once

#include "aggr/compare/comparison.h"
#include "display/display.h"

void display_comparison(struct display *display, const struct comparison *comparison);
