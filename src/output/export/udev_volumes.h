/* The udev rules that carry a disk's read-ahead to the volumes above it. */
#pragma once

#include <stdio.h>

/* A disk's rule sets this property to the limit. */
#define READ_AHEAD_PROPERTY "TAGDEPTH_READ_AHEAD_KB"
/* For a disk that has had no event since `apply`, it is in a file here. The file's name is the
 * inode of the disk's queue folder, which a later disk of the same name does not have. */
#define PROPERTY_FOLDER "/run/tagdepth-apply"

/* `off` starts each rule. They must follow those that set the property. */
void print_volume_rules(FILE *out, const char *off);
