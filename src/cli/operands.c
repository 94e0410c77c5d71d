/* Turns the names that people know disks by into the disks' nodes. */
#include "cli/operands.h"

#include "core/text.h"
#include "drive/linux/linux.h"
#include "drive/sim/sim.h"

struct operands {
	char *names[MAX_NAMED_DISKS];
	const char *given[MAX_NAMED_DISKS]; /* the word that each name came from */
	struct named_disk disks[MAX_NAMED_DISKS]; /* filled in where the two differ */
	unsigned count;
};

static int add(struct operands *all, char *word, const struct named_disk *disk, struct error *error)
{
	if (all->count == MAX_NAMED_DISKS)
		return fail(error, ERROR_USAGE, "brings the disks to over %d; name fewer",
			    MAX_NAMED_DISKS);
	if (disk)
		all->disks[all->count] = *disk;
	all->names[all->count] = disk ? all->disks[all->count].node : word;
	all->given[all->count++] = word;
	return 0;
}

static int expand(struct operands *all, char *word, bool destroys, struct error *error)
{
	struct disk_set set;
	int found = sim_is_named(word) ? 0 : linux_disks_behind(word, &set, error);

	if (found <= 0)
		return found ? -1 : add(all, word, NULL, error);
	if (destroys)
		return fail(error, ERROR_UNSAFE,
			    "refusing to write: --destroy-data takes only a disk's own node, and "
			    "no mount point, volume or ATA port. 'tagdepth list' shows the nodes. "
			    "Nothing was written");
	if (*set.others)
		print_message(word, "leaving out what is not a SCSI, SATA or USB disk: %s",
			      set.others);
	for (unsigned i = 0; i < set.count; i++)
		if (add(all, word, &set.disks[i], error))
			return -1;
	return 0;
}

static void say_disks(const struct operands *all, const unsigned *chosen, const char *word)
{
	bool said[MAX_NAMED_DISKS] = {false};
	char disks[LONGEST_TEXT] = "";

	for (unsigned i = 0; i < all->count; i++) {
		unsigned path = chosen[i];

		if (all->given[i] != word || said[path])
			continue;
		said[path] = true;
		if (all->names[i] == word && path != i)
			print_message(word, "is the same disk as %s, and counts once",
				      all->names[path]);
		if (all->names[i] == word)
			continue;
		TEXT_LIST(disks, "%s", all->names[path]);
		if (*all->disks[path].block)
			TEXT_ADD(disks, " (%s)", all->disks[path].block);
	}
	if (*disks)
		print_message(word, "stands for %s", disks);
}

int operands_expand(struct options *options, bool destroys)
{
	static struct operands all;
	unsigned chosen[MAX_NAMED_DISKS], kept = 0;
	struct error error;

	all = (struct operands){0};
	for (unsigned i = 0; i < options->operand_count; i++)
		if (expand(&all, options->operands[i], destroys, &error))
			return print_error(options->operands[i], &error);
	linux_choose_paths((const char *const *)all.names, all.count, chosen);
	for (unsigned i = 0; i < options->operand_count; i++)
		say_disks(&all, chosen, options->operands[i]);
	for (unsigned i = 0; i < all.count; i++)
		if (chosen[i] == i)
			all.names[kept++] = all.names[i];
	options->operands = all.names;
	options->operand_count = kept;
	return 0;
}
