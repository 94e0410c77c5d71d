/* A stall, an error or a lost write after an unqueued command enters a busy queue. The controls
 * are the same load without the command, and the command in an idle queue. */
#include "probe/probe.h"

enum { CONTROL = 1, MIXED = 2, DEEPEST = 16, COMMANDS = 400 };

static const struct workload_kind *const kinds[] = {&workload_with_inquiry, &workload_with_identify,
						    &workload_with_smart, &workload_with_flush};

static struct setup setup_of(const struct session *session, const struct workload_kind *kind,
			     unsigned depth)
{
	return session_level(session, session_setup(session, kind),
			     MIN(depth, session_top(session)));
}

/* Adds up every depth that was run, because the deepest safe one can change during a hunt. */
static struct onset onset_of(const struct session *session, const struct workload_kind *kind,
			     struct faults *faults)
{
	const struct result *result = session->result;
	struct sample samples[MIXED + 1] = {{.events_elsewhere = 0}};

	*faults = (struct faults){0};
	for (unsigned i = 0; i < result->point_count; i++) {
		const struct point *point = result->points[i];
		bool mixed = point->setup.kind == kind && point->setup.depth > 1;

		if ((point->setup.kind != kind && point->setup.kind != &workload_unmixed) ||
		    point->setup.depth > session->evidence.safe_level)
			continue;
		if (mixed)
			faults_add(faults, &point->faults);
		for (const struct trial *trial = point->trials;
		     trial < point->trials + point->trial_count; trial++)
			sample_add(&samples[mixed ? MIXED : CONTROL], trial,
				   (struct count){hazard_events(HAZARD_ERRORS, trial) +
							  trial->faults.wrong +
							  trial->faults.stalls,
						  (double)trial->sent, (double)trial->sent, 1});
	}
	return find_onset(samples, CONTROL, MIXED);
}

static bool try_kind(struct session *session, const struct workload_kind *kind)
{
	struct setup busy = setup_of(session, kind, DEEPEST), idle = setup_of(session, kind, 1);
	struct setup plain = setup_of(session, &workload_unmixed, DEEPEST);
	struct faults faults;
	struct onset onset;

	expose(session, &busy, COMMANDS, 5 * SECOND);
	for (bool more = true; more && (onset = onset_of(session, kind, &faults)).wanted;)
		more = onset.wanted == CONTROL || onset.control.all.exposure < COMMANDS
			       ? confirm_pair(session, &idle, &plain, 1)
			       : session_confirm(session, &(struct wishes){.setups = {busy},
									   .count = 1,
									   .rounds = 1});
	return onset.state == ONSET_SHOWN;
}

static void measure(struct session *session)
{
	unsigned allowed = device_unqueued_commands(session->volume->members[0]);

	for (size_t i = 0; i < COUNT_OF(kinds) && session_top(session) > 1; i++)
		if ((allowed & 1U << kinds[i]->operation) && try_kind(session, kinds[i]))
			return;
}

static void measure_if_read_only(struct session *session)
{
	if (!session->state.may_write)
		measure(session);
}

static void conclude_found(const struct workload_kind *kind, const struct onset *onset,
			   const struct faults *faults, struct finding *finding)
{
	verdict_is(finding, FINDING_FOUND,
		   "When %s enters a busy queue, %s: %ju times in %.0f commands, against %ju in "
		   "%.0f without it or with an idle queue.",
		   kind->title,
		   faults->wrong    ? "writes are lost"
		   : faults->stalls ? "the drive stalls"
				    : "commands fail",
		   (uintmax_t)onset->beyond.all.events, onset->beyond.all.exposure,
		   (uintmax_t)onset->control.all.events, onset->control.all.exposure);
	finding->fix = faults->wrong ? FIX_NO_QUEUING : FIX_NONE;
	TEXT_SET(finding->advice, "%s",
		 kind == &workload_with_flush
			 ? "File systems cannot do without flushes: look for new firmware, or try "
			   "depth 1."
			 : "Keep smartd, hdparm and the like from this drive while it is busy.");
}

static void conclude(const struct session *session, struct finding *finding)
{
	char tried[80] = "";
	double commands = 0;
	struct series series;
	struct faults faults;

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		struct onset onset = onset_of(session, kinds[i], &faults);

		if (!series_of(session->result, kinds[i], &series))
			continue;
		TEXT_LIST(tried, "%s", kinds[i]->title);
		for (unsigned j = 0; j < series.count; j++)
			commands += (double)point_sent(series.points[j]);
		if (onset.state == ONSET_NONE || onset.state == ONSET_EVERYWHERE)
			continue;
		finding->figure_count = 0;
		conclude_onset(&onset, "stalls, errors or lost writes", finding);
		if (onset.state == ONSET_SHOWN) {
			finding->layer = blame(session);
			conclude_found(kinds[i], &onset, &faults, finding);
			return;
		}
	}
	if (!*tried)
		verdict_is(finding, FINDING_SKIPPED,
			   "No unqueued command may be sent into a queue here.");
	else if (!*finding->summary)
		verdict_is(finding, FINDING_CLEAR,
			   "Nothing that the controls lack, in %.0f commands mixed with %s.",
			   commands, tried);
}

const struct probe probe_mixed_commands = {
	"mixed-commands", NEEDS_QUEUE | NEEDS_STALLS, false, measure_if_read_only, measure,
	conclude};
