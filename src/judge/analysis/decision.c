/* The one place where a verdict and a depth are chosen. docs/method.md has the rules. */
#include "judge/analysis/decision.h"

const char *const verdict_names[] = {"inconclusive", "helps",	    "no-effect",
				     "harms",	     "meets-limit", NULL};

/* A lowered queue_depth may be guarding against a fault that reads do not show. */
static enum depth_step consider_raising(const struct decision *decision,
					const struct curves *curves)
{
	if (!curves->slower_in_force)
		return DEPTH_KEEP_NOT_SLOWER;
	if (decision->known_limit && decision->depth > decision->known_limit)
		return DEPTH_KEEP_KNOWN_QUIRK;
	return curves->has_writes ? DEPTH_RAISE : DEPTH_KEEP_NO_WRITES;
}

static enum depth_step choose_step(const struct decision *decision, const struct curves *curves)
{
	/* A saved result may lack the depth in force. */
	if (decision->capped && (!curves->in_force || curves->in_force > decision->depth))
		return DEPTH_LOWER;
	if (!curves->in_force)
		return DEPTH_NONE;
	if (decision->depth > curves->in_force)
		return consider_raising(decision, curves);
	return decision->capped || curves->covers_in_force ? DEPTH_KEEP : DEPTH_KEEP_UNMEASURED;
}

static bool has_cause(const struct constraint *constraints, unsigned count, enum cause cause)
{
	for (unsigned i = 0; i < count; i++)
		if (constraints[i].cause == cause)
			return true;
	return false;
}

/* What failed through the block layer outranks the curves at the drive. */
static enum cause doubt_of(const struct constraint *constraints, unsigned count,
			   const struct curves *curves)
{
	for (unsigned i = 0; i < count; i++)
		if (constraints[i].cap_refuted)
			return CAUSE_NOT_CURED;
	return has_cause(constraints, count, CAUSE_LATENCY_UNMET) ? CAUSE_LATENCY_UNMET
								  : curves->doubt;
}

/* After a plan against stalls has been applied, the queue is too shallow to show a gain. */
static bool lacks_only_gain(enum cause doubt, const struct curves *curves)
{
	return curves->in_force && !curves->suspect.kind &&
	       (doubt == CAUSE_PATH_LIMIT_1 ||
		(curves->covers_in_force && (doubt == CAUSE_TOO_SHALLOW || doubt == CAUSE_NOISE)));
}

struct decision decide(const struct constraint *constraints, unsigned count,
		       const struct curves *curves)
{
	struct decision decision = {.cause = doubt_of(constraints, count, curves)};
	bool harms = false;

	for (const struct constraint *each = constraints; each < constraints + count; each++) {
		if (each->setting != SETTING_QUEUE_DEPTH)
			continue;
		harms |= each->confirmed && cause_has(each->cause, HARMS);
		if (each->cause == CAUSE_KNOWN_QUIRK)
			decision.known_limit = each->limit;
		else if (is_tighter(each, &decision.limit))
			decision.limit = *each;
	}
	decision.capped = decision.limit.confirmed;
	if (decision.limit.cause)
		decision.cause = decision.limit.cause;
	if (has_cause(constraints, count, CAUSE_LATENCY_MET) &&
	    lacks_only_gain(decision.cause, curves))
		return (struct decision){.verdict = VERDICT_MEETS_LIMIT,
					 .cause = CAUSE_LATENCY_MET,
					 .depth = curves->in_force,
					 .step = DEPTH_KEEP};
	/* An unconfirmed fault leaves no depth to advise, even below a confirmed cap. */
	if (decision.cause && !decision.capped)
		return decision;
	if (!decision.capped)
		decision.cause = gains(curves) ? CAUSE_GAIN : CAUSE_NO_GAIN;
	decision.verdict = harms	   ? VERDICT_HARMS
			   : gains(curves) ? VERDICT_HELPS
					   : VERDICT_NO_EFFECT;
	decision.saturation = curves->saturation;
	decision.depth = decision.capped ? decision.limit.limit : curves->saturation;
	decision.step = choose_step(&decision, curves);
	decision.known_quirk_open = !decision.capped && !curves->has_writes &&
				    decision.known_limit && decision.known_limit < curves->in_force;
	decision.change = decision.step == DEPTH_LOWER || decision.step == DEPTH_RAISE;
	if (!decision.capped && decision.step >= DEPTH_KEEP_NOT_SLOWER)
		decision.depth = curves->in_force;
	return decision;
}
