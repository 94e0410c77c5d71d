/* Words the command that repeats a finding. No text of a file reaches it without quoting. */
#include "output/report/repeat.h"

#include <math.h>

#include "drive/sim/sim.h"
#include "judge/probe/probe.h"
#include "output/report/sections.h"

struct command_line {
	char text[LONGEST_TEXT];
};

#define OPTION(line, ...) TEXT_ADD((line)->text, " " __VA_ARGS__)

static bool is_simulator(const struct measurement *run)
{
	return run->device.simulated && sim_is_named(run->path.node);
}

static void add_device(struct command_line *line, const struct measurement *run)
{
	if (is_simulator(run) || !strncmp(run->path.node, "/dev/", strlen("/dev/")))
		text_add_shell_word(line->text, sizeof(line->text), run->path.node);
	else
		OPTION(line, "DEVICE");
}

static void add_load(struct command_line *line, const struct setup *load)
{
	OPTION(line, "--workload %s", load->kind->name);
	if (load->size != load->kind->size)
		OPTION(line, "--size %u%s", load->size % KIB ? load->size : load->size / 1024,
		       load->size % KIB ? "" : "k");
	if (has_trait(load, TRAIT_COUNTS_STREAMS) && load->streams != load->kind->streams)
		OPTION(line, "--streams %u", load->streams);
	if (load->same_blocks)
		OPTION(line, "--layout same");
	if (load->fua)
		OPTION(line, "--fua");
	if (load->write_cache != CACHE_AS_FOUND)
		OPTION(line, "--write-cache %s", cache_mode_names[load->write_cache]);
	if (load->via != VIA_SG)
		OPTION(line, "--via %s", via_names[load->via]);
}

static void add_conditions(struct command_line *line, const struct measurement *run)
{
	const struct conditions *conditions = &run->conditions;
	const struct block_range *range = &conditions->range;
	uintmax_t block = run->device.block_size;
	unsigned deepest = 0;

	for (unsigned i = 0; i < run->point_count; i++)
		deepest = MAX(deepest, run->points[i]->setup.depth);
	if (range->blocks && range->blocks != run->device.blocks)
		OPTION(line, "--range %ju:%ju", range->first * block,
		       (range->first + range->blocks) * block);
	if (conditions->ata_commands)
		OPTION(line, "--commands ata");
	if (run->device.queue_depth && deepest > run->device.queue_depth)
		OPTION(line, "--raise-depth");
	if (conditions->allow_stalls)
		OPTION(line, "--allow-stalls");
	OPTION(line, "--seed %ju", (uintmax_t)conditions->seed);
}

/* The one point of `run` is its load. That of `soak` sums up loads that the seed chooses. */
static const struct setup *add_lone_point(struct command_line *line, const struct measurement *run)
{
	const struct setup *load = run->point_count ? &run->points[0]->setup : &run->failure.setup;

	if (!load->kind || !has_trait(load, TRAIT_PUBLIC) || strcmp(run->command, "soak") == 0)
		load = NULL;
	if (load) {
		add_load(line, load);
		OPTION(line, "--depth %s",
		       level_text(run->path.ncq == STATE_ON ? setup_level(load) : load->depth)
			       .text);
	}
	/* A run that ended at its fault gets its default time, or else time to spare. */
	if (run->complete && !run->failure.cause && run->seconds >= 1)
		OPTION(line, "--time %.0fs", ceil(run->seconds));
	else if (run->seconds > 5)
		OPTION(line, "--time %.0fs", ceil(2 * run->seconds));
	return load;
}

void show_repeat(struct page *page, const struct measurement *run, const char *probe,
		 const struct setup *load)
{
	bool by_probe = !strcmp(run->command, "hunt") && probe && probe_named(probe);
	bool by_load = load && load->kind && has_trait(load, TRAIT_PUBLIC);
	bool hunts = by_probe || (!strcmp(run->command, "hunt") && !by_load);
	struct command_line line = {""};

	if (run->conditions.stripe_blocks)
		return;
	TEXT_SET(line.text, "%stagdepth %s", is_simulator(run) ? "" : "sudo ",
		 !compares_depths(run) ? (strcasecmp(run->command, "run") ? "soak" : "run")
		 : hunts	       ? "hunt"
				       : "sweep");
	add_device(&line, run);
	load = by_load ? load : NULL;
	if (!compares_depths(run))
		load = add_lone_point(&line, run);
	else if (by_probe)
		OPTION(&line, "--probe %s", probe);
	else if (load)
		add_load(&line, load);
	add_conditions(&line, run);
	bool writes = load ? has_trait(load, TRAIT_WRITES) : run->conditions.writes;
	bool scratch = load ? load->scratch : run->conditions.scratch_bytes > 0;

	/* Consent is for the reader to give, so a real serial number is never filled in. */
	if (scratch)
		OPTION(&line, "--scratch DIR");
	else if (writes)
		OPTION(&line, "--destroy-data %s", is_simulator(run) ? SIM_SERIAL : "SERIAL");
	page->ops->command(page, "repeat", line.text);
	if (writes && !scratch && !is_simulator(run))
		page_say(page, TONE_QUIET,
			 "This destroys the drive's data. Put its serial number for SERIAL.");
}
