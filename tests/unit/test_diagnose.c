/* The table of signs: each row can be reached, and none makes queuing certain. */
#include "logs/diagnose/log.h"
#include "tests/unit/unit.h"

/* Writes a message that the first of the patterns matches, and returns the others or NULL. */
static const char *write_example(const char *pattern, struct line *line)
{
	for (pattern += *pattern == '^'; *pattern && *pattern != '|'; pattern++)
		if (*pattern == '%')
			TEXT_ADD(line->text, "%s", strchr("ux", *++pattern) ? "1" : "a");
		else if (*pattern != '$')
			TEXT_ADD(line->text, "%c", *pattern == '?' ? '1' : *pattern);
	return *pattern ? pattern + 1 : NULL;
}

static bool is_counted(const struct sign *sign, const char *message)
{
	struct kernel_log *log = log_new();
	struct error error;
	bool counted = false;
	unsigned count;

	assert_int_equal(log_feed(log, message, strlen(message), &error), 0);
	log_flush(log);
	for (struct logged_device *const *device = log_devices(log, &count); count--; device++)
		counted |= (*device)->counts[sign - signs] > 0;
	log_free(log);
	return counted;
}

TEST(no_message_is_taken_by_an_earlier_row)
{
	static const char *const names[] = {
		[FROM_LIBATA] = "ata1.00: ",
		[FROM_SCSI] = "sd 0:0:0:0: [sda] ",
		[FROM_BLOCK] = "",
		[FROM_USB] = "usb 1-1: ",
		[FROM_ADAPTER] = "ahci 0000:01:00.0: ",
	};

	for (const struct sign *sign = signs; sign < signs + sign_count; sign++)
		for (const char *text = sign->meaning ? sign->text : NULL; text;) {
			struct line message = format_line("%s", names[sign->source]);

			text = write_example(text, &message);
			check(is_counted(sign, message.text), "\"%s\"", message.text);
		}
}

TEST(each_row_is_whole)
{
	for (unsigned i = 0; i < sign_count; i++) {
		const struct sign *sign = &signs[i];

		check(!sign->text == (sign->source >= FROM_EXCEPTION), "row %u", i);
		check(sign->text || sign->all || sign->any, "row %u", i);
		check(!((sign->all | sign->any) & sign->none), "row %u", i);
		check(sign->meaning || (sign->text && !sign_weight(sign)), "row %u", i);
		check(sign->queuing < CERTAIN, "row %u", i);
		check(sign->queuing < LIKELY || sign->all & F_KNOWN_QUEUING, "row %u", i);
	}
}
