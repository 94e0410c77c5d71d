/* Applies settings, buffers and counters to all the drives of a volume. */
#include "drive/device/volume.h"

#include "core/text.h"

static int add_member(struct volume *volume, struct device *device, struct error *error)
{
	const struct device *first = volume->members[0];
	uint32_t alignment = device->drive.physical_block_size / device->drive.block_size;

	if (volume->count && (device->drive.block_size != volume->block_size ||
			      device->drive.simulated != first->drive.simulated))
		return fail(error, ERROR_USAGE,
			    "a stripe's drives must have one block size, and be all real or all "
			    "simulated");
	if (volume->count)
		device->backend->transport->join(device->backend, first->backend, volume->count);
	volume->members[volume->count++] = device;
	volume->alignment = MAX(volume->alignment, alignment);
	volume->max_transfer = MIN(volume->max_transfer, device->path.max_transfer);
	volume->depth_limit = MIN(volume->depth_limit, device->path.depth_limit);
	volume->capacity += device->drive.blocks;
	volume->in_use |= device->in_use;
	volume->queues &=
		device->path.libata ? device->path.ncq == STATE_ON : !device->ata_commands;
	volume->can_stop_queuing &= device_can_stop_queuing(device);
	volume->fua_reads &= device->fua_reads;
	return 0;
}

int volume_init(struct volume *volume, struct device *const *devices, unsigned count,
		uint32_t stripe, struct error *error)
{
	uint64_t shortest = UINT64_MAX;

	*volume = (struct volume){.transport = stripe ? &stripe_transport : &pass_through_transport,
				  .first = devices[0]->guard.first,
				  .end = devices[0]->guard.end,
				  .block_size = devices[0]->drive.block_size,
				  .max_transfer = MAX_TRANSFER,
				  .depth_limit = MAX_DEPTH,
				  .stripe = stripe,
				  .queues = true,
				  .can_stop_queuing = true,
				  .fua_reads = true};
	for (unsigned i = 0; i < count; i++) {
		if (add_member(volume, devices[i], error))
			return -1;
		shortest = MIN(shortest, devices[i]->guard.end - devices[i]->guard.first);
	}
	if (stripe) {
		volume->first = 0;
		volume->end = shortest / stripe * stripe * count;
	}
	return volume->end ? 0 : fail(error, ERROR_USAGE, "--stripe is larger than the range");
}

static int reserve_members(struct volume *volume, unsigned tags, uint32_t bytes,
			   struct error *error)
{
	for (unsigned i = 0; i < volume->count; i++) {
		struct backend *backend = volume->members[i]->backend;

		if (backend->transport->reserve(backend, tags, bytes, error))
			return -1;
	}
	return 0;
}

static uint8_t *member_buffer(struct volume *volume, unsigned tag)
{
	struct backend *backend = volume->members[0]->backend;

	return backend->transport->buffer(backend, tag);
}

static int send_to_member(struct volume *volume, unsigned tag, const struct request *request,
			  struct error *error)
{
	return device_send(volume->members[0], tag, request, error);
}

static int collect_members(struct volume *volume, struct completion *done, uint64_t *when,
			   struct error *error)
{
	struct backend *backend = volume->members[0]->backend;
	int count = backend->transport->collect(backend, done, when, error);

	for (int i = 0; i < count; i++)
		device_count(volume->members[done[i].member], &done[i].reply);
	return count;
}

const struct volume_transport pass_through_transport = {
	.reserve = reserve_members,
	.buffer = member_buffer,
	.send = send_to_member,
	.collect = collect_members,
};

int volume_read_counts(struct volume *volume, struct kernel_counts *counts, struct error *error)
{
	*counts = (struct kernel_counts){0};
	for (unsigned i = volume->count; i--;) {
		struct kernel_counts own;

		if (device_read_counts(volume->members[i], &own, error))
			return -1;
		counts->extra_done += own.extra_done;
		counts->extra_failed += own.extra_failed;
		counts->cpu_time = own.cpu_time;
	}
	block_path_correct_counts(volume, counts);
	return 0;
}

int volume_check_settings(struct volume *volume, bool retried, bool failed, struct error *error)
{
	for (unsigned i = 0; i < volume->count; i++)
		if (device_check_depth(volume->members[i], retried, error) ||
		    device_check_queue(volume->members[i], error) ||
		    (failed && device_check_ncq(volume->members[i], error)))
			return -1;
	return 0;
}

int volume_apply(struct volume *volume, const struct setup *setup, struct error *error)
{
	for (unsigned i = 0; i < volume->count; i++)
		if (device_set_queuing(volume->members[i], setup->queuing, error) ||
		    device_try_settings(volume->members[i], setup, error) ||
		    device_set_write_cache(volume->members[i], setup->write_cache, error))
			return -1;
	return 0;
}

void volume_users(const struct volume *volume, char *text, size_t size)
{
	*text = '\0';
	for (unsigned i = 0; i < volume->count && !*text; i++) {
		const struct device *device = volume->members[i];
		struct usage usage;

		device->backend->host->usage(device->backend, &usage);
		text_set(text, size, "%s", *usage.users ? usage.users : device->usage.users);
	}
}
