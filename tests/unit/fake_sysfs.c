#include "tests/unit/fake_sysfs.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[PATH_MAX];

const char *tree_root(void)
{
	return root;
}

const char *place(const char *folder, const char *name)
{
	static char path[PATH_MAX];

	TEXT_SET(path, "%s/%s/%s", root, folder, name);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	return path;
}

void put_bytes(const char *folder, const char *name, const void *data, size_t length)
{
	FILE *file = fopen(place(folder, name), "we");

	check(file && fwrite(data, 1, length, file) == length && !fclose(file), "%s", name);
}

void put(const char *folder, const char *name, const char *text)
{
	put_bytes(folder, name, text, strlen(text));
}

void put_link(const char *folder, const char *name, const char *target)
{
	unlink(place(folder, name));
	check(!symlink(target, place(folder, name)), "%s", name);
}

void link_inside(const char *folder, const char *name, const char *target)
{
	char path[PATH_MAX];

	TEXT_SET(path, "%s", place(target, ""));
	*strrchr(path, '/') = '\0';
	put_link(folder, name, path);
}

const char *full(const char *folder)
{
	static char path[PATH_MAX];

	TEXT_SET(path, "%s/%s", root, folder);
	return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status;
	(void)kind;
	(void)walk;
	return remove(path);
}

__attribute__((destructor)) static void remove_tree(void)
{
	if (*root)
		nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void put_serial(const char *disk, const char *serial)
{
	char page[64] = {0, (char)0x80, 0, (char)strlen(serial)};

	text_set(page + 4, sizeof(page) - 4, "%s", serial);
	put_bytes(disk, "vpd_pg80", page, 4 + strlen(serial));
}

void add_block(const char *folder, const char *number)
{
	put(folder, "dev", number);
	link_inside("sys/class/block", basename(folder), folder);
}

void add_disk(const char *disk, int index)
{
	static const char inquiry[] = "\0\0\6\2\37\0\0\2ACME    SPINDLE         A001";
	char folder[PATH_MAX], text[PATH_MAX];

	put(disk, "type", "0\n");
	put(disk, "queue_depth", "32\n");
	put(disk, "scsi_device/address/uevent", "");
	put_bytes(disk, "inquiry", inquiry, 36);
	TEXT_SET(folder, "%s/scsi_generic/sg%d", disk, index);
	TEXT_SET(text, "1:%d", 3 + 2 * index);
	put(folder, "dev", text);
	link_inside(folder, "device", disk);
	link_inside(disk, "generic", folder);
	link_inside("sys/dev/char", text, folder);
	TEXT_SET(text, "%s/device", strrchr(disk, '/') + 1);
	link_inside("sys/class/scsi_device", text, disk);
	TEXT_SET(folder, "%s/block/sd%c", disk, 'a' + index);
	TEXT_SET(text, "8:%d\n", 16 * index);
	add_block(folder, text);
	put(folder, "size", "2097152\n");
	link_inside(folder, "device", disk);
}

void new_machine(void)
{
	char made[] = P_tmpdir "/tagdepth-test-XXXXXX";

	remove_tree();
	assert_true(mkdtemp(made) && realpath(made, root));
	linux_set_root(root);
	put(PCI, "vendor", "0x1000\n");
	put(PCI, "device", "0x0097\n");
	link_inside(PCI, "subsystem", "sys/bus/pci");
	put(HOST "/scsi_host/host0", "can_queue", "600\n");
	put(HOST "/scsi_host/host0", "proc_name", "mpt3sas\n");
	add_disk(SDA, 0);
	add_disk(SDB, 1);
	put(SDA "/block/sda/sda1", "partition", "1\n");
	add_block(SDA "/block/sda/sda1", "8:1\n");
	put_link("proc/1/ns", "pid", "pid:[4026531836]");
	put_link("proc/7/ns", "mnt", "mnt:[1]");
	put_link("proc", "self", "7");
}

void add_enclosure(const char *driver)
{
	put(USB, "idVendor", "152d\n");
	put(USB, "idProduct", "0539\n");
	link_inside(USB "/1-1:1.0", "driver", driver);
	add_disk(USB "/1-1:1.0/host1/1:0:0:0", 2);
	add_disk(USB "/1-1:1.0/host1/1:0:0:1", 3);
}

void make_ata(const char *disk)
{
	put_bytes(disk, "inquiry", "\0\0\5\2\37\0\0\2ATA     SPINDLE         A001", 36);
}

void stack(const char *volume, const char *number, const char *member)
{
	add_block(volume, number);
	link_inside("sys/dev/block", number, volume);
	link_inside(format_line("%s/slaves", volume).text, basename(member), member);
	link_inside(format_line("%s/holders", member).text, basename(volume), volume);
}

void mount_tree_with(const char *table, const char *number, const char *tail)
{
	int fd = open(tree_root(), O_PATH | O_CLOEXEC);
	char info[512], lines[2 * PATH_MAX];

	sysfs_raw_text("/proc/self/fdinfo", format_phrase("%d", fd).text, info, sizeof(info));
	close(fd);
	TEXT_SET(lines, "%s%lu 1 %s / %s rw - %s\n", table,
		 strtoul(strstr(info, "mnt_id:") + 7, NULL, 10), number, tree_root(), tail);
	put("proc/7", "mountinfo", lines);
}

void mount_tree(const char *number, const char *tail)
{
	mount_tree_with("", number, tail);
}

struct usage usage_of(const char *disk)
{
	struct scsi_table table;
	struct usage usage;
	struct uses uses;

	uses_gather(&uses);
	scsi_table_read(&table);
	disk_usage(full(disk), &table, &uses, &usage);
	scsi_table_free(&table);
	uses_free(&uses);
	return usage;
}
