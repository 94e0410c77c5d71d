/* Made-up sysfs and proc trees, for the tests of the Linux back end. /dev/null (1:3) stands in for
 * an sg node, and /dev/zero (1:5) for another; they are only passed to stat. */
#pragma once

#include "drive/linux/internal.h"
#include "tests/unit/unit.h"

#define PCI "sys/devices/pci0/0000:00:01.0"
#define HOST PCI "/host0"
#define USB PCI "/usb1/1-1"
#define SDA HOST "/0:0:0:0"
#define SDB HOST "/0:0:1:0"
#define MD0 "sys/devices/virtual/block/md0"
#define DM0 "sys/devices/virtual/block/dm-0"
#define CORE "sys/kernel/config/target/core"

const char *tree_root(void);
/* Returns the full path, having made its folders. It lasts until the next call. */
const char *place(const char *folder, const char *name);
void put_bytes(const char *folder, const char *name, const void *data, size_t length);
void put(const char *folder, const char *name, const char *text);
void put_link(const char *folder, const char *name, const char *target);
void link_inside(const char *folder, const char *name, const char *target);
const char *full(const char *folder);
void put_serial(const char *disk, const char *serial);
void add_block(const char *folder, const char *number);
/* Disk N is sgN, with the number 1:(3 + 2N), and a block device of 1 GiB numbered 8:16N. */
void add_disk(const char *disk, int index);
/* Two idle disks on one adapter. The first has a partition. */
void new_machine(void);
void add_enclosure(const char *driver);
void make_ata(const char *disk);
void stack(const char *volume, const char *number, const char *member);
/* Lists the mount that really holds the tree as one of this device. `tail` is its type, source and
 * options, and `table` has the earlier lines of mountinfo. */
void mount_tree(const char *number, const char *tail);
void mount_tree_with(const char *table, const char *number, const char *tail);
struct usage usage_of(const char *disk);
