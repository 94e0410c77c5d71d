/* The flags that Linux gives USB bridges, as the letters of usb-storage.quirks. */
#include "core/bridges.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SEAGATE "0bc2:"

/* The disk bridges of Linux 6.12's unusual_uas.h and unusual_devs.h. A flag that has no letter
 * survives any entry, and is left out. So is u, since such a bridge needs no entry from us. */
static const struct bridge {
	const char *id, *letters;
	unsigned first, last; /* revisions; both 0 for all */
} bridges[] = {
	{.id = "0480:d010", .letters = "y", .first = 0x100, .last = 0x9999},
	{.id = "04b4:b708", .letters = "t"},
	{.id = "054c:087d", .letters = "f"},
	{.id = "059f:0651", .letters = "w"},
	{.id = "059f:105f", .letters = "fk"},
	{.id = "059f:1061", .letters = "fk"},
	{.id = "090c:3350", .letters = "b"},
	{.id = "0bc2:2300", .letters = "p"},
	{.id = "0bc2:331a", .letters = "j"},
	{.id = "0bc2:3332", .letters = "w"},
	{.id = "0d49:7310", .letters = "a"},
	{.id = "1058:0704", .letters = "a"},
	{.id = "1058:070a", .letters = "p"},
	{.id = "125f:a94a", .letters = "t", .first = 0x160, .last = 0x160},
	{.id = "13fd:3609", .letters = "r", .first = 0x209, .last = 0x209},
	{.id = "13fd:3940", .letters = "rt", .last = 0x309},
	{.id = "152d:0539", .letters = "f"},
	{.id = "152d:0567", .letters = "f"},
	{.id = "152d:0583", .letters = "f"},
	{.id = "152d:2329", .letters = "ar", .first = 0x100, .last = 0x100},
	{.id = "152d:9561", .letters = "f"},
	{.id = "154b:f009", .letters = "ft"},
	{.id = "154b:f00b", .letters = "t"},
	{.id = "154b:f00d", .letters = "t"},
	{.id = "2109:0711", .letters = "t"},
	{.id = "2ca3:0031", .letters = "t"},
	{.id = "357d:7788", .letters = "f"},
	{.id = "4971:8017", .letters = "f"},
	{.id = "4971:8024", .letters = "y"},
};

static const struct bridge *find_bridge(const char *id)
{
	for (size_t i = 0; i < COUNT_OF(bridges); i++)
		if (!strcmp(bridges[i].id, id))
			return &bridges[i];
	return NULL;
}

/* Like the kernel, this ignores case and all but letters. The result is safe in a command. */
static uint32_t letter_bits(const char *text, size_t length)
{
	uint32_t bits = 0;

	for (size_t i = 0; i < length && text[i]; i++) {
		int letter = tolower((unsigned char)text[i]);

		if (letter >= 'a' && letter <= 'z')
			bits |= 1U << (letter - 'a');
	}
	return bits;
}

static struct phrase letters_of(uint32_t bits)
{
	struct phrase letters = {""};

	for (int letter = 'a'; letter <= 'z'; letter++)
		if (bits & 1U << (letter - 'a'))
			TEXT_ADD(letters.text, "%c", letter);
	return letters;
}

/* Returns what follows the id, or NULL if the entry is for another bridge. */
static const char *flags_for(const char *id, const char *entry)
{
	char *end;
	unsigned long vendor = strtoul(entry, &end, 16);
	unsigned long product = *end == ':' ? strtoul(end + 1, &end, 16) : 0;

	/* The kernel does not skip a blank after the comma. */
	return isxdigit((unsigned char)*entry) && *end == ':' &&
			       !strcmp(format_phrase("%04lx:%04lx", vendor, product).text, id)
		       ? end + 1
		       : NULL;
}

struct phrase bridge_quirks_in_force(const char *id, unsigned revision, bool uas,
				     const char *parameter)
{
	const struct bridge *bridge = find_bridge(id);
	uint32_t bits = 0;

	for (const char *entry = parameter; *entry; entry += *entry == ',') {
		const char *flags = flags_for(id, entry);

		if (flags)
			return letters_of(letter_bits(flags, strcspn(flags, ",")));
		entry += strcspn(entry, ",");
	}
	if (bridge && (!bridge->last || (revision >= bridge->first && revision <= bridge->last)))
		bits = letter_bits(bridge->letters, SIZE_MAX);
	/* uas blocks ATA PASS-THROUGH on every Seagate enclosure. */
	if (uas && !strncmp(id, SEAGATE, strlen(SEAGATE)))
		bits |= letter_bits("t", 1);
	return letters_of(bits);
}

struct phrase bridge_entry_without_uas(const char *id, const char *in_force)
{
	const struct bridge *bridge = find_bridge(id);
	uint32_t bits = letter_bits(in_force, SIZE_MAX) | letter_bits("u", 1) |
			letter_bits(bridge ? bridge->letters : "", SIZE_MAX);

	return format_phrase("%s:%s", id, letters_of(bits).text);
}
