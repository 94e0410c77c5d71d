/* Changes a disk's scheduler, queue limits and switches for a moment, and puts them back. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/text.h"
#include "drive/linux/block_internal.h"

/* From the disk's queue folder to its device's. */
#define DEVICE_FOLDER "../device/"

bool queue_file_read(int queue, const char *name, char value[SAVED_VALUE_SIZE])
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

static bool holds_value(int queue, const char *name, const char *wanted)
{
	char value[SAVED_VALUE_SIZE];

	return queue_file_read(queue, name, value) && !strcmp(value, wanted);
}

bool queue_file_write(int queue, const char *name, const char *wanted)
{
	if (holds_value(queue, name, wanted))
		return true;
	int fd = openat(queue, name, O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, wanted, strlen(wanted)) > 0;
	int cause = errno;

	close(fd);
	errno = cause;
	return written;
}

/* Older kernels have some switches without the file that says whether they are supported. */
static enum switch_state view_switch(const char *sysfs, enum setting setting, struct path *path)
{
	const struct setting_kind *kind = &setting_kinds[setting];
	char state[8], supported[8];

	path->sas_names |= kind->has_sas_name &&
			   !access(format_line("%s/sas_%s", sysfs, kind->name).text, F_OK);
	if (!sysfs_text(sysfs, setting_file(setting, kind->name, path).text, state, sizeof(state)))
		return SWITCH_AS_FOUND;
	sysfs_text(sysfs, setting_file(setting, kind->supported_by, path).text, supported,
		   sizeof(supported));
	return *supported == '0' ? SWITCH_UNSUPPORTED : *state == '1' ? SWITCH_ON : SWITCH_OFF;
}

void view_queue_settings(const char *sysfs, struct path *path)
{
	char folder[PATH_MAX], value[SAVED_VALUE_SIZE];
	glob_t policy, ranges;

	TEXT_SET(folder, "%s/block/%s/queue", sysfs, path->block);
	int queue = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);

	queue_file_read(queue, "scheduler", value);
	close(queue);
	text_escape(path->scheduler, sizeof(path->scheduler), value, strlen(value));
	path->nr_requests = sysfs_number(folder, "nr_requests");
	for_each_setting (setting)
		if (is_queue_limit(setting))
			*queue_limit_in(path, setting) =
				sysfs_number(folder, setting_names[setting]);
	for_each_setting (setting)
		if (setting_kinds[setting].supported_by)
			path->switches.of[setting] = view_switch(sysfs, setting, path);
	path->real_time_refused = can_be_switched(path, SETTING_PRIORITY) && !may_use_real_time();
	path->access_ranges = sysfs_glob(folder, "independent_access_ranges/*", &ranges);
	globfree(&ranges);
	if (sysfs_glob(sysfs, "../../scsi_host/host*", &policy))
		sysfs_text(policy.gl_pathv[0], "link_power_management_policy", path->link_power,
			   sizeof(path->link_power));
	globfree(&policy);
}

static struct saved_file *save_value(int queue, const char *name, enum setting setting,
				     struct saved_queue *saved)
{
	struct saved_file *file = &saved->files[saved->count];

	*file = (struct saved_file){.setting = setting, .lock = -1};
	TEXT_SET(file->name, "%s", name);
	if (!queue_file_read(queue, name, file->value))
		return NULL;
	memcpy(file->left, file->value, sizeof(file->left));
	saved->count++;
	return file;
}

/* Two runs on the disks of one volume would each take the other's value for the one to restore. */
static void save_volume(const struct upper_volume *volume, struct saved_queue *saved)
{
	struct line name = volume_read_ahead_file(volume);
	int lock = open(name.text, O_RDONLY | O_CLOEXEC);
	struct saved_file *file =
		flock(lock, LOCK_EX | LOCK_NB)
			? NULL
			: save_value(AT_FDCWD, name.text, SETTING_READ_AHEAD, saved);

	if (file)
		file->lock = lock;
	else
		close(lock);
}

const char *const reset_by_scheduler[] = {"nr_requests", "wbt_lat_usec", NULL};

