/* I/O through the block layer, to a disk's block node or to a scratch file on it. */
#pragma once

#include <stdatomic.h>

#include "core/backend.h"
#include "core/measurement.h"

struct block_io;

struct block_request {
	uint64_t offset;
	uint32_t length; /* 0 for a flush */
	bool write, fua;
	uint16_t stream;
};

/* How the requests of one trial are sent. */
struct block_mode {
	bool buffered;
	bool direct_bystander; /* beside a buffered stream, the random reader uses O_DIRECT */
	unsigned streams;
	uint64_t random_streams; /* a bit for each that does not ascend: all, or a lone bystander */
};

/* Totals since the target was opened. */
struct block_counts {
	uint64_t requests, bytes; /* that tagdepth sent; buffered reads include their read-ahead */
	uint64_t drive_commands, drive_bytes; /* from every user, by the disk's `stat` file */
	uint64_t busy_sum, busy_samples; /* of the disk's `device_busy` file */
	uint64_t cpu_time; /* of the threads that do buffered I/O */
	bool shows_errors; /* each one fails a request, so the count of retries adds nothing */
};

/* How far the kernel reads beyond a sequential reader: two windows, of twice read_ahead_kb. */
static inline uint64_t read_ahead_reach(uint64_t read_ahead_kb)
{
	return 2 * MAX(2 * KIB * read_ahead_kb, MIB);
}

/* block_io.c. `backend` must outlive the result. With `exclusive`, the disk has no other user. */
struct block_io *block_open_node(struct backend *, bool writes, bool exclusive, struct error *);
void block_close(struct block_io *io);
/* Requests are sent between these two. Neither leaves the trial's blocks in the page cache. */
int block_begin(struct block_io *io, const struct block_mode *mode, struct error *error);
void block_end(struct block_io *io);
/* These four are as in struct transport_ops. */
int block_reserve(struct block_io *io, unsigned tags, uint32_t bytes, struct error *error);
uint8_t *block_buffer(struct block_io *io, unsigned tag);
int block_send(struct block_io *io, unsigned tag, const struct block_request *, struct error *);
int block_collect(struct block_io *io, struct completion *done, uint64_t *when, struct error *);
struct block_counts block_read_counts(struct block_io *io);

/* scratch.c */
struct scratch_file {
	uint64_t bytes, free_bytes; /* the second before it was made */
	char indirect[160]; /* why its writes do not reach one disk as they are sent; or empty */
};

/* Makes an unnamed file in `directory`, which must be on this disk, and fills it. */
struct block_io *block_open_scratch(struct backend *, const char *directory,
				    const atomic_int *stop_signal, struct scratch_file *file,
				    struct error *error);

/* queue_settings.c. Sets all but the depth; a setting of 0 gets back the value that it had.
 * A value that the kernel does not take is an ERROR_USAGE. */
int block_set_queue(struct backend *, const struct queue_settings *settings, struct error *error);
