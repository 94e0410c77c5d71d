/* A simulated drive, with a spy between the guard and the transport. */
#pragma once

#include "cdb/decode.h"
#include "load/workload/workload.h"

/* What reached the back end, judged from the CDBs alone. */
struct spy {
	uint64_t reads, writes, ata_commands, log_reads;
	unsigned in_flight, most_in_flight;
	uint64_t waits, full_waits; /* the second with `most_in_flight` outstanding */
	uint64_t overlapping_reads;
	struct cdb_meaning flying[MAX_DEPTH];
	/* Optional: sees each queued command and its buffer. */
	void (*see)(const struct cdb_meaning *, const uint8_t *data);
};

struct rig {
	struct device *device;
	struct volume volume;
	struct workload_state state;
	struct workload workload;
	struct tags tags;
	struct io_stats *stats;
	struct spy spy;
};

/* There is one, because a back end has no room for a spy's context. */
extern struct rig rig;

/* `range` is as for --range. With `writes`, consent is given. */
void rig_open(const char *name, const char *range, bool writes, uint64_t seed);
void rig_close(void);
/* A workload at its default size and streams. */
struct setup setup_of(const struct workload_kind *kind, unsigned depth);
/* Starts a load of `budget` commands, in the measuring phase. */
void rig_start(const struct setup *setup, uint64_t budget);
/* Runs one to its end. The test fails if a write overlaps any other command in flight. */
void rig_run(const struct setup *setup, uint64_t budget);
