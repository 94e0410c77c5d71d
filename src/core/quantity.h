/* Reads quantities as people type them. Each returns NULL, or the reason why `text` is bad. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

const char *read_count(const char *text, uint64_t *count);
const char *read_decimal(const char *text, double *value);
/* 8192, 4k, 4KB, 64K, 1MiB: all in powers of 1024, which is all that a command's size can mean. */
const char *read_size(const char *text, uint64_t *bytes);
/* 30, 90s, 5m, 1h30m, 250ms. A bare number is seconds, unless a unit is required. */
const char *read_duration(const char *text, bool unit_required, uint64_t *nanoseconds);

/* A place on a drive: bytes, or a percentage of its capacity. */
struct position {
	bool in_percent;
	double percent;
	uint64_t bytes;
};

/* START:END, where a missing side means that end of the drive. */
const char *read_range(const char *text, struct position *start, struct position *end);
