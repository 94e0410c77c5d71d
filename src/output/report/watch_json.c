/* The summary of a watch as JSON. tagdepth-result(5) lists the keys. */
#include <math.h>

#include "judge/result/builder.h"
#include "logs/diagnose/events.h"
#include "output/report/sections.h"
#include "output/report/watch_report.h"
#include "watch/depth_trials.h"

static void build_time(json_object *parent, const char *key, struct timespec time)
{
	char text[32] = "";
	struct tm utc;

	if (gmtime_r(&time.tv_sec, &utc))
		strftime(text, sizeof(text), "%FT%TZ", &utc);
	build_text(parent, key, text);
}

static void build_waits(json_object *object, struct latency latency)
{
	build_figure(object, "mean_us", latency.mean);
	build_figure(object, "p50_us", latency.p50);
	build_figure(object, "p99_us", latency.p99);
	build_figure(object, "max_us", latency.max);
}

static void build_step(json_object *list, const char *key, uint64_t value, uint64_t commands)
{
	if (!commands)
		return;
	json_object *object = build_object(list, NULL);

	build_count(object, key, value);
	build_count(object, "commands", commands);
}

static void build_real_load(json_object *object, const struct disk_conclusion *each)
{
	const struct load_seen *load = &each->disk->load;
	json_object *operations = build_object(object, "operations");
	json_object *depths = build_list(object, "depths"), *sizes = build_list(object, "sizes");

	for (unsigned i = 0; i <= OP_OTHER; i++)
		build_count(operations, i == OP_OTHER ? "other" : operation_kind(i)->name,
			    load->by_operation[i]);
	for (unsigned i = 0; i <= MAX_DEPTH; i++)
		build_step(depths, "depth", i, load->by_depth[i]);
	for (unsigned i = 0; i < SIZE_STEPS; i++)
		build_step(sizes, "size", KERNEL_SECTOR << i, load->by_size[i]);
	build_figure(object, "deepest", each->deepest);
	build_bool(object, "no_depth_matters", no_depth_matters(each));
	build_waits(build_object(object, "read_wait"), stream_latency(&load->waits[0]));
	build_waits(build_object(object, "write_wait"), stream_latency(&load->waits[1]));
}

static void build_senders(json_object *list, const struct watched_disk *disk,
			  const struct incident *incident)
{
	for (unsigned i = 0; i < MAX_PROGRAMS; i++) {
		const struct sender *sender = &incident->senders[i];

		if (!sender->commands)
			continue;
		json_object *object = build_object(list, NULL);

		build_optional_text(object, "program", disk->programs[i].name);
		build_count(object, "commands", sender->commands);
		build_real(object, "before_us",
			   sender->last_sent ? (double)(incident->onset - sender->last_sent) / 1e3
					     : NAN);
	}
}

static void build_incident(json_object *object, const struct watched_disk *disk,
			   const struct incident *incident, const char *folder)
{
	char path[PATH_MAX];

	TEXT_SET(path, "%s%s%s", folder ? folder : "", folder ? "/" : "", incident->trace);
	build_text(object, "kind", incident_kind_names[incident->kind]);
	build_time(object, "time", incident->wall);
	build_text(object, "text", incident_text(disk, incident).text);
	build_bool(object, "bad_sector", incident_is_bad_sector(incident));
	build_figure(object, "depth", incident->command.depth);
	build_figure(object, "queue_depth", incident->command.queue_depth);
	build_count(object, "outstanding", incident->outstanding);
	build_count(object, "failed", incident->failed);
	build_real(object, "idle_us",
		   incident->has_command ? 1e3 * incident->command.idle_ms : NAN);
	build_figure(object, "wait_us",
		     (double)MAX(incident->wait, incident->command.latency) / 1e3);
	build_senders(build_list(object, "programs"), disk, incident);
	json_object *events = build_list(object, "kernel_events");

	for (unsigned i = 0; i < sign_count; i++)
		if (incident->signs.counts[i] && signs[i].meaning)
			build_text(events, NULL, sign_text(&incident->signs, &signs[i]).text);
	build_optional_text(object, "trace", *incident->trace ? path : "");
}

