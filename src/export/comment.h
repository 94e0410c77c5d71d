/* Comments in exported files. No text can end one, or carry it on to the next line. */
#pragma once

#include <stdio.h>

#include "export/facts.h"

struct comment {
	FILE *out;
	const char *margin; /* starts each line */
};

void comment_say(struct comment *comment, const char *format, ...) PRINTF_LIKE(2, 3);
struct listener comment_listener(struct comment *comment);
/* Names the model and the limit, and gives the evidence. */
void comment_on_limit(struct comment *comment, const struct model *model,
		      const struct limit *limit);
/* Returns whether `name` is empty, having said so. */
bool explain_no_model(struct comment *comment, const char *name);
/* Prints a C string literal. */
void print_c_string(FILE *out, const char *text);
