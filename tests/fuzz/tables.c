/* Takes the input for the kernel's tables of mounts, swap, mappings, exports and arrays, and for
 * udev's records. Any user can put a path of their choice in some of them. */
#include <stdio.h>
#include <sys/stat.h>

#include "core/text.h"
#include "drive/linux/stack/readers.h"
#include "tests/fuzz/fuzz.h"

#define ROOT "fuzz-work/tables/root"
#define TARGET ROOT "/sys/kernel/config/target/core"

static void put(const char *file, const uint8_t *data, size_t size)
{
	char path[PATH_MAX];

	for (const char *slash = file; (slash = strchr(slash + 1, '/'));) {
		TEXT_SET(path, "%.*s", (int)(slash - file), file);
		mkdir(path, ACCESSPERMS);
	}
	FILE *out = fopen(file, "we");

	assert(out);
	fwrite(data, 1, size, out);
	fclose(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const files[] = {
		ROOT "/proc/self/mountinfo", ROOT "/proc/swaps",
		ROOT "/proc/9/maps",	     TARGET "/fileio_0/a/info",
		TARGET "/pscsi_0/b/info",    ROOT "/proc/mdstat",
		ROOT "/run/udev/data/b8:0",  ROOT "/proc/spl/kstat/zfs/tank/state"};
	struct uses uses;

	for (size_t i = 0; i < COUNT_OF(files); i++)
		put(files[i], data, size);
	put(ROOT "/sys/class/block/sda/dev", (const uint8_t *)"8:0", 3);
	linux_set_root(ROOT);
	uses_gather(&uses);
	for (size_t i = 0; i < uses.count; i++)
		assert(is_printable(uses.items[i].text));
	for (size_t i = 0; i < uses.stack->layers.count; i++)
		assert(is_printable(layer_kind_text(uses.stack->layers.items[i]).text));
	uses_free(&uses);
	char *status = xcheck(strndup((const char *)data, size));

	mapper_parse_status("raid", status, &(struct array_state){0});
	mapper_parse_status("mirror", status, &(struct array_state){0});
	free(status);
	return 0;
}
