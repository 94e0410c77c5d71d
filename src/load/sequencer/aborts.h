/* A SATA drive drops its whole queue when one command fails, and SAS adapters let that show. */
#pragma once

#include "load/sequencer/session.h"

/* How many of `suspects`, which are soft errors or retries, so many failed commands account for. */
uint64_t aborted_by_others(struct session *session, unsigned depth, uint64_t failed,
			   uint64_t suspects);
