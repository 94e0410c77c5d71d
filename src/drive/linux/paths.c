/* Tells a second path to one disk from another disk that has the same names. */
#include <stdlib.h>
#include <string.h>

#include "cdb/ata_reply.h"
#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/internal.h"

static void read_entry(const char *sysfs, struct scsi_entry *entry)
{
	*entry = (struct scsi_entry){.sysfs = xcheck(strdup(sysfs))};
	sysfs_text(sysfs, "wwid", entry->wwid, sizeof(entry->wwid));
}

void scsi_table_read(struct scsi_table *table)
{
	char sysfs[PATH_MAX];
	glob_t devices;
	size_t count = sysfs_glob(linux_root(), "sys/class/scsi_device/*/device", &devices);

	*table = (struct scsi_table){.entries = xcalloc(count + 1, sizeof(*table->entries))};
	for (size_t i = 0; i < count; i++)
		if (realpath(devices.gl_pathv[i], sysfs))
			read_entry(sysfs, &table->entries[table->count++]);
	globfree(&devices);
}

void scsi_table_free(struct scsi_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->entries[i].sysfs);
	free(table->entries);
}

struct scsi_entry *scsi_table_find(const struct scsi_table *table, const char *sysfs)
{
	for (size_t i = 0; i < table->count; i++)
		if (!strcmp(table->entries[i].sysfs, sysfs))
			return &table->entries[i];
	return NULL;
}

static void read_multipath_map(struct scsi_entry *entry)
{
	char uuid[sizeof(entry->map)];
	glob_t holders;

	for (size_t i = sysfs_glob(entry->sysfs, "block/*/holders/*/dm", &holders); i--;)
		if (sysfs_text(holders.gl_pathv[i], "uuid", uuid, sizeof(uuid)) &&
		    !strncmp(uuid, "mpath-", 6))
			TEXT_SET(entry->map, "%s", uuid);
	globfree(&holders);
}

static void read_details(struct scsi_entry *entry)
{
	struct host_view view;

	if (entry->has_details)
		return;
	view_from_sysfs(entry->sysfs, &view);
	read_kept_serial(entry->sysfs, entry->serial);
	read_multipath_map(entry);
	TEXT_SET(entry->model, "%s", view.inquiry.model);
	entry->bytes = view.bytes;
	entry->ata = view.path.bus == BUS_SATA;
	entry->single_path = view.path.libata || path_is_usb(&view.path);
	entry->has_details = true;
}

/* An NAA or EUI name has a maker's id of six digits, and then a number that the maker assigns.
 * Firmware that was given no name leaves one of them all 0 or all f. */
static bool is_placeholder(const char *wwid)
{
	enum { PREFIX = 4, MAKER = 6, SHORTEST = 16 };
	bool naa = !strncmp(wwid, "naa.", PREFIX);

	if ((!naa && strncmp(wwid, "eui.", PREFIX) != 0) || strlen(wwid) < PREFIX + SHORTEST)
		return false;
	/* NAA 2 has three more digits before the maker's id. NAA 3 is local, and has no such id. */
	const char *maker = wwid + PREFIX + (!naa ? 0 : wwid[PREFIX] == '2' ? 4 : 1);
	const char *number = maker + MAKER;

	if (naa && wwid[PREFIX] == '3')
		number = maker;
	else if (strspn(maker, "0") >= MAKER || strspn(maker, "f") >= MAKER)
		return true;
	return !number[strspn(number, "0")] || !number[strspn(number, "f")];
}

static bool differ(const char *one, const char *other)
{
	return *one && *other && strcmp(one, other) != 0;
}

enum path_match match_paths(struct scsi_entry *one, struct scsi_entry *other)
{
	if (!strcmp(one->sysfs, other->sysfs))
		return MATCH_SAME_DISK;
	if (!*one->wwid || strcmp(one->wwid, other->wwid) != 0)
		return MATCH_OTHER_DISK;
	read_details(one);
	read_details(other);
	if (*one->map && !strcmp(one->map, other->map))
		return MATCH_SAME_DISK;
	if (one->single_path || other->single_path)
		return MATCH_OTHER_DISK;
	bool other_serial = differ(one->serial, other->serial);

