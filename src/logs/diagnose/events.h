/* The kernel's events during a run, as a result keeps them. */
#pragma once

#include "logs/diagnose/log.h"

/* One sign of a device in words, with its count. */
struct line sign_text(const struct logged_device *device, const struct sign *sign);
/* Enters the device's signs in the measurement, as codes with counts and in words. */
void record_kernel_events(struct measurement *run, const struct logged_device *device);
/* For a saved result that has only the words. */
void count_worded_events(struct measurement *run);