static void build_suspect(json_object *object, const struct disk_conclusion *each,
			  const struct suspect *suspect)
{
	static const char *const triggers[] = {"trim",	"flush", "large-command", "query",
					       "depth", "idle",	 "time-of-day",	  "other-disks"};
	struct next_step next = suspect_advice(each, suspect);

	build_text(object, "cause", disk_cause_names[suspect->cause]);
	build_optional_text(object, "program", suspect_program(each->disk, suspect));
	build_text(object, "trigger", triggers[suspect->condition.trigger]);
	build_text(object, "of", suspect->of_slow ? "waits" : "faults");
	build_count(object, "hits", suspect->hits);
	build_count(object, "incidents", suspect->incidents);
	build_real(object, "share", suspect->share);
	build_real(object, "chance", suspect->chance);
	build_text(object, "text", suspect_text(each->disk, suspect).text);
	build_text(object, "next", next.text);
	build_optional_text(object, "command", next.command.text);
}

static void build_depth(json_object *object, const struct point *point)
{
	build_count(object, "depth", point->setup.depth);
	build_count(object, "periods", point->trial_count);
	build_real(object, "iops", point->iops);
	build_real(object, "iops_low", point->iops_low);
	build_real(object, "iops_high", point->iops_high);
	build_real(object, "bytes_per_second", point->bytes_per_second);
	build_waits(object, point->latency);
	build_figure(object, "p99_low_us", point->streams->p99_low);
	build_figure(object, "p99_high_us", point->streams->p99_high);
	build_count(object, "faults", point->faults.errors);
}

/* Takes one member of another document, and puts the rest. */
static void build_from(json_object *parent, const char *key, json_object *document,
		       const char *pointer)
{
	json_object *member = NULL;

	json_pointer_get(document, pointer, &member);
	build(parent, key, json_object_get(member));
	json_object_put(document);
}

static void build_disk(json_object *object, const struct conclusions *all,
		       const struct disk_conclusion *each, const char *folder)
{
	const struct watched_disk *disk = each->disk;
	const struct incident *incidents[2 * KEPT_INCIDENTS];

	build_text(object, "block", disk->facts.path.block);
	build_text(object, "model", drive_title(&disk->facts.drive).text);
	build_bool(object, "attached", !disk->detached);
	build_count(object, "attachments", disk->attachments);
	build_count(object, "commands", disk->load.commands);
	build_real_load(build_object(object, "load"), each);
	build_count(object, "incident_count", disk->faults.total + disk->slow.total);
	json_object *list = build_list(object, "incidents");

	for (unsigned i = 0, count = list_incidents(disk, incidents); i < count; i++)
		build_incident(build_object(list, NULL), disk, incidents[i], folder);
	list = build_list(object, "suspects");
	for (unsigned i = 0; i < each->suspect_count; i++)
		build_suspect(build_object(list, NULL), each, &each->suspects[i]);
	if (each->logged)
		build_from(object, "log_causes", diagnosis_json(&all->diagnosis),
			   format_phrase("/disks/%td/causes", each->logged - all->diagnosis.disks)
				   .text);
	else
		build_list(object, "log_causes");
	list = build_list(object, "by_depth");
	for (unsigned i = 0; each->result && i < each->result->run.point_count; i++)
		build_depth(build_object(list, NULL), each->result->run.points[i]);
	build_optional_text(object, "depths_ended", disk->trials ? disk->trials->ended : "");
	if (each->result) {
		explain_result(each->result);
		build_from(object, "recommendation", result_json(each->result), "/recommendation");
	} else {
		build_null(object, "recommendation");
	}
}

json_object *watch_json(const struct conclusions *all, const char *folder)
{
	const struct watch *watch = all->watch;
	json_object *document = json_object_new_object();

	build_time(document, "started", watch->began);
	build_real(document, "seconds", to_seconds(watch->now - watch->started));
	build_bool(document, "tracing", !*watch->untraced);
	build_count(document, "lost_events", watch->lost_events);
	json_object *disks = build_list(document, "disks");

	for (unsigned i = 0; i < watch->disk_count; i++)
		build_disk(build_object(disks, NULL), all, &all->disks[i], folder);
	return document;
}
