/* Errors or stalls that follow a command's size. All is done at depth 1, to rule the queue out. */
#include "probe/probe.h"

/* What takes longer to show is most likely stray stalls, which would use up the whole hunt. */
#define TIME_TO_SHOW (100 * SECOND)

/* Step 1 is 4 KiB, and each further one is twice the last. */
enum { CONTROL = 1, LAST_STEP = 9, COMMANDS = 3500 };

enum symptom { ERRORS, STALLS, SYMPTOM_COUNT };

static const struct workload_kind *const kinds[] = {&workload_sized_read, &workload_sized_write};

static struct setup setup_of(const struct session *session, const struct workload_kind *kind,
			     unsigned step)
{
	struct setup setup = session_setup(session, kind);

	setup.size = session_fit(session, 2048U << step);
	return setup;
}

static unsigned step_of(unsigned size)
{
	unsigned step = CONTROL;

	while (2048U << step < size && step < LAST_STEP)
		step++;
	return step;
}

/* A bad cable strikes by the byte and a stray stall by the second, and so both favour large
 * commands. A size is clean only once it has moved as many bytes as should have met the fault. */
static struct count count_of(const struct point *point, const struct trial *trial,
			     enum symptom symptom)
{
	double sent = (double)trial->sent;

	/* The time at risk leaves out the stalls themselves, even where they are most of a point.
	 */
	double usual_us =
		MIN(point->latency.p50 / point->setup.depth, 20e3 + point->setup.size / 10.0);
	if (symptom == STALLS)
		return (struct count){trial->faults.stalls, sent * usual_us,
				      sent * point->setup.size, 1};
	return (struct count){hazard_events(HAZARD_ERRORS, trial) + trial->faults.wrong, sent,
			      sent * point->setup.size, 1};
}

/* Some drives stall now and then whatever they do. A size is suspect only once it has done so
 * twice, and for its bytes not far more seldom than the suspects above it. */
static void forgive_stray_stalls(struct sample *samples)
{
	struct count above = {0};

	for (struct sample *sample = &samples[LAST_STEP]; sample > &samples[CONTROL]; sample--) {
		if (sample->all.events < 2 || 5 * (double)sample->all.events * above.volume <
						      (double)above.events * sample->all.volume) {
			sample->all.events = sample->fresh.events = 0;
		} else {
			above.events += sample->all.events;
			above.volume += sample->all.volume;
		}
	}
}

static struct onset onset_of(const struct session *session, const struct workload_kind *kind,
			     enum symptom symptom)
{
	const struct result *result = session->result;
	struct sample samples[LAST_STEP + 1] = {{.events_elsewhere = 0}};

	for (unsigned i = 0; i < result->point_count; i++) {
		const struct point *point = result->points[i];
		/* The random reads of the other probes are a long watch for stray stalls. */
		bool watches = symptom == STALLS && (point->setup.kind == &workload_randread ||
						     point->setup.kind == &workload_reread);

		for (unsigned t = 0;
		     (point->setup.kind == kind || watches) && t < point->trial_count; t++)
			sample_add(&samples[step_of(point->setup.size)], &point->trials[t],
				   count_of(point, &point->trials[t], symptom));
	}
	if (symptom == STALLS)
		forgive_stray_stalls(samples);
	return find_onset(samples, CONTROL, LAST_STEP);
}

/* What only the smallest size is spared is a bad link, and luck. */
static bool is_found(const struct onset *onset)
{
	return onset->state == ONSET_SHOWN && !onset->wanted && onset->good > CONTROL;
}

/* Half the size is sent twice as often, so if it has the fault too it shows that sooner. */
static unsigned next_step(const struct session *session, const struct workload_kind *kind,
			  const struct onset *onset)
{
	if (onset->state != ONSET_SUSPECTED || onset->wanted == CONTROL ||
	    onset->bad - 1 == CONTROL)
		return onset->wanted;
	const struct point *half =
		measured(session, (struct setup[]){setup_of(session, kind, onset->bad - 1)});
	const struct count *beyond = &onset->beyond.all;

	return half && (double)(point_sent(half) * half->setup.size * beyond->events) <
				       2 * beyond->volume
		       ? onset->bad - 1
		       : onset->wanted;
}

