/* How much more memory this process can take before the kernel has to kill a program. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct free_memory {
	uint64_t bytes; /* UINT64_MAX if procfs does not say */
	bool by_cgroup; /* the limit of a control group is nearer than the machine's */
};

struct free_memory linux_free_memory(void);
