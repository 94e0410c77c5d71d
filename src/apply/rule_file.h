/* The rule file that `apply` installs, and the other rule files of the machine. */
#pragma once

#include <stdint.h>

#include "apply/rules.h"
#include "core/error.h"
#include "core/text.h"

#define RULES_FOLDER "/etc/udev/rules.d"
#define RULE_FILE RULES_FOLDER "/99-tagdepth-apply.rules"

enum { LARGEST_RULE_FILE = 4 << 20 };

/* Gives the installed file's text, for the caller to free, or NULL if there is no file. Refuses
 * anything at that path that is not as `apply` left it. */
int rule_file_read(char **text, struct error *error);
bool rule_file_is_intact(const char *text);
/* A file with the rules of `installed`, which may be NULL, and those of an export. */
char *rule_file_join(const char *installed, const char *exported);
/* Lists the models that the file limits. `text` may be NULL. */
void rule_file_models(const char *text, char *list, size_t size);
/* 0 for NULL. */
uint64_t rule_file_digest(const char *text);
/* Adds the rules of every installed file that tagdepth made, in the order in which udev runs
 * them. RULE_FILE counts only `with_applied`. */
void read_installed_rules(struct rules *rules, bool with_applied);
/* A file that udev runs after RULE_FILE, and that assigns this setting of some disk; or "". */
struct line later_rule_for(enum setting setting);
/* Returns whether udevd is running, and has been told to read the rules again. */
bool reload_udev(void);
