/* Makes the change of `apply` or `apply --undo` whole or not at all. */
#pragma once

#include "apply/record.h"

struct commit {
	struct targets targets;
	struct record record;
	char *installed; /* the text of the rule file; NULL if there is none */
	bool recovered; /* an earlier change had been cut short */
	bool udev_reloaded;
};

/* Waits for any other apply, reads the machine, and settles a change that was cut short. The lock
 * lasts as long as the process. */
int commit_begin(struct commit *commit, struct error *error);
/* Shuts out runs of tagdepth, which put values of their own in place for a while. It does so on
 * the disks that have an effect, or on all for NULL. */
int commit_lock_disks(const struct commit *commit, const struct rule_effect *effects,
		      struct error *error);
/* Takes the record's steps, and installs `rule`. NULL removes the rule file and the record. */
int commit_change(struct commit *commit, const char *rule, struct error *error);
void commit_free(struct commit *commit);
