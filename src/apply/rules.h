/*
 * Reads the udev rules that tagdepth exports, and works out what they set on a disk. `apply` and
 * `list` go by the text that udev reads, so neither can differ from it. */
#pragma once

#include <stddef.h>

#include "core/setting.h"

struct rule;

/* Start with {0}. */
struct rules {
	struct rule *items;
	size_t count;
};

struct rule_effect {
	struct queue_settings settings; /* 0 where no rule sets one */
	bool named[SETTING_COUNT]; /* a rule for it has the disk's names, though it may skip the
				      disk */
	unsigned volume_read_ahead_kb;
};

/* Adds the rules in `text`. It leaves out a line with a key or a value that the export does not
 * use, and all that follows a GOTO. */
void rules_parse(struct rules *rules, const char *text);
void rules_free(struct rules *rules);
/* The last in the table of the settings that they assign, or SETTING_NONE. */
enum setting rules_last_setting(const struct rules *rules);
/* `block` is the disk's folder in sysfs, with no link in it. No command is sent. */
struct rule_effect rules_effect(const struct rules *rules, const char *block);
