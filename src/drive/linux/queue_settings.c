/* Changes a disk's scheduler, command size and read-ahead for a moment, and puts them back. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"
#include "drive/linux/block_internal.h"

/* Of a file that lists choices, this gives the one in brackets. */
static bool read_value(int queue, const char *name, char value[SAVED_VALUE_SIZE])
{
	char text[128];
	int fd = openat(queue, name, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	close(fd);
	text[MAX(length, 0)] = '\0';
	const char *bracket = strchr(text, '['), *start = bracket ? bracket + 1 : text;
	size_t size = MIN(strcspn(start, "]\n"), SAVED_VALUE_SIZE - 1);

	memcpy(value, start, size);
	value[size] = '\0';
	return size > 0;
}

static bool set_value(int queue, const char *name, const char *wanted)
{
	char value[SAVED_VALUE_SIZE];

	if (read_value(queue, name, value) && !strcmp(value, wanted))
		return true;
	int fd = openat(queue, name, O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, wanted, strlen(wanted)) > 0;
	int cause = errno;

	close(fd);
	errno = cause;
	return written;
}

void view_queue_settings(const char *sysfs, struct path *path)
{
	char folder[PATH_MAX], value[SAVED_VALUE_SIZE];
	glob_t policy;

	TEXT_SET(folder, "%s/block/%s/queue", sysfs, path->block);
	int queue = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);

	read_value(queue, "scheduler", value);
	close(queue);
	text_escape(path->scheduler, sizeof(path->scheduler), value, strlen(value));
	path->nr_requests = sysfs_number(folder, "nr_requests");
	for_each_setting (setting)
		if (is_queue_limit(setting))
			*queue_limit_in(path, setting) =
				sysfs_number(folder, setting_names[setting]);
	if (sysfs_glob(sysfs, "../../scsi_host/host*", &policy))
		sysfs_text(policy.gl_pathv[0], "link_power_management_policy", path->link_power,
			   sizeof(path->link_power));
	globfree(&policy);
}

static void save_value(int queue, const char *name, struct saved_queue *saved)
{
	if (saved->count == COUNT_OF(saved->files))
		return;
	TEXT_SET(saved->files[saved->count].name, "%s", name);
	saved->count += read_value(queue, name, saved->files[saved->count].value);
}

/* In the order of restoring. A new scheduler resets nr_requests, its own tunables and writeback
 * throttling. */
static void save_queue(const struct sg_device *device, struct saved_queue *saved)
{
	static const char *const later[] = {"nr_requests", "wbt_lat_usec"};
	glob_t tunables;

	saved->count = 0;
	save_value(device->queue, "scheduler", saved);
	sysfs_glob(device->sysfs, "block/*/queue/iosched/*", &tunables);
	for (size_t i = 0;
	     i < MIN(tunables.gl_pathc, COUNT_OF(saved->files) - COUNT_OF(later) - SETTING_COUNT);
	     i++)
		save_value(device->queue,
			   format_phrase("iosched%s", strrchr(tunables.gl_pathv[i], '/')).text,
			   saved);
	globfree(&tunables);
	for (size_t i = 0; i < COUNT_OF(later); i++)
		save_value(device->queue, later[i], saved);
	for_each_setting (setting)
		if (is_queue_limit(setting))
			save_value(device->queue, setting_names[setting], saved);
}

void restore_queue(int queue, struct saved_queue *saved)
{
	for (unsigned i = 0; saved->changed && i < saved->count; i++)
		set_value(queue, saved->files[i].name, saved->files[i].value);
	saved->changed = false;
}

void rescan_disk(const struct sg_device *device)
{
	struct saved_queue kept = {.changed = true, .count = 1, .files = {{"read_ahead_kb", ""}}};

	kept.count = read_value(device->queue, kept.files->name, kept.files->value);
	attribute_write(device->attributes[ATTR_RESCAN], 1);
	restore_queue(device->queue, &kept);
}

/* SETTING_NONE for a file that only follows the scheduler. */
static enum setting setting_of(const char *name)
{
	return MAX(SETTING_NONE, name_index(setting_names, name));
}

int block_set_queue(struct backend *backend, const struct queue_settings *settings,
		    struct error *error)
{
	struct sg_device *device = sg_device(backend);
	struct saved_queue *saved = guardian_saved_queue(device);
	struct queue_settings but_depth = *settings;

	but_depth.queue_depth = 0;
	bool changes = !changes_nothing(&but_depth);

	/* Each write waits until the queue is empty, so after a lost command the guardian
	 * does it. */
	if (device->in_flight || (!changes && !saved->changed))
		return 0;
	if (!saved->changed)
		save_queue(device, saved);
	saved->changed = true;
	for (unsigned i = 0; i < saved->count; i++) {
		const char *name = saved->files[i].name;
		enum setting setting = setting_of(name);
		struct phrase wanted = settings->of[setting]
					       ? setting_value(setting, settings->of[setting])
					       : (struct phrase){""};

		/* Another scheduler is tried with its own defaults, as the user would get it. */
		if (!*wanted.text && settings->scheduler && !is_queue_limit(setting))
			continue;
		if (!set_value(device->queue, name,
			       *wanted.text ? wanted.text : saved->files[i].value))
			return fail(error, errno == EINVAL ? ERROR_USAGE : ERROR_FAILED,
				    "cannot set %s to %s: %s", name,
				    *wanted.text ? wanted.text : saved->files[i].value,
				    strerror(errno));
	}
	saved->changed = changes;
	return 0;
}
