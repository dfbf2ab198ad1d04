/* real_perf.h - under the name perf, hand what cstat does not do to the perf that it hides. */
#pragma once

/* Execute the first perf on PATH that is not cstat. Returns only if there is none that runs. */
void real_perf_exec(char **argv);
