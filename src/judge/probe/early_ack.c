/* Durable rewrites of one block that finish faster than the platter turns. */
#include "judge/probe/probe.h"

static const struct workload_kind *const kinds[] = {&workload_one_block_write,
						    &workload_one_block_flush};

/* The shorter of the measured and the stated period, which is the less likely to accuse. */
static double period_of(const struct measurement *run)
{
	unsigned rpm = run->device.rpm;
	double stated = rpm > RPM_SOLID_STATE ? 60.0 / rpm : 0, seen = rotation_period(run);

	return stated > 0 && seen > 0 ? MIN(stated, seen) : MAX(stated, seen);
}

static double writes_a_rotation(const struct measurement *run, const struct point *point)
{
	return point ? point_speed(point).value / point->setup.size * period_of(run) : 0;
}

static void measure(struct session *session)
{
	const struct measurement *run = session_evidence(session)->run;
	bool turns_on = run->device.write_cache == STATE_OFF && try_switching_cache(session);

	measure_rotation(session);
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		struct setup setup = session_setup(session, kinds[i], 1);

		setup.fua = kinds[i] == &workload_one_block_write;
		setup.write_cache = turns_on ? CACHE_ON : CACHE_AS_FOUND;
		if (setup.fua && !device_takes_fua_writes(session_volume(session)->members[0]))
			continue;
		session_trial(session, &setup, (struct trial_length){0}, false);
		if (writes_a_rotation(run, deepest_usable(run, kinds[i])) > MOST_WRITES_A_ROTATION)
			confirm(session, &setup, NULL, FEWEST_ROUNDS - 1);
	}
}

/* A non-volatile cache completes both kinds at once. It is ruled out only if one kind waits. */
static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	const struct measurement *run = evidence->run;
	const struct point *fast = NULL;
	bool any_waits = false;

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		const struct point *point = deepest_usable(run, kinds[i]);
		double rate = writes_a_rotation(run, point);

		if (rate <= 0)
			continue;
		add_figure(finding,
			   point->setup.fua ? "fua_writes_a_turn" : "flushed_writes_a_turn", rate);
		any_waits |= rate <= MOST_WRITES_A_ROTATION;
		fast = rate > MOST_WRITES_A_ROTATION ? point : fast;
	}
	add_figure(finding, "turn_ms", 1e3 * period_of(run));
	if (!fast)
		return any_waits ? CAUSE_WAITS_FOR_MEDIUM : CAUSE_NO_EVIDENCE;
	finding->setup = fast->setup;
	add_figure(finding, "writes_a_turn", writes_a_rotation(run, fast));
	if (fast->trial_count < FEWEST_ROUNDS)
		return CAUSE_UNCONFIRMED;
	/* A RAID controller may honour FUA, and leave flushed writes in its protected cache. */
	return any_waits && !run->device.raid_volume ? CAUSE_EARLY_COMPLETION : CAUSE_LIKE_NV_CACHE;
}

const struct probe probe_early_ack = {
	.name = "early-ack",
	.fault = CAUSE_EARLY_COMPLETION,
	.needs = NEEDS_PLATTER,
	.write = measure,
	.conclude = conclude,
};
