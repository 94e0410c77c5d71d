/* The sections of a report. Each prints nothing if the result has nothing for it. */
#pragma once

#include "output/report/depth_table.h"
#include "output/report/explain.h"

/* wording.c */
/* Empty in a result that was saved without --keep-serials. */
const char *serial_of(const struct measurement *run);
struct line node_title(const struct path *path);
/* The scheduler, nr_requests, read_ahead_kb and max_sectors_kb; empty if they are not known. */
struct line queue_text(const struct path *path);
/* As --depths takes it, and for an axis. */
struct phrase level_text(unsigned level);
/* For a row of a table: "NCQ off", or the depth. Depth 1 is always one queued command. */
struct phrase level_label(unsigned level);
struct phrase at_level_text(unsigned level);
/* Under libata, a queue_depth of 1 turns NCQ off, and so is level 0. */
unsigned level_of_queue_depth(const struct measurement *run, unsigned queue_depth);
struct phrase latency_text(double microseconds);
struct phrase speed_text(unsigned rpm);
/* Random workloads are quoted in IOPS, and streams in MB/s. */
const char *rate_unit(const struct setup *setup);
double rate_of(const struct point *point);
/* A figure that is in proportion to the point's throughput, with its interval and its marks. */
struct phrase measure_text(const struct page *page, const struct point *point, double figure);
struct phrase stream_name(const struct setup *setup, unsigned stream);
/* The depth never reached the drive, so that the point's speed is not that depth's. */
bool is_refused(const struct point *point);
/* `run` and `soak` give advice only if they met something wrong. */
bool gives_advice(const struct result *result);
/* A hunt of so few probes that each one's answer is what was asked for. */
bool names_probes(const struct measurement *run);
/* Whether the options show that a reader's wait beside a stream is part of the question. */
bool asks_about_waits(const struct result *result);
/* A saved point may lack one. */
bool has_interval(const struct point *point);

/* drive_info.c */
void show_known_quirks(struct page *page, const struct drive *drive, const char *label);
void show_medium(struct page *page, const struct drive *drive);
void show_settings(struct page *page, const struct drive *drive);
struct line attachment_text(const struct path *path);
struct line limits_text(const struct path *path);

/* features.c. `path` is NULL for a pasted identity. */
void show_features(struct page *page, const struct drive *drive, const struct path *path);

/* health.c */
struct line health_text(const struct health *health, const struct drive *drive);
/* Empty unless either reading of the run is poor. */
struct line poor_health_text(const struct measurement *run);
void warn_of_health(struct page *page, const struct health *health);

/* header.c */
void show_header(struct page *page, const struct measurement *run);

/* conditions.c */
void show_conditions(struct page *page, const struct measurement *run);

/* legend.c: what the marks in the tables mean. */
void show_legend(struct page *page, const struct result *result);
/* The flags that a point's mark stands for. */
unsigned explained_flags(const struct point *point);
/* For a table whose points have these flags. */
void show_short_legend(struct page *page, const struct result *result, unsigned flags);

/* small_table.c */
void show_small_table(struct page *page, const struct result *result);

/* depth_table.c: a suite's own table, that of all depths, and their legend. */
void show_tables(struct page *page, const struct result *result);

/* suites.c: returns how many depths it showed, which is 0 if the result is of no suite. */
unsigned show_suite(struct page *page, const struct result *result);

/* paths.c: the workloads that ran through the block layer. */
void show_paths(struct page *page, const struct result *result);

/* remedy_tests.c */
void show_remedy_tests(struct page *page, const struct remedy_tests *tests);
void show_why_untested(struct page *page, const struct result *result);

/* point.c */
void show_point(struct page *page, const struct result *result);

/* reproducer.c */
/* Faults against commands, for each depth that was compared. */
void show_rates(struct page *page, const struct measurement *run);
void show_coverage(struct page *page, const struct measurement *run);
void show_reproducer(struct page *page, const struct measurement *run);

/* bad_blocks.c */
void show_mismatches(struct page *page, const struct result *result);
void show_bad_reads(struct page *page, const struct measurement *run);
/* Of a drive to return. The verdict has its health. */
void show_evidence_for_vendor(struct page *page, const struct result *result);

/* findings.c */
void show_finding(struct page *page, const struct finding *finding);
void show_findings(struct page *page, const struct result *result, enum finding_verdict verdict);
/* Those that are clear share a line, as do those that were not run or did not finish. */
void show_findings_briefly(struct page *page, const struct result *result);
bool has_profile(const struct scheduler_profile *profile);
void show_profile(struct page *page, const struct scheduler_profile *profile);

/* verdict.c */
/* Comes before all else that is said of a result. */
void show_damage(struct page *page, const struct measurement *run);
void show_kernel_events(struct page *page, const struct measurement *run);
void show_notes(struct page *page, const struct result *result);
void show_ending(struct page *page, const struct result *result);
/* Empty unless the drive is worse than its twins. */
struct reason twin_gap_text(const struct measurement *run);
void show_verdict(struct page *page, const struct result *result);

/* action.c */
/* How the user can install a result's rule. */
struct way_to_apply {
	bool accepted; /* by `tagdepth apply` */
	const char *file; /* that holds the result; NULL if it was not saved */
};

/* Follows "no fault" if the run left out probes for lack of time, or the depth in force. */
struct phrase extent_text(const struct result *result);
/* What to do with the drive. It is empty for `limit`, where the remedies say it. */
struct reason action_text(const struct result *result);

void show_remedy(struct page *page, const struct remedy *remedy);
/* Whether `tagdepth apply` sets it, if it takes the result. */
bool is_set_by_apply(const struct remedy *remedy, const struct measurement *run);
void show_apply_commands(struct page *page, const char *file);
void show_action(struct page *page, const struct result *result, struct way_to_apply way);

/* alternatives.c */
void show_alternatives(struct page *page, const struct recommendation *advice);

/* evidence.c */
/* A finding's figures, and for faults that are counted, their counts at each depth. */
void show_evidence(struct page *page, const struct result *result, const struct finding *finding);
/* The points that only probes measure. */
bool has_probe_points(const struct result *result);
void show_probe_points(struct page *page, const struct result *result);

/* text_chart.c */
void show_plot(struct page *page, const struct result *result);
