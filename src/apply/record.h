/* What `apply` keeps for `apply --undo`: the old values, and any change that is under way. */
#pragma once

#include "apply/steps.h"

#define RECORD_FOLDER "/var/lib/tagdepth-apply"
#define RECORD_FILE RECORD_FOLDER "/record.json"

/* A disk has one for each value that a file has been given. */
struct old_value {
	struct identity identity;
	char file[64];
	char old[SAVED_VALUE_SIZE]; /* before the first apply */
	char set[SAVED_VALUE_SIZE]; /* empty for a file that the new scheduler reset */
};

/* Start with {0}. */
struct record {
	struct old_value *values; /* oldest first */
	size_t count;
	/* A change is saved before it begins. It holds once the rule file has the digest `rule`. */
	bool unfinished;
	struct apply_steps steps;
	uint64_t rule;
	size_t earlier; /* the number of values from before the change */
};

/* The text is untrusted. It can name no file but a setting's, and no value but a word. */
int record_parse(struct record *record, const char *text, struct error *error);
/* A missing file is an empty record. */
int record_read(struct record *record, struct error *error);
void record_print(FILE *out, const struct record *record);
void record_add(struct record *record, const struct old_value *value);
void record_free(struct record *record);

/* How closely an old value belongs to a target. A twin has the same model and link. */
enum kinship { KIN_NONE, KIN_MOVED, KIN_TWIN, KIN_SAME, KIN_SAME_ATTACHMENT };

enum kinship kinship_of(const struct old_value *value, const struct target *target);
/* The oldest of the closest among the `earlier` values, or NULL. A twin's counts only `if_ruled`:
 * it stands in for a disk that was attached later, and that only the rule has changed. */
const struct old_value *record_find(const struct record *record, const struct target *target,
				    const char *file, bool if_ruled);
/* Whether an earlier apply gave the target's file, or its twin's, this value. */
bool record_has_set(const struct record *record, const struct target *target, const char *file,
		    const char *value);
