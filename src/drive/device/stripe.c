/* Striping. The pieces of a request that fall on one drive adjoin there, so each drive gets at most
 * one command for it, under the same tag. */
#include <string.h>

#include "core/xalloc.h"
#include "drive/device/volume.h"

struct striped_request {
	struct request request;
	struct reply reply; /* the worst so far */
	unsigned pending;
	bool abandoned, ungathered;
	uint8_t *data;
	uint32_t size;
};

static void stripe_release(struct volume *volume)
{
	for (unsigned tag = 0; volume->striped && tag < MAX_DEPTH; tag++)
		free(volume->striped[tag].data);
	free(volume->striped);
	volume->striped = NULL;
}

static int stripe_reserve(struct volume *volume, unsigned tags, uint32_t bytes, struct error *error)
{
	/* Allocated first, because the buffers may take the last of the address space. */
	if (tags && !volume->striped)
		volume->striped = xcalloc(MAX_DEPTH, sizeof(*volume->striped));
	if (pass_through_transport.reserve(volume, tags, bytes, error))
		return -1;
	if (!tags) {
		stripe_release(volume);
		return 0;
	}
	for (struct striped_request *each = volume->striped; each < volume->striped + tags;
	     each++) {
		each->ungathered = false;
		if (each->size >= bytes)
			continue;
		free(each->data);
		each->data = calloc(1, bytes);
		if (!each->data)
			return fail_no_memory(error);
		each->size = bytes;
	}
	return 0;
}

unsigned stripe_place(const struct volume *volume, uint64_t lba, uint64_t *member_lba)
{
	uint64_t piece = lba / volume->stripe;
	unsigned member = piece % volume->count;

	*member_lba = volume->members[member]->guard.first +
		      piece / volume->count * volume->stripe + lba % volume->stripe;
	return member;
}

enum copy { COPY_NOTHING, SCATTER, GATHER };

static void split(struct volume *volume, unsigned tag, enum copy copy, struct request *parts)
{
	const struct striped_request *whole = &volume->striped[tag];
	size_t size = volume->block_size;

	for (uint32_t done = 0, blocks; done < whole->request.blocks; done += blocks) {
		uint64_t lba = whole->request.lba + done, member_lba;
		unsigned index = stripe_place(volume, lba, &member_lba);
		struct device *member = volume->members[index];
		struct request *part = &parts[index];

		blocks = MIN(whole->request.blocks - done, volume->stripe - lba % volume->stripe);
		if (!part->blocks)
			part->lba = member_lba;
		if (copy) {
			uint8_t *own = member->backend->transport->buffer(member->backend, tag) +
				       part->blocks * size;
			uint8_t *shared = whole->data + done * size;

			memcpy(copy == SCATTER ? own : shared, copy == SCATTER ? shared : own,
			       blocks * size);
		}
		part->blocks += blocks;
	}
}

static uint8_t *stripe_buffer(struct volume *volume, unsigned tag)
{
	struct striped_request *whole = &volume->striped[tag];

	if (whole->ungathered)
		split(volume, tag, GATHER, (struct request[MAX_MEMBERS]){{0}});
	whole->ungathered = false;
	return whole->data;
}

static int stripe_send(struct volume *volume, unsigned tag, const struct request *request,
		       struct error *error)
{
	struct striped_request *whole = &volume->striped[tag];
	struct request parts[MAX_MEMBERS] = {{0}};

	*whole = (struct striped_request){*request, .data = whole->data, .size = whole->size};
	split(volume, tag, kind_of_request(request)->direction == DATA_OUT ? SCATTER : COPY_NOTHING,
	      parts);
	for (unsigned i = 0; i < volume->count; i++) {
		if (kind_of_request(request)->has_range && !parts[i].blocks)
			continue;
		if (!kind_of_request(request)->has_range)
			parts[i].lba = request->lba;
		parts[i].operation = request->operation;
		parts[i].flags = request->flags;
		whole->abandoned = device_send(volume->members[i], tag, &parts[i], error);
		if (whole->abandoned)
			return -1;
		whole->pending++;
	}
	return 0;
}

/* Turns the members' completions into the volume's, in place. */
static int stripe_collect(struct volume *volume, struct completion *done, uint64_t *when,
			  struct error *error)
{
	int count = pass_through_transport.collect(volume, done, when, error), merged = 0;

	for (int i = 0; i < count; i++) {
		struct striped_request *whole = &volume->striped[done[i].tag];

		if (reply_outcome(&done[i].reply) > reply_outcome(&whole->reply))
			whole->reply = done[i].reply;
		if (--whole->pending || whole->abandoned)
			continue;
		whole->ungathered = reads_medium(&whole->request);
		done[merged++] = (struct completion){done[i].tag, 0, whole->reply};
	}
	return count < 0 ? -1 : merged;
}

const struct volume_transport stripe_transport = {
	.reserve = stripe_reserve,
	.buffer = stripe_buffer,
	.send = stripe_send,
	.collect = stripe_collect,
};
