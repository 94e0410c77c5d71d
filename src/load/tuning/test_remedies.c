/* Tests the remedies that a sweep or a hunt is about to advise. */
#include "load/tuning/tuning.h"

/* Without --time, the tests get what is left of five minutes, or else the least that they need. */
#define WHOLE_TIME (285 * SECOND)
#define LEAST_TIME (120 * SECOND)

/* The remedies are those that the run would give if it ended now. */
static const struct remedy_tests *analyse_so_far(struct result *result)
{
	result->run.complete = true;
	analyse(result);
	result->run.complete = false;
	return &result->recommendation.tests;
}

static void note_restrictions(struct measurement *run)
{
	for (const struct restriction_kind *restriction = restriction_kinds;
	     restriction < restriction_kinds + RESTRICTION_COUNT; restriction++) {
		char names[96] = "";

		for_each_setting (setting)
			if (restriction_on(setting, &run->device, &run->path) == restriction)
				TEXT_ADD(names, "%s%s", *names ? " or " : "",
					 setting_names[setting]);
		if (*names)
			add_note(run, "No other %s was tried, because %s.", names,
				 restriction->reason);
	}
}

void test_remedies(struct session *session, struct result *result)
{
	struct volume *volume = session_volume(session);
	struct setup as_found = session_setup(session, &workload_randread, 1);
	struct error error;

	if (!may_try_settings(&result->run) || volume_lacks_block_layer(volume) ||
	    !volume->members[0]->view.can_rescan ||
	    !session_add_step(session, "testing remedies",
			      MAX(LEAST_TIME, surplus(WHOLE_TIME, session_elapsed(session)))))
		return;
	const struct remedy_tests *tests = analyse_so_far(result);

	while (!tests->blocked && tests->requests.count &&
	       session_confirm(session, &tests->requests))
		tests = analyse_so_far(result);
	if (!tests->blocked && tests->stalls.limit_us > 0)
		result->run.searched_all_plans = search_stall_plan(session, tests);
	else if (!tests->blocked && tests->for_faults.queue_depth != tests->safe.queue_depth)
		confirm_settings(session, tests, tests->for_faults, BACKLOG_RANDOM);
	if (tests->stalls.limit_us > 0 && result->run.remedy_point_count)
		note_restrictions(&result->run);
	/* After a failure, closing the drive puts the settings back. */
	if (result->run.remedy_point_count && session_has_time(session) &&
	    volume_apply(volume, &as_found, &error))
		session_fail(session, &error);
}