void save_tunables(int queue, const char *folder, struct saved_queue *saved)
{
	size_t room = COUNT_OF(saved->files) - (COUNT_OF(reset_by_scheduler) - 1) - SETTING_COUNT -
		      MAX_UPPER_VOLUMES;
	glob_t tunables;

	sysfs_glob(folder, "iosched/*", &tunables);
	for (size_t i = 0; i < MIN(tunables.gl_pathc, room); i++)
		save_value(queue,
			   format_phrase("iosched%s", strrchr(tunables.gl_pathv[i], '/')).text,
			   SETTING_NONE, saved);
	globfree(&tunables);
	for (const char *const *name = reset_by_scheduler; *name; name++)
		save_value(queue, *name, SETTING_NONE, saved);
}

struct phrase file_from_queue(enum setting setting, bool sas_names)
{
	if (!strcmp(setting_kinds[setting].folder, "queue"))
		return format_phrase("%s", setting_names[setting]);
	return format_phrase("../%s", setting_attribute(setting, sas_names).text);
}

static void save_queue(const struct sg_device *device, struct saved_queue *saved)
{
	const struct path *path = &device->view.path;
	char folder[PATH_MAX];

	TEXT_SET(folder, "%s/block/*/queue", device->sysfs);
	save_value(device->queue, "scheduler", SETTING_SCHEDULER, saved);
	save_tunables(device->queue, folder, saved);
	for_each_setting (setting)
		if (is_queue_limit(setting))
			save_value(device->queue, setting_names[setting], setting, saved);
	for_each_setting (setting)
		if (can_be_switched(path, setting))
			save_value(device->queue, file_from_queue(setting, path->sas_names).text,
				   setting, saved);
	for (unsigned i = 0; i < device->read_ahead.count; i++)
		save_volume(&device->read_ahead.volumes[i], saved);
}

/* Whether a write to `written` can change `file`, which comes after it. */
static bool follows(const struct saved_file *file, const struct saved_file *written)
{
	return written->setting == SETTING_SCHEDULER
		       ? file->setting == SETTING_NONE
		       : written->setting == SETTING_MAX_SECTORS && file->lock < 0;
}

/* A value that someone else has set becomes the one to restore. Returns whether there was one. */
static bool adopt_change(int queue, struct saved_queue *saved, struct saved_file *file)
{
	char value[SAVED_VALUE_SIZE];

	if (file->unsure || !*file->value || !queue_file_read(queue, file->name, value) ||
	    !strcmp(value, file->left))
		return false;
	memcpy(file->value, value, sizeof(value));
	memcpy(file->left, value, sizeof(value));
	/* The saved tunables were those of another scheduler. */
	for (struct saved_file *later = file + 1; later < saved->files + saved->count; later++)
		if (file->setting == SETTING_SCHEDULER && follows(later, file))
			*later->value = '\0';
	saved->overruled = true;
	return true;
}

/* Writes a file, and records what that leaves in it and in those that follow from it. */
static bool change_value(int queue, struct saved_queue *saved, struct saved_file *file,
			 const char *wanted)
{
	struct saved_file *end = saved->files + saved->count;
	char value[SAVED_VALUE_SIZE];

	/* A volume may have been removed, and a tunable goes with its scheduler. */
	if (!*wanted || !queue_file_read(queue, file->name, value) ||
	    (!file->unsure && !strcmp(value, wanted)))
		return true;
	for (struct saved_file *each = file; each < end; each++)
		each->unsure |= each == file || follows(each, file);
	bool written = queue_file_write(queue, file->name, wanted);
	int cause = errno;

	/* The kernel reports success for cdl_enable even where libata has refused it. */
	if (written && setting_kinds[file->setting].supported_by &&
	    !holds_value(queue, file->name, wanted)) {
		written = false;
		cause = EINVAL;
	}
	for (struct saved_file *each = file; each < end; each++) {
		if (each != file && !follows(each, file))
			continue;
		/* A switch of scheduler takes long enough for another to be waiting behind it. */
		if (written && each->setting == SETTING_SCHEDULER)
			memmove(each->left, wanted, strlen(wanted) + 1);
		else
			queue_file_read(queue, each->name, each->left);
		each->unsure = false;
	}
	errno = cause;
	return written;
}

/* All are looked at first, since a write to one can hide a change in another. */
static struct saved_file *adopt_changes(int queue, struct saved_queue *saved)
{
	struct saved_file *first = NULL;

