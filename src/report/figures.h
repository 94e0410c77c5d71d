/* Which charts a page has. Each function draws those of all the results in an overlay. */
#pragma once

#include "report/overlay.h"

void chart_throughput(FILE *out, const struct overlay *overlay, const struct setup *setup);
void chart_latency(FILE *out, const struct overlay *overlay, const struct setup *setup);
/* With no `out`, these draw nothing. They return whether there is anything to draw. */
bool chart_shares(FILE *out, const struct overlay *overlay);
bool chart_order(FILE *out, const struct overlay *overlay);
/* The charts that show what a probe found in one result. */
void chart_finding(FILE *out, const struct saved_result *saved, const struct finding *finding);
