/* Which charts a page has. Each function draws those of all the results in an overlay, and
 * returns whether there was anything to draw. */
#pragma once

#include "output/report/overlay.h"

bool chart_throughput(FILE *out, const struct overlay *overlay, const struct setup *setup);
bool chart_latency(FILE *out, const struct overlay *overlay, const struct setup *setup);
/* The throughput, or else the longest wait, of drives of one model. Those with a name stand out,
 * each in its own colour, from the rest, which are grey. */
bool chart_twins(FILE *out, const struct overlay *overlay, const struct setup *setup, bool waits);
/* With no `out`, these two only answer. */
bool chart_shares(FILE *out, const struct overlay *overlay);
bool chart_order(FILE *out, const struct overlay *overlay);
/* The charts that show what a probe found in one result. */
void chart_finding(FILE *out, const struct saved_result *saved, const struct finding *finding);