	for (struct saved_file *file = saved->files; file < saved->files + saved->count; file++)
		if (adopt_change(queue, saved, file) && !first)
			first = file;
	return first;
}

bool turns_switch_off(enum setting setting, const char *wanted)
{
	return setting_kinds[setting].supported_by && !strcmp(wanted, switch_names[SWITCH_OFF]);
}

void restore_queue(int queue, struct saved_queue *saved)
{
	adopt_changes(queue, saved);
	for (struct saved_file *file = saved->files; file < saved->files + saved->count; file++)
		if (turns_switch_off(file->setting, file->value))
			change_value(queue, saved, file, file->value);
	for (struct saved_file *file = saved->files; file < saved->files + saved->count; file++)
		change_value(queue, saved, file, file->value);
}

void release_queue(struct saved_queue *saved)
{
	for (unsigned i = 0; i < saved->count; i++)
		close(saved->files[i].lock);
}

void keep_read_ahead(const struct sg_device *device, char kept[SAVED_VALUE_SIZE])
{
	queue_file_read(device->queue, "read_ahead_kb", kept);
}

void undo_rescan(const struct sg_device *device, const char *kept)
{
	char value[SAVED_VALUE_SIZE];

	if (*kept && queue_file_read(device->queue, "read_ahead_kb", value) &&
	    strtoul(value, NULL, 10) > strtoul(kept, NULL, 10))
		queue_file_write(device->queue, "read_ahead_kb", kept);
}

void rescan_disk(const struct sg_device *device)
{
	char kept[SAVED_VALUE_SIZE];

	keep_read_ahead(device, kept);
	attribute_write(device->attributes[ATTR_RESCAN], 1);
	undo_rescan(device, kept);
}

static struct phrase wanted_value(const struct saved_file *file,
				  const struct queue_settings *settings)
{
	unsigned value = settings->of[file->setting];

	/* Another scheduler is tried with its own defaults, as the user would get it. */
	if (!file->setting && settings->scheduler)
		return (struct phrase){""};
	if (!value || (file->lock >= 0 && value > strtoul(file->value, NULL, 10)))
		return format_phrase("%s", file->value);
	return setting_value(file->setting, value);
}

static const char *shown_name(const struct saved_file *file)
{
	return file->name + (setting_kinds[file->setting].supported_by ? strlen(DEVICE_FOLDER) : 0);
}

static int give_way(int queue, struct saved_queue *saved, const struct saved_file *changed,
		    struct error *error)
{
	restore_queue(queue, saved);
	return fail(
		error, ERROR_FAILED,
		"%s was changed to %s during the run, and not by tagdepth; that value stays, and "
		"the other settings have been put back",
		shown_name(changed), changed->value);
}

int block_set_queue(struct backend *backend, const struct queue_settings *settings,
		    struct error *error)
{
	struct sg_device *device = sg_device(backend);
	struct saved_queue *saved = guardian_saved_queue(device);
	struct queue_settings but_depth = *settings;

	but_depth.queue_depth = 0;
	/* Each write waits until the queue is empty, so after a lost command the guardian
	 * does it. */
	if (device->in_flight || saved->overruled)
		return 0;
	if (!saved->count && !changes_nothing(&but_depth))
		save_queue(device, saved);
	const struct saved_file *changed = adopt_changes(device->queue, saved);

	if (changed)
		return give_way(device->queue, saved, changed, error);
	for (struct saved_file *file = saved->files; file < saved->files + saved->count; file++)
		if (turns_switch_off(file->setting, wanted_value(file, settings).text))
			change_value(device->queue, saved, file, switch_names[SWITCH_OFF]);
	for (struct saved_file *file = saved->files; file < saved->files + saved->count; file++) {
		struct phrase wanted = wanted_value(file, settings);

		/* The writes before this one may have taken a while. */
		if (adopt_change(device->queue, saved, file))
			return give_way(device->queue, saved, file, error);
		if (!change_value(device->queue, saved, file, wanted.text))
			return fail(error, errno == EINVAL ? ERROR_USAGE : ERROR_FAILED,
				    "cannot set %s to %s: %s", shown_name(file), wanted.text,
				    strerror(errno));
	}
	return 0;
}
