/* The steps from a model's runs to its row. Each sets `out_of_memory` rather than failing. */
#pragma once

#include "result/merge.h"

/* merge.c */
/* Grows one of a model's arrays by a zeroed item, and returns that item or NULL. */
void *model_append(struct model *model, void *array, unsigned *count, size_t size);
void model_remark(struct model *model, enum remark_kind kind, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* quirks.c. The runs must be in order of drive. A reset that repeats gives its runs a limit. */
void gather_quirks(struct model *model);

/* ruling.c */
void rule_on(struct model *model);

/* dissent.c */
/* Whether `other` measured what `lead` rests on, and found otherwise. */
bool contradicts(const struct run *other, const struct run *lead);
void find_dissent(struct model *model);
/* Among the firmwares of one model. */
void compare_firmwares(struct model *const *family, size_t count);
/* Among models that have the same INQUIRY strings. */
void compare_namesakes(struct model *const *namesakes, size_t count);
