/* A diagnosis in words. */
#pragma once

#include <json-c/json.h>

#include "core/measurement.h"
#include "logs/diagnose/diagnosis.h"
#include "output/report/page.h"

/* diagnosis.c */
void report_diagnosis(FILE *out, const struct diagnosis *diagnosis);
json_object *diagnosis_json(const struct diagnosis *diagnosis);

/* diagnosis_next.c */
struct next_step {
	char text[640];
	struct line command; /* empty if there is none */
};

struct next_step next_step(const struct disk_diagnosis *disk, const struct ranked_cause *cause);
