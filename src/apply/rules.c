/* The part of udev's language that the export uses. */
#include "apply/rules.h"

#include <fnmatch.h>
#include <sys/sysmacros.h>

#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/internal.h"
#include "output/export/udev_volumes.h"

enum { MAX_KEYS = 16, MAX_PROPERTIES = 32, LONGEST_VALUE = 255 };

/* The last two are matched against the disk's parents. */
enum key_kind { KEY_ACTION, KEY_SUBSYSTEM, KEY_ENV, KEY_ATTR, KEY_TEST, KEY_SUBSYSTEMS, KEY_ATTRS };
enum key_operator { KEY_EQUALS, KEY_DIFFERS, KEY_ASSIGNS };

struct key {
	enum key_kind kind;
	enum key_operator op;
	const char *name, *value; /* both lie in the rule's `line` */
};

struct rule {
	char *line;
	struct key keys[MAX_KEYS];
	unsigned count;
	enum setting setting; /* that it assigns, if any */
	unsigned value;
	const char *file;
};

struct event {
	const char *block;
	struct key properties[MAX_PROPERTIES];
	unsigned count;
};

/* Takes KIND{name}="value" from the start of `text`, and returns the rest, or NULL. */
static char *parse_key(char *text, struct key *key)
{
	static const char *const kinds[] = {"ACTION", "SUBSYSTEM",  "ENV",   "ATTR",
					    "TEST",   "SUBSYSTEMS", "ATTRS", NULL};
	static const char *const operators[] = {"==", "!=", "=", NULL};
	char *head = strsep(&text, "\"");

	key->value = strsep(&text, "\"");
	if (!text || strlen(key->value) > LONGEST_VALUE)
		return NULL;
	char *sign = head + strcspn(head, "=!");
	int op = name_index(operators, sign);

	*sign = '\0';
	int kind = name_index(kinds, strsep(&head, "{"));

	key->name = head ? strsep(&head, "}") : "";
	if (kind < 0 || op < 0)
		return NULL;
	key->kind = kind;
	key->op = op;
	return text;
}

static unsigned parse_limit(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits < 10 && !text[digits] ? strtoul(text, NULL, 10) : 0;
}

static bool take_setting(struct rule *rule, const struct key *key)
{
	for_each_setting (setting) {
		const struct setting_kind *kind = &setting_kinds[setting];

		for (int sas = 0; kind->exported && sas <= kind->has_sas_name; sas++) {
			if (strcmp(key->name, setting_attribute(setting, sas).text) != 0)
				continue;
			rule->setting = setting;
			rule->file = key->name;
			rule->value =
				kind->choices
					? (unsigned)MAX(0, name_index(kind->choices, key->value))
					: parse_limit(key->value);
			return rule->value;
		}
	}
	return false;
}

static bool parse_rule(struct rule *rule)
{
	for (char *at = rule->line; *(at += strspn(at, ", \t\r"));) {
		if (rule->count == MAX_KEYS)
			return false;
		struct key *key = &rule->keys[rule->count++];

		if (!(at = parse_key(at, key)))
			return false;
		if (key->op == KEY_ASSIGNS && key->kind != KEY_ENV &&
		    (key->kind != KEY_ATTR || rule->setting || !take_setting(rule, key)))
			return false;
	}
	return rule->count;
}

void rules_parse(struct rules *rules, const char *text)
{
	while (*(text += strspn(text, " \t\r\n"))) {
		size_t length = strcspn(text, "\n");
		struct rule rule = {.line = xcheck(strndup(text, length))};
		bool jumps = *text != '#' && strstr(rule.line, "GOTO=\"");

		if (*text != '#' && parse_rule(&rule)) {
			rules->items = xgrow(rules->items, rules->count);
			rules->items[rules->count++] = rule;
		} else {
			free(rule.line);
			if (jumps)
				return;
		}
		text += length;
	}
}

void rules_free(struct rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		free(rules->items[i].line);
	free(rules->items);
	*rules = (struct rules){0};
}

enum setting rules_last_setting(const struct rules *rules)
{
	enum setting last = SETTING_NONE;

	for (size_t i = 0; i < rules->count; i++)
		last = MAX(last, rules->items[i].setting);
	return last;
}

static bool matches(const struct key *key, const char *text)
{
	char patterns[LONGEST_VALUE + 1], *rest = patterns;
	bool found = false;

	TEXT_SET(patterns, "%s", key->value);
	while (rest && !found)
		found = !fnmatch(strsep(&rest, "|"), text, 0);
	return found == (key->op == KEY_EQUALS);
}

