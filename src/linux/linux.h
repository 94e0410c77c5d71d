/* The back end for real drives: the sg driver and sysfs. */
#pragma once

#include "core/backend.h"

/* `name` is an sg node, a whole disk's block node, or a link to either. */
struct backend *linux_open(const char *name, struct error *error);

/* Calls `visit` for each disk, from sysfs alone: opening a node could wake its drive. `node` is
 * empty in the view of a disk that has no sg node. */
typedef void linux_visitor(void *context, const struct host_view *view, const char *users);
void linux_list(linux_visitor *visit, void *context);
