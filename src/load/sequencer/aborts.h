/* Failures that are not the command's own: a SATA drive drops its whole queue when one command
 * fails, and libata refuses queued commands once it has turned NCQ off. */
#pragma once

#include "load/sequencer/session.h"

/* How many of `retries` so many failed commands account for. */
uint64_t aborted_by_others(struct session *session, unsigned depth, uint64_t failed,
			   uint64_t retries);
/* How many of a load's errors are those of commands that were aborted with another. */
uint64_t aborted_in_load(struct session *session, unsigned depth, const struct io_stats *load);
/* How many are libata's refusals. If there are any, the run ends. */
uint64_t refused_without_ncq(struct session *session, const struct io_stats *load);