/* udev drops the blanks at the end of a value, unless the pattern ends in one. */
static bool attribute_matches(const struct key *key, const char *folder)
{
	size_t pattern = strlen(key->value);
	char text[128];

	sysfs_raw_text(folder, key->name, text, sizeof(text));
	size_t length = strlen(text);

	if (!length)
		return false;
	while (length && text[length - 1] == ' ' && !(pattern && key->value[pattern - 1] == ' '))
		text[--length] = '\0';
	return matches(key, text);
}

static bool parent_matches(const struct rule *rule, const char *folder)
{
	char subsystem[PATH_MAX];

	for (const struct key *key = rule->keys; key < rule->keys + rule->count; key++) {
		if (key->kind == KEY_ATTRS && !attribute_matches(key, folder))
			return false;
		if (key->kind != KEY_SUBSYSTEMS)
			continue;
		sysfs_link(folder, "subsystem", subsystem, sizeof(subsystem));
		if (!matches(key, basename(subsystem)))
			return false;
	}
	return true;
}

static bool any_parent_matches(const struct rule *rule, const char *block)
{
	char folder[PATH_MAX];

	TEXT_SET(folder, "%s", block);
	for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0')
		if (parent_matches(rule, folder))
			return true;
	return false;
}

static struct key *find_property(struct event *event, const char *name)
{
	for (unsigned i = 0; i < event->count; i++)
		if (!strcmp(event->properties[i].name, name))
			return &event->properties[i];
	return NULL;
}

static void set_property(struct event *event, const struct key *key)
{
	struct key *property = find_property(event, key->name);

	if (!property && event->count < MAX_PROPERTIES)
		property = &event->properties[event->count++];
	if (property)
		*property = *key;
}

/* One that other rules have set is in udev's database. */
static struct line property_of(struct event *event, const char *name)
{
	const struct key *own = find_property(event, name);

	if (own || *name == '.' || !strcmp(name, READ_AHEAD_PROPERTY))
		return format_line("%s", own ? own->value : "");
	dev_t number = sysfs_device_number(event->block);
	FILE *table = open_table(
		linux_root(),
		format_phrase("run/udev/data/b%u:%u", major(number), minor(number)).text);
	struct line start = format_line("E:%s=", name), line, value = {""};

	while (table && fgets(line.text, sizeof(line.text), table))
		if (!strncmp(line.text, start.text, strlen(start.text)))
			TEXT_SET(value.text, "%s", line.text + strlen(start.text));
	if (table)
		fclose(table);
	value.text[strcspn(value.text, "\n")] = '\0';
	return value;
}

static bool key_matches(const struct rule *rule, const struct key *key, struct event *event)
{
	glob_t found;
	bool exists;

	switch (key->kind) {
	case KEY_ACTION:
		return matches(key, "add");
	case KEY_SUBSYSTEM:
		return matches(key, "block");
	case KEY_ENV:
		return matches(key, property_of(event, key->name).text);
	case KEY_ATTR:
		/* This one only keeps a lower value, and the limit is wanted all the same. */
		return (rule->file && !strcmp(key->name, rule->file)) ||
		       attribute_matches(key, event->block);
	case KEY_TEST:
		exists = !strpbrk(key->value, "{.") && sysfs_glob(event->block, key->value, &found);
		if (exists)
			globfree(&found);
		return exists == (key->op == KEY_EQUALS);
	case KEY_SUBSYSTEMS:
	case KEY_ATTRS:
		break;
	}
	return true;
}

/* The keys that name the disk, or the adapter or bridge that an earlier rule has recognised. */
static bool names_disk(const struct key *key)
{
	return key->kind == KEY_ENV && key->op == KEY_EQUALS;
}

static bool keys_match(const struct rule *rule, struct event *event, bool naming)
{
	for (const struct key *key = rule->keys; key < rule->keys + rule->count; key++)
		if (key->op != KEY_ASSIGNS && names_disk(key) == naming &&
		    !key_matches(rule, key, event))
			return false;
	return true;
}

struct rule_effect rules_effect(const struct rules *rules, const char *block)
{
	struct event event = {block, {{.name = "DEVTYPE", .value = "disk"}}, 1};
	struct rule_effect effect = {0};

	for (size_t i = 0; i < rules->count; i++) {
		const struct rule *rule = &rules->items[i];

		if (!keys_match(rule, &event, true) || !any_parent_matches(rule, block))
			continue;
		effect.named[rule->setting] = true;
		if (!keys_match(rule, &event, false))
			continue;
		effect.settings.of[rule->setting] = rule->value;
		for (const struct key *key = rule->keys; key < rule->keys + rule->count; key++)
			if (key->kind == KEY_ENV && key->op == KEY_ASSIGNS)
				set_property(&event, key);
	}
	effect.volume_read_ahead_kb = parse_limit(property_of(&event, READ_AHEAD_PROPERTY).text);
	return effect;
}
