/* The back end for real drives: the sg driver and sysfs. */
#pragma once

#include <limits.h>

#include "core/backend.h"

/* `name` is an sg node, a whole disk's block node, or a link to either. Neither function sends
 * a command, and the first does not open the node. */
int linux_locate(const char *name, char sysfs[PATH_MAX], struct error *error);
struct backend *linux_open(const char *name, struct error *error);

/* What the kernel has kept of a drive's answers, for a caller that will not ask the drive. */
struct kept_answers {
	unsigned rpm; /* 0 if unknown */
	enum zoning zoning;
	char serial[SERIAL_SIZE];
	bool running; /* it is neither suspended, blocked nor offline */
};

typedef void linux_visitor(void *context, const struct host_view *view, const struct kept_answers *,
			   const struct usage *);
/* Calls `visit` for each disk, without opening it: that could wake the drive. `node` is empty in
 * the view of a disk that has no sg node. */
void linux_list(linux_visitor *visit, void *context);
