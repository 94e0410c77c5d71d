/* Reads the kernel's log in a thread, so that a long run loses no message. */
#pragma once

#include "logs/diagnose/log.h"

struct log_watch;

/* Returns NULL with errno set if the log cannot be read. */
struct log_watch *log_watch_start(void);
/* Returns the log of all that came meanwhile, for the caller to free. */
struct kernel_log *log_watch_stop(struct log_watch *watch);