	if (is_placeholder(one->wwid))
		return other_serial || differ(one->model, other->model) ||
				       (one->bytes && other->bytes && one->bytes != other->bytes)
			       ? MATCH_OTHER_DISK
			       : MATCH_POSSIBLE;
	/* Cheap SATA drives share names that look assigned. A storage array may give each of its
	 * controllers a serial number. */
	if (other_serial)
		return one->ata && other->ata ? MATCH_OTHER_DISK : MATCH_POSSIBLE;
	/* A t10 name is made from the serial number, and so does not prove a second path. */
	return strncmp(one->wwid, "t10.", 4) != 0 ? MATCH_SAME_DISK : MATCH_POSSIBLE;
}

static int path_rank(const char *sysfs)
{
	char state[16], access[24];

	sysfs_text(sysfs, "state", state, sizeof(state));
	sysfs_text(sysfs, "access_state", access, sizeof(access));
	if (strcmp(state, "running") != 0)
		return 0;
	if (!*access || !strcmp(access, "active/optimized"))
		return 3;
	return !strcmp(access, "active/non-optimized") ? 2 : 1;
}

void linux_choose_paths(const char *const *names, unsigned count, unsigned *chosen)
{
	struct scsi_entry *entries = xcalloc(count + 1, sizeof(*entries));
	char sysfs[PATH_MAX];
	struct error ignored;

	for (unsigned i = 0; i < count; i++) {
		chosen[i] = i;
		if (linux_locate(names[i], sysfs, &ignored))
			continue;
		read_entry(sysfs, &entries[i]);
		for (unsigned earlier = 0; earlier < i && chosen[i] == i; earlier++)
			if (chosen[earlier] == earlier && entries[earlier].sysfs &&
			    match_paths(&entries[earlier], &entries[i]) == MATCH_SAME_DISK)
				chosen[i] = earlier;
		unsigned rival = chosen[i];

		if (rival != i && path_rank(sysfs) > path_rank(entries[rival].sysfs))
			for (unsigned each = 0; each <= i; each++)
				chosen[each] = chosen[each] == rival ? i : chosen[each];
	}
	scsi_table_free(&(struct scsi_table){entries, count});
}

bool linux_same_disk(const char *name, const char *other)
{
	unsigned chosen[2];

	linux_choose_paths((const char *const[]){name, other}, 2, chosen);
	return chosen[0] == chosen[1];
}

static bool may_have_serial(const char *other, const char *serial, const char *bridge)
{
	uint8_t page[ATA_INFORMATION_SIZE];
	size_t length = sysfs_bytes(other, "vpd_pg89", page, sizeof(page));
	struct host_view view = {0};
	char kept[SERIAL_SIZE];
	struct ata_identity ata;
	struct bytes identify;
	bool libata;

	if (parse_ata_information((struct bytes){page, length}, &libata, &identify) &&
	    parse_identify(identify, &ata) && !strcmp(ata.serial, serial))
		return true;
	read_kept_serial(other, kept);
	if (*kept || !*bridge)
		return !strcmp(kept, serial);
	/* usb-storage keeps no serial number, so any bridge of the same make may give this one. */
	view_adapter(other, &view);
	return !strcmp(bridge, view.path.bridge);
}

bool serial_is_shared(const char *sysfs, const char *serial, bool from_drive)
{
	struct scsi_table table;
	struct scsi_entry own;
	struct host_view view;
	bool shared = false;

	view_from_sysfs(sysfs, &view);
	read_entry(sysfs, &own);
	scsi_table_read(&table);
	for (size_t i = 0; i < table.count && !shared; i++) {
		struct scsi_entry *other = &table.entries[i];

		shared = is_disk(other->sysfs) && match_paths(&own, other) != MATCH_SAME_DISK &&
			 may_have_serial(other->sysfs, serial, from_drive ? "" : view.path.bridge);
	}
	scsi_table_free(&table);
	free(own.sysfs);
	return shared;
}