static bool pursue(struct session *session, const struct workload_kind *kind, enum symptom symptom)
{
	uint64_t give_up = session_elapsed(session) + TIME_TO_SHOW;
	struct onset onset;

	while ((onset = onset_of(session, kind, symptom)).wanted && session_has_time(session) &&
	       (onset.state == ONSET_SHOWN || session_elapsed(session) < give_up ||
		session->options.time_limit)) {
		struct setup setup = setup_of(session, kind, next_step(session, kind, &onset));

		session->round = ++session->rounds;
		if (!session_trial(session, &setup,
				   (struct trial_length){.time = SECOND, .enough = 4000}, true))
			break;
	}
	return is_found(&onset);
}

static void measure(struct session *session, const struct workload_kind *kind, uint64_t time)
{
	unsigned last = step_of(setup_of(session, kind, LAST_STEP).size);

	for (unsigned step = CONTROL; step <= last; step++) {
		struct setup setup = setup_of(session, kind, step);

		expose(session, &setup, COMMANDS, step == last ? time : SECOND / 5);
	}
	if (!pursue(session, kind, ERRORS))
		pursue(session, kind, STALLS);
}

static void measure_reads(struct session *session)
{
	measure(session, &workload_sized_read, 30 * SECOND);
}

static void measure_writes(struct session *session)
{
	for (enum symptom symptom = ERRORS; symptom < SYMPTOM_COUNT; symptom++)
		if (onset_of(session, &workload_sized_read, symptom).state == ONSET_SHOWN)
			return;
	measure(session, &workload_sized_write, 10 * SECOND);
}

static void conclude_found(const struct session *session, const struct workload_kind *kind,
			   enum symptom symptom, const struct onset *onset, struct finding *finding)
{
	finding->size = setup_of(session, kind, onset->good).size;
	verdict_is(finding, FINDING_FOUND,
		   "Even at depth 1, %ss of %s and more %s: %ju times. Smaller ones do not.",
		   kind->title, size_text(setup_of(session, kind, onset->bad).size).text,
		   symptom == STALLS ? "stall the drive" : "fail",
		   (uintmax_t)onset->beyond.all.events);
	finding->figure_count = 0;
	finding_figure(finding, "events", (double)onset->beyond.all.events);
	finding_figure(finding, "largest_good_size", finding->size);
	finding->not_queuing = true;
	finding->layer = LAYER_PATH;
	finding->fix = FIX_SIZE;
	TEXT_SET(finding->advice,
		 "That is not caused by queuing. Keep commands to %s, with max_sectors_kb.",
		 size_text(finding->size).text);
}

static void conclude(const struct session *session, struct finding *finding)
{
	const struct point *largest =
		measured(session, (struct setup[]){setup_of(session, kinds[0], LAST_STEP)});

	verdict_is(finding, FINDING_INCONCLUSIVE, "No large read succeeded.");
	if (largest)
		verdict_is(finding, FINDING_CLEAR,
			   "Nothing that small commands lack, in %ju reads of %s.",
			   (uintmax_t)point_sent(largest), size_text(largest->setup.size).text);
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		for (enum symptom symptom = ERRORS; symptom < SYMPTOM_COUNT; symptom++) {
			struct onset onset = onset_of(session, kinds[i], symptom);

			if (is_found(&onset)) {
				conclude_found(session, kinds[i], symptom, &onset, finding);
				return;
			}
			if (onset.state != ONSET_NONE && onset.state != ONSET_EVERYWHERE)
				verdict_is(finding, FINDING_INCONCLUSIVE,
					   "Large commands met %ju %s, too few to put down to "
					   "their size.",
					   (uintmax_t)onset.beyond.all.events,
					   symptom == STALLS ? "stalls" : "errors");
		}
	}
}

const struct probe probe_size_fault = {"size-fault",   0,	false, measure_reads,
				       measure_writes, conclude};
