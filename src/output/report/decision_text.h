/* What decision_text.c shares with reason.c alone. */
#pragma once

#include "output/report/explain.h"

/* Appends a sentence to `text`, which holds `size` bytes. */
#define SAY(...) (text_add(text, size, "%s", *text ? " " : ""), text_add(text, size, __VA_ARGS__))

/* For the alerts, and for the causes of no answer that have no figures; NULL for the others. */
extern const char *const plain_reasons[CAUSE_COUNT];

/* Appends such a reason, and what to do about it. */
void explain_plainly(char *text, size_t size, enum cause cause);
/* Such as "above 4 tags, read 64 KiB loses 43%". */
struct line limit_cause(const struct constraint *limit);
