/* The kinds of layer, and what each is known to bear. */
#include <fnmatch.h>

#include "drive/linux/stack/readers.h"

#define BEARS_BOTH (BEARS_SCRATCH | BEARS_SETTINGS)
/* The block layer splits a file system's requests, whatever its type. */
#define FILES (LAYER_FILE_SYSTEM | BEARS_SETTINGS)

static const char fills_snapshot[] =
	"each write takes space in a snapshot, which is lost when it is full";
static const char fills_pool[] =
	"each write takes space in a pool, and a full pool fails the writes of all its volumes";
static const char fills_cache[] = "the writes would push other data out of the cache";
static const char fills_zfs[] = "ZFS writes each block to new space, which a snapshot can keep";

/* The first row that matches counts. Each family ends with a row for the types that are unknown. */
static const struct layer_kind kinds[] = {
	{FAMILY_SCSI_DISK, "thin", "a thin-provisioned logical unit of a storage array",
	 BEARS_SETTINGS | LAYER_DIRECT, fills_pool},
	{FAMILY_SCSI_DISK, "*", "a disk", BEARS_BOTH | LAYER_DIRECT, NULL},
	{FAMILY_PARTITION, "*", "a partition", BEARS_BOTH | LAYER_DIRECT, NULL},

	{FAMILY_BLOCK, "@(nvme|vd|xvd|mmcblk|pmem)*", "a disk", BEARS_BOTH | LAYER_DIRECT, NULL},
	{FAMILY_BLOCK, "loop-device", "a loop device", BEARS_BOTH, NULL},
	{FAMILY_BLOCK, "loop*", "a loop device on a file", BEARS_SETTINGS,
	 "the file may be sparse or share its blocks, so a write can fill the file system that "
	 "holds it"},
	{FAMILY_BLOCK, "bcache*", "a cached volume", BEARS_SETTINGS, fills_cache},
	{FAMILY_BLOCK, "zd[0-9]*", "a ZFS volume", BEARS_SETTINGS, fills_zfs},
	{FAMILY_BLOCK, "unraid", "a volume of an Unraid array", BEARS_SETTINGS,
	 "each write also loads the parity disks, and may load every other disk of the array"},
	{FAMILY_BLOCK, "*", "a block device of an unknown kind", 0, NULL},

	{FAMILY_MD, "@(raid+([0-9])|linear|container|inactive)", "an array",
	 BEARS_BOTH | LAYER_ARRAY, NULL},
	{FAMILY_MD, "*", "an md device of an unknown level", LAYER_ARRAY, NULL},

	{FAMILY_MAPPER, "linear", "a linear volume", BEARS_BOTH | LAYER_DIRECT, NULL},
	{FAMILY_MAPPER, "striped", "a striped volume", BEARS_BOTH, NULL},
	{FAMILY_MAPPER, "crypt", "an encrypted volume", BEARS_BOTH, NULL},
	{FAMILY_MAPPER, "integrity", "a volume with checksums", BEARS_BOTH, NULL},
	{FAMILY_MAPPER, "@(raid*|mirror)", "an array", BEARS_BOTH | LAYER_ARRAY, NULL},
	{FAMILY_MAPPER, "multipath", "a multipath map",
	 BEARS_BOTH | LAYER_DIRECT | LAYER_WHOLE_REQUESTS, NULL},
	{FAMILY_MAPPER, "snapshot-origin", "the origin of a snapshot", BEARS_SETTINGS,
	 fills_snapshot},
	{FAMILY_MAPPER, "snapshot?(-merge)", "a snapshot", BEARS_SETTINGS | LAYER_SHARES_ORIGIN,
	 fills_snapshot},
	{FAMILY_MAPPER, "thin", "a thin volume", BEARS_SETTINGS | LAYER_SHARES_ORIGIN, fills_pool},
	{FAMILY_MAPPER, "thin-pool", "a thin pool", BEARS_SETTINGS, fills_pool},
	{FAMILY_MAPPER, "vdo", "a deduplicating volume", BEARS_SETTINGS, fills_pool},
	{FAMILY_MAPPER, "?(write)cache", "a cached volume", BEARS_SETTINGS, fills_cache},
	{FAMILY_MAPPER, "verity", "a verified volume", BEARS_SETTINGS, "it is read-only"},
	{FAMILY_MAPPER, "unreadable", "a volume whose table /dev/mapper/control does not give", 0,
	 NULL},
	{FAMILY_MAPPER, "*", "a volume with an unknown target", 0, NULL},

	{FAMILY_POOL, "btrfs", "a btrfs file system", BEARS_BOTH | LAYER_ARRAY, NULL},
	{FAMILY_POOL, "zfs", "a ZFS pool", BEARS_SETTINGS | LAYER_ARRAY, fills_zfs},
	{FAMILY_POOL, "unraid", "an Unraid array", BEARS_SETTINGS | LAYER_ARRAY, NULL},
	{FAMILY_POOL, "*", "a pool of an unknown kind", 0, NULL},

	{FAMILY_MOUNT, "@(ext[234]|xfs)", "a file system", FILES | BEARS_SCRATCH | LAYER_DIRECT,
	 NULL},
	{FAMILY_MOUNT, "@(btrfs|f2fs)", "a file system", FILES | BEARS_SCRATCH, NULL},
	{FAMILY_MOUNT, "zfs", "a ZFS dataset", FILES, fills_zfs},
	{FAMILY_MOUNT, "overlay", "an overlay", FILES,
	 "the writes would go to its upper directory, whose file system cannot be told for "
	 "certain"},
	{FAMILY_MOUNT, "*", "a file system of an unknown type", FILES, NULL},
};

const struct layer_kind *layer_kind_of(enum layer_family family, const char *type)
{
	const struct layer_kind *kind = kinds;

	while (kind->family != family || fnmatch(kind->types, type, FNM_EXTMATCH))
		kind++;
	return kind;
}

void layer_set_type(struct layer *layer, enum layer_family family, const char *type)
{
	text_escape(layer->type, sizeof(layer->type), type, strlen(type));
	layer->kind = layer_kind_of(family, layer->type);
}

struct line layer_text(const struct layer *layer)
{
	const struct array_state *state = &layer->state;

	if (!layer_has(layer, LAYER_ARRAY))
		return format_line("%s", layer->title);
	return format_line(
		"%s (%s%s%s%s%s)", layer->title, layer->type, state->degraded ? ", degraded" : "",
		state->rebuilding ? ", rebuilding" : "", state->scrubbing ? ", being checked" : "",
		layer_is_at_risk(layer) || state->scrubbing ? "" : ", clean");
}

struct line layer_kind_text(const struct layer *layer)
{
	struct line line = format_line("%s, %s", layer->title, layer->kind->what);

	if (!strcmp(layer->kind->types, "*") && *layer->type &&
	    strcmp(layer->type, layer->title) != 0)
		TEXT_ADD(line.text, " (%s)", layer->type);
	return line;
}

struct line layer_scrub_text(const struct layer *layer)
{
	return format_line("%s. Wait for it to end, or pause it with \"%s\"",
			   layer_text(layer).text, layer->pause);
}

int check_array_state(const char *degraded, const char *scrub, struct error *error)
{
	if (*degraded)
		return fail(error, ERROR_UNSAFE,
			    "refusing to load a member of a degraded or rebuilding array, %s: one "
			    "more failure could lose its data. Wait until it is clean, or add "
			    "--allow-degraded",
			    degraded);
	return *scrub ? fail(error, ERROR_UNSAFE,
			     "nothing was measured, because a check or scrub is running: %s", scrub)
		      : 0;
}
