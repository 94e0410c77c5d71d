/* Status, sense and residual as one outcome, and in words. */
#include "tests/unit/unit.h"

#include "drive/device/device.h"

static struct reply with_sense(bool fixed, uint8_t key, uint8_t asc, uint8_t ascq)
{
	if (fixed)
		return (struct reply){2, 0, 18, 0, {0x70, 0, key, [7] = 10, [12] = asc, ascq}};
	return (struct reply){2, 0, 8, 0, {0x72, key, asc, ascq}};
}

static void expect(struct reply reply, enum outcome outcome, const char *words)
{
	char text[160];

	reply_describe(&reply, text, sizeof(text));
	assert_contains(text, words);
	assert_string_equal(outcome_name(reply_outcome(&reply)), outcome_name(outcome));
}

TEST(sense_in_both_formats)
{
	static const struct {
		uint8_t key, asc, ascq;
		enum outcome outcome;
		const char *words;
	} cases[] = {
		{1, 0x17, 0x01, OUTCOME_RECOVERED, "Recovered Error"},
		{2, 0x04, 0x02, OUTCOME_NOT_READY, "Not Ready"},
		{2, 0x3a, 0x00, OUTCOME_NO_MEDIUM, "Medium not present"},
		{3, 0x11, 0x00, OUTCOME_MEDIUM_ERROR, "Medium Error: Unrecovered read error"},
		{4, 0x44, 0x00, OUTCOME_FAILED, "Hardware Error"},
		{5, 0x24, 0x00, OUTCOME_REJECTED, "Invalid field in cdb"},
		{5, 0x25, 0x00, OUTCOME_GONE, "Logical unit not supported"},
		{6, 0x2a, 0x01, OUTCOME_ATTENTION, "Mode parameters changed"},
		{6, 0x29, 0x00, OUTCOME_RESET, "reset"},
		{6, 0x28, 0x00, OUTCOME_CHANGED, "medium may have changed"},
		{6, 0x2a, 0x09, OUTCOME_CHANGED, "Capacity data has changed"},
		{7, 0x27, 0x00, OUTCOME_REJECTED, "Write protected"},
		{11, 0x47, 0x00, OUTCOME_FAILED, "Aborted Command"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		for (int fixed = 0; fixed < 2; fixed++)
			expect(with_sense(fixed, cases[i].key, cases[i].asc, cases[i].ascq),
			       cases[i].outcome, cases[i].words);
}

TEST(status_without_sense)
{
	expect((struct reply){0}, OUTCOME_GOOD, "Good");
	expect((struct reply){.residual = 512}, OUTCOME_SHORT, "512 bytes missing");
	expect((struct reply){.status = 0x02}, OUTCOME_FAILED, "Check Condition");
	expect((struct reply){.status = 0x08}, OUTCOME_BUSY, "Busy");
	expect((struct reply){.status = 0x18}, OUTCOME_REJECTED, "Reservation Conflict");
	expect((struct reply){.status = 0x28}, OUTCOME_BUSY, "Task Set Full");
}

TEST(the_hosts_status_outranks_a_good_one)
{
	expect((struct reply){.host_status = 0x01}, OUTCOME_GONE, "removed");
	expect((struct reply){.host_status = 0x03}, OUTCOME_TIMEOUT, "timed out");
	expect((struct reply){.host_status = 0x07}, OUTCOME_FAILED, "host status 0x07");
	expect((struct reply){.host_status = 0x08}, OUTCOME_RESET, "reset");
}

TEST(a_recovered_error_is_no_success_if_it_is_short_or_deferred)
{
	struct reply reply = with_sense(true, 1, 0x17, 0x01);

	reply.residual = 512;
	expect(reply, OUTCOME_SHORT, "short transfer");
	reply.residual = 0;
	reply.sense[0] = 0x71;
	expect(reply, OUTCOME_ATTENTION, "Recovered Error");
}

TEST(an_error_as_late_as_the_time_out_is_one)
{
	struct reply aborted = with_sense(true, 11, 0, 0);

	assert_int_equal(timed_outcome(&aborted, SECOND), OUTCOME_FAILED);
	assert_int_equal(timed_outcome(&aborted, COMMAND_TIMEOUT), OUTCOME_TIMEOUT);
	assert_int_equal(timed_outcome(&(struct reply){0}, COMMAND_TIMEOUT), OUTCOME_GOOD);
}
