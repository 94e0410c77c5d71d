#include "analysis/onset.h"

#include <math.h>

#include "analysis/series.h"

/* The chance of accusing a drive whose events do not depend on the step. */
static const double false_alarm = 2e-4;
/* A step is clean once this many events were due and none came. */
static const double events_due = 7;

/* A fault has to be this many times as frequent as the stray events in the control. */
static const double contrast = 10;

enum { MOST_TRIALS = 100 };

static void count_add(struct count *sum, struct count more)
{
	sum->events += more.events;
	sum->exposure += more.exposure;
	sum->volume += more.volume;
	sum->trials += more.trials;
}

void sample_add(struct sample *sample, const struct trial *trial, struct count count)
{
	count.trials = 1;
	count_add(&sample->all, count);
	if (trial->confirming)
		count_add(&sample->fresh, count);
}

static uint64_t all_events(const struct sample *sample)
{
	return sample->all.events + sample->events_elsewhere;
}

/* The chance that `few` or fewer of `few + many` events land where each does so with `share`. */
static double chance_of_so_few(uint64_t few, uint64_t many, double share)
{
	double all = (double)(few + many), log_term = all * log1p(-share), sum = exp(log_term);

	for (uint64_t k = 1; k <= few; k++) {
		log_term += log((all - (double)(k - 1)) / (double)k * share / (1 - share));
		sum += exp(log_term);
	}
	return sum;
}

/* Whether the control has too many events for a real contrast. One stray seldom is. */
static bool control_explains(const struct onset *onset)
{
	const struct count *beyond = &onset->beyond.all, *control = &onset->control.all;
	uint64_t strays = all_events(&onset->control);

	if (!strays || !beyond->events)
		return strays > 0;
	double share = control->exposure / (control->exposure + contrast * beyond->exposure);

	return control->exposure > 0 &&
	       chance_of_so_few(strays - 1, beyond->events + 1, share) > 0.95;
}

/* If events fell evenly, each would land in the control with the share of the exposure there.
 * Beyond it only fresh events count, because the first ones chose where to look. */
static bool is_shown(const struct onset *onset)
{
	const struct count *fresh = &onset->beyond.fresh, *control = &onset->control.all;
	uint64_t strays = all_events(&onset->control);

	return fresh->events && control->exposure >= fresh->exposure &&
	       (double)fresh->events * control->exposure >=
		       contrast * (double)strays * fresh->exposure &&
	       chance_of_so_few(strays, fresh->events,
				control->exposure / (fresh->exposure + control->exposure)) <
		       false_alarm;
}

static bool is_exhausted(const struct onset *onset)
{
	const struct count *all = &onset->beyond.all, *fresh = &onset->beyond.fresh;

	return fresh->trials >= MOST_TRIALS || onset->control.fresh.trials >= 3 * MOST_TRIALS ||
	       (!fresh->events && fresh->trials >= 2 &&
		(double)all->events * fresh->volume >=
			1.5 * events_due * (all->volume - fresh->volume));
}

static double rate_of(const struct count *count)
{
	return count->events && count->volume > 0 ? (double)count->events / count->volume
						  : INFINITY;
}

static bool is_clean(const struct count *count, double rate)
{
	return rate * count->volume >= events_due;
}

static double frequency(const struct count *count)
{
	return count->exposure > 0 ? (double)count->events / count->exposure : 0;
}

static void find_edge(const struct sample *samples, unsigned control, struct onset *onset)
{
	/* A fault may be rarer just past its edge. */
	double rate = fmin(rate_of(&onset->beyond.all), rate_of(&samples[onset->bad].all));
	unsigned partly_tried = 0;

	for (onset->good = onset->bad - 1; onset->good > control; onset->good--) {
		const struct count *count = &samples[onset->good].all;

		if (is_clean(count, rate))
			break;
		if (!partly_tried && count->trials)
			partly_tried = onset->good;
	}
	const struct count *base = &onset->control.all;

	if (onset->good + 1 < onset->bad)
		onset->wanted =
			partly_tried ? partly_tried : level_between(onset->good, onset->bad);
	else if (onset->good == control &&
		 rate * base->volume < contrast / 2 * (double)base->events)
		onset->state = ONSET_EVERYWHERE; /* for its volume, the control is no better */
	else if (onset->good == control && !is_clean(base, rate))
		onset->wanted = control;
}

struct onset find_onset(const struct sample *samples, unsigned control, unsigned last)
{
	struct onset onset = {.good = control, .bad = control + 1, .control = samples[control]};

	while (onset.bad <= last && !all_events(&samples[onset.bad]))
		onset.bad++;
	unsigned worst = onset.bad;

	for (unsigned step = onset.bad; step <= last; step++) {
		count_add(&onset.beyond.all, samples[step].all);
		count_add(&onset.beyond.fresh, samples[step].fresh);
		if (frequency(&samples[step].all) > frequency(&samples[worst].all))
			worst = step;
	}
	if (control_explains(&onset)) {
		onset.state = ONSET_EVERYWHERE;
	} else if (onset.bad > last) {
		onset.state = ONSET_NONE;
	} else if (is_shown(&onset)) {
		onset.state = ONSET_SHOWN;
		find_edge(samples, control, &onset);
	} else if (is_exhausted(&onset)) {
		onset.state = ONSET_UNREPEATED;
	} else {
		bool control_lags = onset.control.all.exposure < 1.5 * onset.beyond.fresh.exposure;

		onset.state = ONSET_SUSPECTED;
		onset.wanted = control_lags ? control : worst;
	}
	return onset;
}
