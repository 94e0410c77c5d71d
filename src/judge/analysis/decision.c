/* The one place where a verdict and a depth are chosen. docs/method.md has the rules. */
#include "judge/analysis/decision.h"

const char *const verdict_names[] = {"inconclusive", "helps", "no-effect", "harms", NULL};

/* A lowered queue_depth may be guarding against a fault that reads do not show. */
static enum action consider_raising(const struct decision *decision, const struct curves *curves)
{
	if (!curves->slower_in_force)
		return ACTION_KEEP_NOT_SLOWER;
	if (decision->known_limit && decision->depth > decision->known_limit)
		return ACTION_KEEP_KNOWN_QUIRK;
	return curves->has_writes ? ACTION_RAISE : ACTION_KEEP_NO_WRITES;
}

static enum action choose_action(const struct decision *decision, const struct curves *curves)
{
	/* A saved result may lack the depth in force. */
	if (decision->capped && (!curves->in_force || curves->in_force > decision->depth))
		return ACTION_LOWER;
	if (!curves->in_force)
		return ACTION_NONE;
	if (decision->depth > curves->in_force)
		return consider_raising(decision, curves);
	return decision->capped || curves->covers_in_force ? ACTION_KEEP : ACTION_KEEP_UNMEASURED;
}

struct decision decide(const struct constraint *constraints, unsigned count,
		       const struct curves *curves)
{
	struct decision decision = {.cause = curves->doubt};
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
	decision.action = choose_action(&decision, curves);
	decision.known_quirk_open = !decision.capped && !curves->has_writes &&
				    decision.known_limit && decision.known_limit < curves->in_force;
	decision.change = decision.action == ACTION_LOWER || decision.action == ACTION_RAISE;
	if (!decision.capped && decision.action >= ACTION_KEEP_NOT_SLOWER)
		decision.depth = curves->in_force;
	return decision;
}
