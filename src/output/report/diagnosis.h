/* A diagnosis, and the kernel's events during a run, in words. */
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

/* diagnosis_events.c */
/* What a sign means, and how often the device showed it. */
struct line sign_text(const struct logged_device *device, const struct sign *sign);
/* Fills in `run->kernel_events`, from the table's words and none of the log's. */
void word_kernel_events(struct measurement *run, const struct logged_device *device);
void show_kernel_events(struct page *page, const struct measurement *run);
