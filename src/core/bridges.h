/* The flags that Linux gives USB bridges, as the letters of usb-storage.quirks. */
#pragma once

#include "core/text.h"

/* `id` is vendor:product, and `revision` is bcdDevice. `parameter` is the value of
 * usb-storage.quirks, whose first entry for the bridge replaces the built-in flags. */
struct phrase bridge_quirks_in_force(const char *id, unsigned revision, bool uas,
				     const char *parameter);
/* The entry that keeps a bridge from uas, and repeats its built-in flags and those `in_force`. */
struct phrase bridge_entry_without_uas(const char *id, const char *in_force);
