/* Chooses the disk for --scratch, and makes its file. */
#include "cli/scratch.h"

#include "drive/linux/linux.h"
#include "drive/sim/sim.h"

static int check_options(const struct options *options, struct error *error)
{
	const struct plan *plan = &options->plan;

	if (options->serial_count)
		return fail(
			error, ERROR_USAGE,
			"--scratch writes to a file, and --destroy-data over the disk; give one");
	if (options->stripe || plan_asks(plan, ATTRIBUTE_WRITE_CACHE))
		return fail(error, ERROR_USAGE, "--%s needs the raw disk, so not --scratch",
			    options->stripe ? "stripe" : "write-cache");
	for (unsigned i = 0; i < options->operand_count; i++)
		if (sim_is_named(options->operands[i]))
			return fail(error, ERROR_USAGE,
				    "--scratch: a simulated drive has no file system; use "
				    "--destroy-data " SIM_SERIAL);
	return 0;
}

static bool is_among(const struct disk_set *set, const char *node)
{
	for (unsigned i = 0; i < set->count; i++)
		if (linux_same_disk(node, set->disks[i].node))
			return true;
	return false;
}

/* The file's writes load every disk behind it, and the run itself opens only one. */
static int check_members(const struct disk_set *set, struct error *error)
{
	for (unsigned i = 0; set->count > 1 && i < set->count; i++) {
		struct error cause, ignored;
		struct device *device = device_open(set->disks[i].node, 0, true, &cause);
		struct health health;

		if (device)
			device_health(device, &health);
		int status = device ? device_check_health(device, &health, &cause) : -1;

		if (device)
			device_close(device, &ignored);
		if (status)
			return fail(error, cause.kind, "%s: %s", set->disks[i].node, cause.message);
	}
	return 0;
}

int scratch_choose_disk(struct options *options, struct error *error)
{
	static struct disk_set set;
	static char *operands[1];

	if (!options->scratch)
		return 0;
	if (check_options(options, error))
		return -1;
	if (linux_scratch_disks(options->scratch, options->allow_degraded, &set, error)) {
		struct error cause = *error;

		return fail(error, cause.kind, "--scratch %.200s: %s", options->scratch,
			    cause.message);
	}
	for (unsigned i = 0; i < options->operand_count; i++)
		if (!is_among(&set, options->operands[i]))
			return fail(error, ERROR_USAGE, "--scratch %.200s is on %s, not on %.200s",
				    options->scratch, set.disks[0].block, options->operands[i]);
	if (!options->allow_degraded && check_members(&set, error))
		return -1;
	/* A file system on several disks is measured once, as a whole. */
	operands[0] = options->operand_count ? options->operands[0] : set.disks[0].node;
	options->operands = operands;
	options->operand_count = 1;
	return 0;
}

int scratch_open(struct job *job, struct error *error)
{
	const char *directory = job->set->options.scratch;
	struct conditions *conditions = &job->result->run.conditions;

	if (!directory)
		return 0;
	if (!job->set->kind.writes)
		return fail(error, ERROR_USAGE,
			    "--scratch applies to workloads that write, and there is none");
	if (volume_lacks_block_layer(&job->volume))
		return fail(error, ERROR_USAGE, "--scratch: %s",
			    volume_lacks_block_layer(&job->volume));
	if (volume_open_scratch(&job->volume, directory, &job->set->stop_signal, conditions, error))
		return -1;
	print_message(job->name,
		      "the writes go to an unnamed file of %s, at most a tenth of the free space; "
		      "it is freed when tagdepth ends",
		      size_text(conditions->scratch_bytes).text);
	return 0;
}
