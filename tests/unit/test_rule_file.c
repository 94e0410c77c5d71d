/* A rule file stays installed through upgrades, so every release must know it as its own. */
#include "tests/unit/unit.h"

#include "apply/rule_file.h"

#define HEAD "# Made by 'tagdepth apply', with checksum 1aefe5d0d5ac5aca.\n"

TEST(the_checksum_of_a_rule_file_never_changes)
{
	assert_true(rule_file_is_intact(HEAD "ACTION==\"add\", ATTR{device/queue_depth}=\"4\"\n"));
	assert_false(rule_file_is_intact(HEAD "ACTION==\"add\", ATTR{device/queue_depth}=\"8\"\n"));
}
