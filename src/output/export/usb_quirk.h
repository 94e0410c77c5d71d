/* The boot parameter that keeps a USB bridge from uas. */
#pragma once

#include "output/export/comment.h"

void explain_usb_quirk(struct comment *comment, const struct link *link);
