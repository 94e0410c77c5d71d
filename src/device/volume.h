/* The target of a load: one drive, or several striped together. */
#pragma once

#include "device/device.h"

struct striped_request;

struct volume {
	struct device *members[MAX_MEMBERS];
	unsigned count;
	uint64_t first, end; /* in blocks */
	uint64_t capacity;
	uint32_t block_size, alignment; /* the second in blocks */
	uint32_t max_transfer;
	unsigned depth_limit;
	bool queues; /* false where depth 1 is all there is, and is not even tagged */
	bool in_use, can_stop_queuing, fua_reads;
	uint32_t stripe; /* blocks; 0 for a single drive */
	struct striped_request *striped;
};

/* The devices must have been granted access, and stay the caller's to close. */
int volume_init(struct volume *volume, struct device *const *devices, unsigned count,
		uint32_t stripe, struct error *error);
/* Frees the tags' buffers and descriptors. They can be reserved again. */
void volume_release(struct volume *volume);
int volume_reserve(struct volume *volume, unsigned tags, uint32_t bytes, struct error *error);
int volume_read_counts(struct volume *volume, struct kernel_counts *counts, struct error *error);
/* After a trial in which commands were retried or failed, the kernel may have changed them. */
int volume_check_settings(struct volume *volume, bool retried, bool failed, struct error *error);
int volume_apply(struct volume *volume, const struct setup *setup, struct error *error);
/* Looks again for who is using it. */
void volume_users(const struct volume *volume, char *text, size_t size);

/* stripe.c */
int stripe_reserve(struct volume *volume, unsigned tags, uint32_t bytes, struct error *error);
void stripe_release(struct volume *volume);
/* Returns the member that holds a block of the volume. */
unsigned stripe_place(const struct volume *volume, uint64_t lba, uint64_t *member_lba);
uint8_t *stripe_buffer(struct volume *volume, unsigned tag);
int stripe_send(struct volume *volume, unsigned tag, const struct request *, struct error *);
/* Turns the members' completions into the volume's, in place, and returns their number. */
int stripe_merge(struct volume *volume, struct completion *done, int count);

static inline uint64_t volume_now(const struct volume *volume)
{
	struct backend *backend = volume->members[0]->backend;

	return backend->transport->now(backend);
}

static inline uint8_t *volume_buffer(struct volume *volume, unsigned tag)
{
	struct backend *backend = volume->members[0]->backend;

	return volume->stripe ? stripe_buffer(volume, tag)
			      : backend->transport->buffer(backend, tag);
}

static inline int volume_send(struct volume *volume, unsigned tag, const struct request *request,
			      struct error *error)
{
	if (volume->stripe)
		return stripe_send(volume, tag, request, error);
	return device_send(volume->members[0], tag, request, error);
}

static inline int volume_collect(struct volume *volume, struct completion done[MAX_DEPTH],
				 uint64_t *when, struct error *error)
{
	struct backend *backend = volume->members[0]->backend;
	int count = backend->transport->collect(backend, done, when, error);

	for (int i = 0; i < count; i++)
		device_count(volume->members[done[i].member], &done[i].reply);
	return volume->stripe && count > 0 ? stripe_merge(volume, done, count) : count;
}
