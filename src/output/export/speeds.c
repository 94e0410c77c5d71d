/* Words a model's speeds and its odd drives. */
#include "output/export/speeds.h"

#include "output/report/comparison.h"

const struct speed *speed_of(const struct model *model, const struct workload_kind *kind)
{
	for (unsigned i = 0; i < model->speed_count; i++)
		if (model->speeds[i].setup.kind == kind)
			return &model->speeds[i];
	return NULL;
}

double speed_spread(const struct speed *speed)
{
	return (speed->most - speed->least) / speed->median;
}

struct phrase speed_figure(const struct speed *speed, double rate)
{
	return number_text(rate /
			   (has_trait(&speed->setup, TRAIT_RANDOM) ? speed->setup.size : 1e6));
}

struct line model_speed_text(const struct speed *speed)
{
	const struct setup *setup = &speed->setup;
	struct line line = format_line("%s %s: %s %s", setup_title(setup).text,
				       at_level_text(setup_level(setup)).text,
				       speed_figure(speed, speed->median).text, rate_unit(setup));

	if (speed->drives > 1)
		TEXT_ADD(line.text, "; %u drives from %s to %s", speed->drives,
			 speed_figure(speed, speed->least).text,
			 speed_figure(speed, speed->most).text);
	return line;
}

const char *odd_identity(const struct odd_drive *odd)
{
	return *odd->run->serial ? odd->run->serial : odd->run->id;
}

struct sentence odd_drive_text(const struct odd_drive *odd)
{
	struct sentence sentence;

	TEXT_SET(sentence.text, "%s is worse than its twins: %s",
		 label_of(odd->run->node, odd_identity(odd)).text,
		 change_text(&odd->change, "the typical twin").text);
	return sentence;
}
