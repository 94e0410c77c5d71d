/* The keys of the result file, with their types and limits. */
#include "judge/result/fields.h"

#include <limits.h>

/* Each table defines RECORD as the structure that it describes. */
#define MEMBER(member) (((RECORD *)NULL)->member)
#define AT(name, member) \
	.key = (name), .offset = offsetof(RECORD, member), \
	.size = sizeof(__typeof__(MEMBER(member)))

/* clang-format off */
#define TEXT(name, member, ...) {AT(name, member), .type = FIELD_TEXT, __VA_ARGS__}
#define BOOL(name, member, ...) {AT(name, member), .type = FIELD_BOOL, __VA_ARGS__}
#define TRISTATE(name, member, ...) {AT(name, member), .type = FIELD_TRISTATE, __VA_ARGS__}
#define NAME(name, member, words, ...) \
	{AT(name, member), .type = FIELD_NAME, .names = (words), __VA_ARGS__}
#define NUMBER(kind, name, member, limit, ...) \
	{AT(name, member), .type = FIELD_##kind, .most = (limit), __VA_ARGS__}
#define OBJECT(name, member, table, ...) \
	{AT(name, member), .type = FIELD_OBJECT, .inner = (table), __VA_ARGS__}
#define ITEM(record, kind, ...) {.size = sizeof(record), .type = FIELD_##kind, __VA_ARGS__}
#define LIST(name, member, count, limit, item, ...) \
	{AT(name, member), .type = FIELD_LIST, .companion = offsetof(RECORD, count), \
	 .most = (limit), .inner = &(item), __VA_ARGS__}
#define END {.key = NULL}
/* clang-format on */

#define DEPTH(name, member, ...) NUMBER(UNSIGNED, name, member, MAX_DEPTH, __VA_ARGS__)
#define COUNT(name, member, ...) NUMBER(WIDE, name, member, MOST_COUNTED, __VA_ARGS__)
#define REAL(name, member, ...) NUMBER(REAL, name, member, MOST_REAL, __VA_ARGS__)
#define FAULTS \
	COUNT("media_errors", faults.media_errors, SPARSE), COUNT("fatal", faults.fatal, SPARSE), \
		COUNT("aborted", faults.aborted, SPARSE), \
		COUNT("recovered", faults.recovered, SPARSE), \
		COUNT("retries", faults.retries, SPARSE), \
		COUNT("foreign", faults.foreign, SPARSE), \
		COUNT("checked", faults.checked, SPARSE), COUNT("wrong", faults.wrong, SPARSE), \
		COUNT("overwritten", faults.overwritten, SPARSE), \
		COUNT("stalls", faults.stalls, SPARSE), \
		COUNT("overtakes", faults.overtakes, SPARSE)

#define SETUP \
	{AT("workload", setup), .type = FIELD_LOAD, REQUIRED}, \
		DEPTH("depth", setup.depth, REQUIRED, .least = 1), BOOL("queuing", setup.queuing)

#define REQUIRED .rules = RULE_REQUIRED
#define SPARSE .rules = RULE_SPARSE
#define NULLABLE .rules = RULE_NULLABLE
#define EXACT .rules = RULE_EXACT
#define DERIVED .rules = RULE_DERIVED
#define UNCUT .rules = RULE_UNCUT
#define GUARDED(guard) .rules = RULE_GUARDED, .companion = offsetof(RECORD, guard)

/* Far above any real run, and low enough that sums over a whole file cannot overflow. */
#define MOST_COUNTED 1e13
#define MOST_REAL 1e18
#define ANY_WIDE 0x1p64

enum { MAX_TRIALS = 100000 };

static const struct field line_item = ITEM(struct line, TEXT);

#define RECORD struct block_range
static const struct field range_fields[] = {
	NUMBER(WIDE, "first", first, ANY_WIDE),
	NUMBER(WIDE, "blocks", blocks, ANY_WIDE),
	END,
};
static const struct field range_item = ITEM(RECORD, OBJECT, .inner = range_fields);
#undef RECORD

#define RECORD struct duration_limit
static const struct field duration_fields[] = {
	NUMBER(UNSIGNED, "limit_us", microseconds, UINT_MAX),
	BOOL("can_fail", can_fail),
	END,
};
static const struct field duration_item = ITEM(RECORD, OBJECT, .inner = duration_fields);
#undef RECORD

#define RECORD struct drive
const struct field drive_fields[] = {
	TEXT("vendor", vendor, UNCUT),
	TEXT("model", model, .rules = RULE_REQUIRED | RULE_UNCUT),
	TEXT("firmware", firmware, UNCUT),
	TEXT("inquiry_model", inquiry_model),
	TEXT("inquiry_firmware", inquiry_firmware),
	TEXT("id", id, UNCUT),
	BOOL("simulated", simulated),
	BOOL("raid_volume", raid_volume, SPARSE),
	NUMBER(WIDE, "blocks", blocks, ANY_WIDE),
	NUMBER(UNSIGNED, "block_size", block_size, UINT_MAX),
	NUMBER(UNSIGNED, "physical_block_size", physical_block_size, UINT_MAX),
	NUMBER(UNSIGNED, "first_aligned", first_aligned, UINT_MAX),
	NUMBER(UNSIGNED, "queue_depth", queue_depth, INT_MAX),
	BOOL("ata", ata),
	BOOL("tagged", tagged),
	DEPTH("ncq_depth", ncq_depth, NULLABLE),
	NUMBER(UNSIGNED, "rpm", rpm, UINT16_MAX, NULLABLE),
	NAME("zoning", zoning, zoning_names),
	BOOL("supports_fua", supports_fua),
	BOOL("write_protected", write_protected),
	TRISTATE("write_cache", write_cache),
	TRISTATE("read_cache", read_cache),
	TRISTATE("read_ahead", read_ahead),
	TRISTATE("free_reordering", free_reordering),
	TRISTATE("error_aborts_others", error_aborts_others),
	TRISTATE("queuing_disabled", queuing_disabled),
	LIST("actuators", actuators, actuator_count, MAX_ACTUATORS, range_item),
	BOOL("ncq_priority", ncq_priority, SPARSE),
	TRISTATE("duration_limits", duration_limits, SPARSE),
	LIST("read_limits", read_limits, read_limit_count, DURATION_LIMITS, duration_item, SPARSE),
	END,
};
#undef RECORD

#define RECORD struct depth_limit
static const struct field limit_fields[] = {
	TEXT("layer", layer),
	NUMBER(UNSIGNED, "depth", depth, UINT_MAX),
	END,
};
static const struct field limit_item = ITEM(RECORD, OBJECT, .inner = limit_fields);
#undef RECORD

#define SWITCH(constant, member, ...) NAME(#member, member, switch_names, SPARSE),
#define SWITCH_FOUND(constant, member, ...) NAME(#member, switches.member, switch_names, SPARSE),
#define IN_FORCE(constant, member, ...) NUMBER(UNSIGNED, #member, member, UINT_MAX),
#define RECORD struct upper_volume
static const struct field volume_fields[] = {
	TEXT("name", name),
	NUMBER(UNSIGNED, "read_ahead_kb", read_ahead_kb, UINT_MAX),
	BOOL("spans_disks", spans_disks, SPARSE),
	END,
};
static const struct field volume_item = ITEM(RECORD, OBJECT, .inner = volume_fields);
#undef RECORD

#define RECORD struct path
const struct field path_fields[] = {
	TEXT("node", node),
	TEXT("block", block),
	NAME("bus", bus, bus_names),
	TEXT("driver", driver),
	TEXT("adapter", adapter),
	TEXT("bridge", bridge),
	TEXT("bridge_quirks", bridge_quirks, SPARSE),
	TEXT("ata_port", ata_port, SPARSE),
	TEXT("kernel", kernel),
	TEXT("obstacle", obstacle, SPARSE),
	TRISTATE("logical_volume", logical_volume, SPARSE),
	BOOL("libata", libata),
	TRISTATE("ncq", ncq),
	BOOL("depth_writable", depth_writable),
	NUMBER(UNSIGNED, "max_transfer", max_transfer, UINT_MAX),
	SETTINGS(IN_FORCE, SETTING_OMITTED) /* max_sectors_kb and the like */
	LIST("volumes", read_ahead.volumes, read_ahead.count, MAX_UPPER_VOLUMES, volume_item,
	     SPARSE),
	NUMBER(UNSIGNED, "files_read_ahead_kb", read_ahead.largest_kb, UINT_MAX, SPARSE),
	BOOL("own_read_ahead", read_ahead.out_of_reach, SPARSE),
	BOOL("whole_requests", whole_requests, SPARSE),
	SWITCHES(SWITCH_FOUND) BOOL("sas_names", sas_names, SPARSE),
	BOOL("real_time_refused", real_time_refused, SPARSE),
	NUMBER(UNSIGNED, "access_ranges", access_ranges, UINT_MAX, SPARSE),
	NUMBER(UNSIGNED, "nr_requests", nr_requests, UINT_MAX, NULLABLE),
	TEXT("scheduler", scheduler, NULLABLE),
	TEXT("link_power_policy", link_power, NULLABLE),
	LIST("limits", limits, limit_count, MAX_LIMITS, limit_item),
	DEPTH("depth_limit", depth_limit, NULLABLE),
	TEXT("limited_by", limited_by),
	END,
};
#undef RECORD

#define RECORD struct health
const struct field health_fields[] = {
	NAME("grade", grade, health_grade_names, NULLABLE),
	{AT("reasons", reasons), .type = FIELD_BITS, .names = health_reason_names},
	TEXT("overall", overall, NULLABLE),
	NUMBER(READING, "bad_sectors", bad_sectors, 0x1p63),
	NUMBER(READING, "uncorrectable", uncorrectable, 0x1p63),
	NUMBER(READING, "grown_defects", grown_defects, 0x1p63),
	NUMBER(READING, "percent_used", percent_used, 0x1p63),
	NUMBER(UNSIGNED, "failed_attribute", failed_attribute, UINT8_MAX, SPARSE),
	NUMBER(READING, "crc_errors", crc_errors, 0x1p63),
	REAL("celsius", celsius, GUARDED(has_temperature), .least = -274),
	TEXT("ncq_error", ncq_error, SPARSE),
	TEXT("missing", missing, SPARSE),
	END,
};
#undef RECORD

struct field attribute_field(enum load_attribute attribute)
{
	static const enum field_type types[] = {[TYPE_FLAG] = FIELD_FLAG,
						[TYPE_CHOICE] = FIELD_NAME,
						[TYPE_COUNT] = FIELD_UNSIGNED,
						[TYPE_BYTES] = FIELD_UNSIGNED};
	const struct attribute_kind *kind = &attribute_kinds[attribute];
	bool is_size = kind->type == TYPE_BYTES;

	return (struct field){.key = kind->key,
			      .type = types[kind->type],
			      .rules = is_size		    ? RULE_REQUIRED
				       : kind->always_saved ? 0
							    : RULE_SPARSE,
			      .offset = attribute_offset(attribute),
			      .size = sizeof(unsigned),
			      .least = is_size,
			      .most = kind->most,
			      .names = kind->choices};
}

struct field asked_field(enum load_attribute attribute, struct field *item)
{
	size_t start = attribute * sizeof(struct asked_values);

	*item = attribute_field(attribute);
	item->key = NULL;
	item->rules = item->offset = 0;
	return (struct field){.key = attribute_kinds[attribute].key,
			      .type = FIELD_LIST,
			      SPARSE,
			      .offset = start + offsetof(struct asked_values, values),
			      .companion = start + offsetof(struct asked_values, count),
			      .most = MAX_VALUES_ASKED,
			      .inner = item};
}

#define RECORD struct plan
static const struct field workload_item = ITEM(const struct workload_kind *, WORKLOAD);
static const struct field depth_item = ITEM(unsigned, UNSIGNED, .most = MAX_DEPTH);
static const struct field plan_fields[] = {
	LIST("workloads", workloads, workload_count, MAX_WORKLOADS, workload_item, SPARSE),
	LIST("depths", depths, depth_count, MAX_DEPTH, depth_item, SPARSE),
	{AT("", asked), .type = FIELD_ASKED},
	END,
};
#undef RECORD

#define RECORD struct conditions
static const struct field conditions_fields[] = {
	NUMBER(WIDE, "seed", seed, ANY_WIDE),
	OBJECT("range", range, range_fields),
	BOOL("ata_commands", ata_commands),
	BOOL("in_use", in_use),
	BOOL("allow_stalls", allow_stalls),
	BOOL("writes", writes),
	BOOL("verify", verify),
	REAL("max_latency_us", max_latency_us, .rules = RULE_NULLABLE | RULE_EXACT),
	NUMBER(UNSIGNED, "stripe_blocks", stripe_blocks, UINT_MAX, SPARSE),
	NUMBER(UNSIGNED, "stripe_members", stripe_members, UINT16_MAX, SPARSE),
	BOOL("try_settings", try_settings, SPARSE),
	NUMBER(UNSIGNED, "allow_resets", resets_allowed, UINT16_MAX, SPARSE),
	OBJECT("asked", plan, plan_fields, SPARSE),
	NUMBER(REAL, "time", time, 1e9, .rules = RULE_SPARSE | RULE_EXACT),
	NUMBER(WIDE, "scratch_bytes", scratch_bytes, MOST_REAL, SPARSE),
	TEXT("scratch_indirect", scratch_indirect, SPARSE),
	END,
};
#undef RECORD

#define RECORD struct latency
static const struct field latency_fields[] = {
	REAL("mean", mean),
	REAL("p50", p50, EXACT),
	REAL("p99", p99, EXACT),
	REAL("max", max, EXACT),
	END,
};
#undef RECORD

#define RECORD struct stream
static const struct field stream_fields[] = {
	NUMBER(REAL, "share", share, 1),
	REAL("iops", iops),
	REAL("bytes_per_second", bytes_per_second),
	OBJECT("latency_us", latency, latency_fields),
	REAL("p99_low_us", p99_low, .rules = RULE_SPARSE | RULE_EXACT),
	REAL("p99_high_us", p99_high, .rules = RULE_SPARSE | RULE_EXACT),
	END,
};
static const struct field stream_item = ITEM(RECORD, OBJECT, .inner = stream_fields);
#undef RECORD

#define RECORD struct trial
static const struct field trial_fields[] = {
	NUMBER(UNSIGNED, "round", round, UINT_MAX),
	BOOL("confirming", confirming, SPARSE),
	COUNT("commands", commands, SPARSE),
	NUMBER(WIDE, "bytes", bytes, MOST_REAL, SPARSE),
	NUMBER(REAL, "seconds", seconds, 1e9, .rules = RULE_SPARSE | RULE_EXACT),
	NUMBER(REAL, "margin", margin, 1e6, SPARSE),
	COUNT("sent", sent, SPARSE),
	COUNT("unqueued", unqueued, SPARSE),
	COUNT("errors", faults.errors, SPARSE),
	FAULTS,
	END,
};
static const struct field trial_item = ITEM(RECORD, OBJECT, .inner = trial_fields);
#undef RECORD

#define RECORD struct order
static const struct field count_item = ITEM(uint64_t, WIDE, .most = MOST_COUNTED);
static const struct field order_fields[] = {
	LIST("ranks", ranks, rank_count, MAX_DEPTH, count_item, .rules = RULE_ALLOCATED),
	COUNT("ties", ties),
	END,
};
#undef RECORD

#define TRIED(constant, member, ...) NUMBER(UNSIGNED, #member, member, MIB, SPARSE),
#define RECORD struct queue_settings
static const struct field settings_fields[] = {
	NUMBER(UNSIGNED, "queue_depth", queue_depth, MAX_DEPTH, SPARSE),
	NAME("scheduler", scheduler, scheduler_names, SPARSE),
	SETTINGS(TRIED, SETTING_OMITTED) SWITCHES(SWITCH) END,
};
#undef RECORD

#define RECORD struct point
const struct field point_fields[] = {
	SETUP,
	OBJECT("settings", setup.settings, settings_fields, SPARSE),
	NUMBER(REAL, "achieved_depth", achieved_depth, 1e6),
	NUMBER(REAL, "drive_depth", drive_depth, 1e6, .rules = RULE_SPARSE | RULE_EXACT),
	REAL("drive_command_size", drive_command_size, .rules = RULE_SPARSE | RULE_EXACT),
	REAL("iops", iops),
	REAL("iops_low", iops_low),
	REAL("iops_high", iops_high),
	REAL("bytes_per_second", bytes_per_second),
	COUNT("errors", faults.errors),
	FAULTS,
	OBJECT("latency_us", latency, latency_fields),
	{AT("flags", flags), .type = FIELD_BITS, .names = flag_names},
	LIST("streams", streams, stream_count, MAX_STREAMS, stream_item,
	     .rules = RULE_ALLOCATED | RULE_SPARSE),
	OBJECT("order", order, order_fields, SPARSE),
	LIST("trials", trials, trial_count, MAX_TRIALS, trial_item, .rules = RULE_ALLOCATED),
	END,
};
#undef RECORD

#define RECORD struct mismatch
static const struct field mismatch_fields[] = {
	NAME("kind", kind, mismatch_names),
	NUMBER(WIDE, "lba", lba, ANY_WIDE),
	DEPTH("depth", depth),
	BOOL("on_read", on_read),
	TEXT("workload", workload),
	END,
};
static const struct field mismatch_item = ITEM(RECORD, OBJECT, .inner = mismatch_fields);
#undef RECORD

#define RECORD struct bad_read
static const struct field bad_read_fields[] = {
	NUMBER(WIDE, "lba", lba, ANY_WIDE),
	NUMBER(UNSIGNED, "blocks", blocks, UINT_MAX),
	TEXT("outcome", outcome),
	TEXT("sense", sense, SPARSE),
	END,
};
static const struct field bad_read_item = ITEM(RECORD, OBJECT, .inner = bad_read_fields);
#undef RECORD

#define RECORD struct twin_gap
static const struct field twin_gap_fields[] = {
	NUMBER(REAL, "loss", loss, 1, SPARSE),
	TEXT("detail", detail),
	END,
};
#undef RECORD

#define RECORD struct probe_run
static const struct field probe_fields[] = {
	TEXT("name", name, REQUIRED),
	NAME("omitted", omitted, cause_names, SPARSE),
	END,
};
static const struct field probe_item = ITEM(RECORD, OBJECT, .inner = probe_fields);
#undef RECORD

#define RECORD struct failure
static const struct field failure_fields[] = {
	NAME("cause", cause, cause_names, REQUIRED),
	TEXT("probe", probe, SPARSE),
	DEPTH("clean_depth", clean_depth, .rules = RULE_SPARSE | RULE_DERIVED),
	SETUP,
	END,
};
#undef RECORD

#define RECORD struct finding
static const struct field finding_fields[] = {
	TEXT("probe", probe, REQUIRED),
	NAME("verdict", verdict, finding_verdict_names, REQUIRED),
	NAME("cause", cause, cause_names),
	NAME("also", also, cause_names, SPARSE),
	DEPTH("depth", depth, NULLABLE),
	TEXT("related", related, SPARSE),
	TEXT("summary", summary),
	TEXT("advice", advice, SPARSE),
	NAME("layer", layer, layer_names),
	NAME("fix", fix, fix_names),
	NUMBER(UNSIGNED, "size", size, GIB, SPARSE),
	BOOL("not_queuing", not_queuing),
	DEPTH("reset_depth", reset_depth, SPARSE),
	{AT("figures", figures), .type = FIELD_FIGURES},
	END,
};
static const struct field finding_item = ITEM(RECORD, OBJECT, .inner = finding_fields);
#undef RECORD

#define RECORD struct scheduler_profile
static const struct field profile_fields[] = {
	DEPTH("window", window, NULLABLE),
	BOOL("window_is_lower_bound", window_is_lower_bound),
	REAL("age_limit_ms", age_limit_ms, NULLABLE),
	REAL("rotation_ms", rotation_ms, NULLABLE),
	DEPTH("sorted_depth", sorted_depth, NULLABLE),
	REAL("queued_gain", queued_gain, NULLABLE),
	REAL("sorted_gain", sorted_gain, NULLABLE),
	END,
};
#undef RECORD

#define RECORD struct remedy
static const struct field remedy_fields[] = {
	NAME("setting", setting, setting_names),
	NUMBER(UNSIGNED, "value", value, UINT_MAX, SPARSE),
	TEXT("value", value_text, SPARSE),
	NAME("cause", cause, cause_names),
	BOOL("confirmed", confirmed),
	BOOL("tested", tested),
	NAME("scope", scope, scope_names),
	TEXT("what", what),
	TEXT("apply", apply),
	TEXT("undo", undo),
	END,
};
static const struct field remedy_item = ITEM(RECORD, OBJECT, .inner = remedy_fields);
#undef RECORD

#define RECORD struct estimate
static const struct field estimate_fields[] = {
	REAL("value", value),
	REAL("low", low),
	REAL("high", high),
	BOOL("cut_off", cut_off, SPARSE),
	END,
};
#undef RECORD

#define RECORD struct before_after
static const struct field test_fields[] = {
	NAME("figure", figure, test_figure_names),
	NAME("cause", cause, cause_names, SPARSE),
	NAME("outcome", outcome, test_outcome_names),
	SETUP,
	OBJECT("settings", setup.settings, settings_fields),
	COUNT("commands", commands),
	OBJECT("before", before, estimate_fields, GUARDED(before.known)),
	OBJECT("after", after, estimate_fields, GUARDED(after.known)),
	OBJECT("ratio", ratio, estimate_fields, GUARDED(ratio.known)),
	END,
};
static const struct field test_item = ITEM(RECORD, OBJECT, .inner = test_fields);
#undef RECORD

#define RECORD struct alternative
static const struct field alternative_fields[] = {
	NAME("name", kind, alternative_names),
	TEXT("reason", reason),
	LIST("remedies", remedies, remedy_count, MAX_ALTERNATIVE_REMEDIES, remedy_item),
	LIST("tests", tests.rows, tests.row_count, MAX_TEST_ROWS, test_item),
	END,
};
static const struct field alternative_item = ITEM(RECORD, OBJECT, .inner = alternative_fields);
#undef RECORD

#define RECORD struct recommendation
static const struct field recommendation_fields[] = {
	NAME("verdict", decision.verdict, verdict_names),
	NAME("action", judgement.action, action_names, DERIVED),
	NAME("cause", cause, cause_names, DERIVED),
	{AT("alerts", alerts), .type = FIELD_BITS, .names = cause_names, DERIVED},
	NUMBER(UNSIGNED, "depth", decision.depth, INT_MAX, NULLABLE),
	DEPTH("saturation_depth", decision.saturation, .rules = RULE_NULLABLE | RULE_DERIVED),
	BOOL("change", decision.change),
	BOOL("capped", decision.capped),
	NAME("scope", decision.limit.scope, scope_names),
	REAL("gain", gain, NULLABLE),
	NUMBER(REAL, "price", price, 1),
	TEXT("reason", reason),
	TEXT("trade", trade, SPARSE),
	TEXT("workloads", workloads),
	LIST("remedies", remedies, remedy_count, MAX_REMEDIES, remedy_item, DERIVED),
	LIST("tests", tests.rows, tests.row_count, MAX_TEST_ROWS, test_item,
	     .rules = RULE_DERIVED | RULE_SPARSE),
	LIST("alternatives", alternatives, alternative_count, ALTERNATIVE_COUNT, alternative_item,
	     .rules = RULE_DERIVED | RULE_SPARSE),
	END,
};
#undef RECORD

#define RECORD struct fault_rate
static const struct field rate_fields[] = {
	DEPTH("depth", depth, REQUIRED, .least = 1),
	COUNT("commands", commands),
	COUNT("faults", faults),
	BOOL("ncq_off", ncq_off),
	END,
};
static const struct field rate_item = ITEM(RECORD, OBJECT, .inner = rate_fields);
#undef RECORD

#define INGREDIENT(constant, key, ...) COUNT(key, of[INGREDIENT_##constant]),
#define RECORD struct coverage
static const struct field coverage_fields[] = {
	COUNT("episodes", episodes),
	COUNT("commands", commands),
	DEPTH("deepest", deepest),
	NUMBER(UNSIGNED, "longest_blocks", longest_blocks, UINT_MAX),
	NUMBER(REAL, "longest_idle_seconds", longest_idle, 1e9),
	INGREDIENTS(INGREDIENT) END,
};
#undef RECORD

#define RECORD struct avoidance
static const struct field avoidance_fields[] = {
	NAME("by", by, avoided_names, REQUIRED),
	COUNT("commands", commands),
	NUMBER(UNSIGNED, "size", size, GIB, SPARSE),
	END,
};
#undef RECORD

#define RECORD struct reproducer
static const struct field reproducer_fields[] = {
	NAME("fault", fault, fault_names, REQUIRED),
	TEXT("probe", probe, SPARSE),
	NUMBER(LINES, "sequence", sequence, LONGEST_REPRODUCER, SPARSE),
	TEXT("needs", needs, SPARSE),
	OBJECT("avoided", avoided, avoidance_fields, SPARSE),
	TEXT("not_shrunk", not_shrunk, SPARSE),
	LIST("rates", rates.items, rates.count, MAX_DEPTH, rate_item),
	TEXT("command", command),
	TEXT("cdb", cdb),
	TEXT("sense", sense, SPARSE),
	TEXT("outcome", outcome),
	DEPTH("depth", depth),
	LIST("outstanding", outstanding, outstanding_count, MAX_LISTED_OUTSTANDING, line_item),
	END,
};
#undef RECORD

#define EVENT(constant, name) COUNT(name, of[EVENT_##constant], SPARSE),
#define RECORD struct event_counts
static const struct field kernel_count_fields[] = {KERNEL_EVENTS(EVENT) END};
#undef RECORD

#define RECORD struct measurement
const struct field measurement_fields[] = {
	BOOL("complete", complete, REQUIRED),
	TEXT("ended", ended, SPARSE),
	OBJECT("failure", failure, failure_fields, SPARSE),
	TEXT("tool", tool),
	TEXT("command", command),
	TEXT("suite", suite, SPARSE),
	TEXT("started", started, SPARSE),
	REAL("seconds", seconds),
	OBJECT("device", device, drive_fields, REQUIRED),
	TEXT("serial", serial, SPARSE),
	OBJECT("path", path, path_fields),
	OBJECT("conditions", conditions, conditions_fields),
	LIST("siblings", siblings, sibling_count, MAX_SIBLINGS, line_item),
	OBJECT("health_before", health_before, health_fields),
	OBJECT("health_after", health_after, health_fields),
	BOOL("rotating", rotating),
	REAL("longest_stall_us", longest_stall_us, .rules = RULE_SPARSE | RULE_EXACT),
	LIST("probes", probes, probe_count, MAX_PROBES, probe_item),
	{AT("points", points), .type = FIELD_POINTS, REQUIRED},
	{AT("remedy_points", remedy_points), .type = FIELD_REMEDY_POINTS, SPARSE},
	BOOL("searched_all_plans", searched_all_plans, SPARSE),
	LIST("mismatches", mismatches, mismatch_count, MAX_MISMATCHES, mismatch_item),
	LIST("bad_reads", bad_reads, bad_read_count, MAX_BAD_READS, bad_read_item, SPARSE),
	OBJECT("worse_than_twins", worse_than_twins, twin_gap_fields, SPARSE),
	LIST("kernel_events", kernel_events, kernel_event_count, MAX_KERNEL_EVENTS, line_item,
	     SPARSE),
	OBJECT("kernel_event_counts", kernel_counts, kernel_count_fields, SPARSE),
	LIST("sent_by_depth", sent_by_depth, soaked_depth_count, MAX_DEPTH, count_item, SPARSE),
	LIST("rates", rates.items, rates.count, MAX_DEPTH, rate_item, SPARSE),
	OBJECT("coverage", coverage, coverage_fields, SPARSE),
	OBJECT("reproducer", reproducer, reproducer_fields, SPARSE),
	LIST("notes", notes, note_count, MAX_NOTES, line_item),
	END,
};
#undef RECORD

#define RECORD struct result
const struct field conclusion_fields[] = {
	LIST("findings", findings, finding_count, MAX_FINDINGS, finding_item),
	OBJECT("portrait", profile, profile_fields, GUARDED(profile.taken)),
	OBJECT("recommendation", recommendation, recommendation_fields),
	END,
};
#undef RECORD
