/* The names of enum values, in text and in result files. */
#include "core/measurement.h"

const char *const bus_names[] = {"scsi", "sata", "uas", "usb", NULL};
const char *const zoning_names[] = {"none", "host-aware", "drive-managed", "host-managed", NULL};

const char *const flag_names[] = {"cached",	"unwritten",	 "cpu-bound",	  "sibling-bound",
				  "foreign-io", "task-set-full", "instant-flush", NULL};

const char *const mismatch_names[] = {"stale", "misplaced", "torn", "damaged", NULL};

#define NAME_OF(constant, name, ...) name,
const char *const cause_names[] = {CAUSES(NAME_OF) NULL};

const char *const kernel_event_names[] = {KERNEL_EVENTS(NAME_OF) NULL};
