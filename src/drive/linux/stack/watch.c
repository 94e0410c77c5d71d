/*
 * Looks at the stack during a run, and halts the load when an array loses a member, a scrub begins,
 * or a snapshot is taken under a scratch file. It has a thread, because a reading can wait for I/O.
 */
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "drive/linux/stack/readers.h"

enum { PERIOD_MS = 250 };

struct stack_watch {
	struct stack stack;
	struct layer_list loaded; /* all that lies on the disks which get the load */
	struct layer_list written; /* all that lies beneath the scratch file */
	bool allow_degraded;
	struct halt *halt;
	int wake; /* an eventfd that ends the thread */
	pthread_t thread;
	bool running;
};

static int check_array(struct layer *layer, bool allow_degraded, struct error *error)
{
	unsigned missing = layer->state.missing;

	layer->refresh(layer);
	/* A mirror's member may be failed and removed between two readings. */
	layer->state.degraded |= layer->state.missing > missing;
	if (layer_is_at_risk(layer) && !allow_degraded)
		return fail_private(
			error, ERROR_FAILED,
			"an array became degraded or began to rebuild during the run: %s. The load "
			"was ended; check the array's disks before anything else",
			layer_text(layer).text);
	if (layer->state.scrubbing)
		return fail_private(error, ERROR_FAILED,
				    "a check or scrub began during the run: %s",
				    layer_scrub_text(layer).text);
	return 0;
}

static int check_written(struct layer *layer, struct error *error)
{
	if (layer->kind->family != FAMILY_MAPPER)
		return 0;
	layer->refresh(layer);
	if (layer_has(layer, BEARS_SCRATCH))
		return 0;
	return fail_private(
		error, ERROR_FAILED,
		"a volume beneath the scratch file changed during the run: it is now %s",
		layer_kind_text(layer).text);
}

static int check(struct stack_watch *watch, struct error *error)
{
	for (size_t i = 0; i < watch->loaded.count; i++)
		if (layer_has(watch->loaded.items[i], LAYER_ARRAY) &&
		    check_array(watch->loaded.items[i], watch->allow_degraded, error))
			return -1;
	for (size_t i = 0; i < watch->written.count; i++)
		if (check_written(watch->written.items[i], error))
			return -1;
	return 0;
}

static void *keep_watch(void *context)
{
	struct stack_watch *watch = context;

	while (!check(watch, &watch->halt->error))
		if (poll(&(struct pollfd){watch->wake, POLLIN, 0}, 1, PERIOD_MS) > 0)
			return NULL;
	atomic_store(&watch->halt->raised, true);
	return NULL;
}

static bool can_change(const struct stack_watch *watch)
{
	bool found = false;

	for (size_t i = 0; i < watch->loaded.count; i++)
		found |= layer_has(watch->loaded.items[i], LAYER_ARRAY);
	for (size_t i = 0; i < watch->written.count; i++)
		found |= watch->written.items[i]->kind->family == FAMILY_MAPPER;
	return found;
}

static int find_layers(struct stack_watch *watch, const struct sg_device *device,
		       const char *scratch, struct error *error)
{
	struct layer_list direct = {0};
	struct scsi_table table;

	stack_read(&watch->stack);
	if (scratch) {
		struct layer *top = directory_layer(&watch->stack, scratch, false, error);

		if (!top)
			return -1;
		layers_beneath(top, &watch->written);
	}
	if (device->assumed_zfs)
		zfs_assume_member(&watch->stack, stack_disk(&watch->stack, device->sysfs));
	scsi_table_read(&table);
	layers_on_disk(&watch->stack, &table, device->sysfs, &direct);
	scsi_table_free(&table);
	layers_above_all(&direct, &watch->loaded);
	layers_above_all(&watch->written, &watch->loaded);
	free(direct.items);
	return 0;
}

static int start(struct sg_device *device, bool allow_degraded, const char *scratch,
		 struct error *error)
{
	watch_stop(device);
	if (backend_is_halted(&device->backend, error))
		return -1;
	struct stack_watch *watch = device->watch = xcalloc(1, sizeof(*watch));

	*watch = (struct stack_watch){.allow_degraded = allow_degraded,
				      .halt = &device->backend.halt,
				      .wake = eventfd(0, EFD_CLOEXEC)};
	if (find_layers(watch, device, scratch, error))
		return -1;
	if (!can_change(watch))
		return 0;
	watch->running =
		watch->wake >= 0 && !pthread_create(&watch->thread, NULL, keep_watch, watch);
	return watch->running ? 0
			      : fail(error, ERROR_FAILED,
				     "cannot start the thread that watches the disk's arrays");
}

int watch_disk(struct backend *backend, bool allow_degraded, struct error *error)
{
	return start(sg_device(backend), allow_degraded, NULL, error);
}

int watch_scratch(struct sg_device *device, const char *directory, struct error *error)
{
	return start(device, device->watch && device->watch->allow_degraded, directory, error);
}

void watch_stop(struct sg_device *device)
{
	struct stack_watch *watch = device->watch;

	if (!watch)
		return;
	if (watch->running) {
		eventfd_write(watch->wake, 1);
		pthread_join(watch->thread, NULL);
	}
	close(watch->wake);
	free(watch->loaded.items);
	free(watch->written.items);
	stack_free(&watch->stack);
	free(watch);
	device->watch = NULL;
}
