/* The words for each enum, in text and in result files. */
#include "core/record.h"

const char *const bus_names[] = {"scsi", "sata", "uas", "usb", NULL};
const char *const zoning_names[] = {"none", "host-aware", "drive-managed", "host-managed", NULL};
const char *const cache_mode_names[] = {"as-found", "on", "off", NULL};
const char *const flag_names[] = {"cached",	"unwritten",	 "cpu-bound", "sibling-bound",
				  "foreign-io", "task-set-full", NULL};
const char *const finding_verdict_names[] = {"clear", "found", "inconclusive", "skipped", NULL};
const char *const layer_names[] = {"none", "drive", "path", "adapter", "bridge", NULL};
const char *const fix_names[] = {"none", "depth", "no-queuing", "size", "write-through", NULL};
const char *const mismatch_names[] = {"stale", "misplaced", "torn", "damaged", NULL};
const char *const verdict_names[] = {"inconclusive", "helps", "no-effect", "harms", NULL};
const char *const scope_names[] = {"model", "adapter", "bridge", NULL};
