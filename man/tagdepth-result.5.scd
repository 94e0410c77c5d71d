tagdepth-result(5)

# NAME

tagdepth-result - the keys, cause codes and columns of tagdepth's JSON and CSV

# DESCRIPTION

*run*, *sweep*, *hunt*, *soak* and *replay* write one JSON document a line, one for
each drive. The JSON Schema result.schema.json describes every key of it. Later
releases may add keys and codes, and open every file that an earlier one saved.

This page lists the cause codes, and the keys and columns of the other commands.

# CAUSE CODES

Findings, remedies and recommendations have a *cause*. Scripts should test that,
and not the sentences beside it.

## Alerts

These outrank any depth. *recommendation.alerts* lists them in this order, and the
first is the recommendation's cause. All but *freezes* give exit status 1.

*wrong-data-at-depth-1*
	Data was wrong without queuing too.

*wrong-data-when-queued*
	Data was wrong in a deep queue, and right at depth 1.

*wrong-data-after-unqueued*
	Writes are lost when an unqueued command enters a busy queue.

*wrong-data-unconfirmed*, *wrong-data-cause-unknown*
	Depth 1 was clean in too few commands to tell, or was not tried.

*failing-drive*
	Its health is failing, other than by bad sectors that the run itself met.

*bad-media*
	Some addresses fail at any depth, or the count of bad sectors rose.

*bad-link*
	The count of CRC errors rose.

*errors-at-depth-1*
	Commands fail without queuing too.

*freezes*
	The whole drive stopped answering reads for over a second, at least twice.

## Faults that a lower queue_depth cures

On USB, usb-storage.quirks takes its place where depth 1 would be a cure.

*task-set-full*
	The drive holds fewer than 64 commands.

*retried-unseen*
	From some depth on, the block layer retried after TASK SET FULL or errors.

*errors-when-queued*, *pattern-when-queued*
	Above some depth, commands fail, or a sequence repeats a fault.

*pattern-repeated*
	A sequence repeats a fault, and no depth is shown to be clean. The remedy is a
	depth to try.

*starved-read*, *max-latency*
	A read waits for as long as a stream lasts, or longer than *--max-latency*. The
	remedy may be a plan of several settings.

*throughput-step*, *throughput-slope*
	A loss of 20% or more, at one edge or gradually.

## Other faults

*errors-when-large*, *stalls-when-large*, *pattern-when-large*
	Commands above some size fail, stall the drive, or make a sequence fail at
	depth 1. The remedy is max_sectors_kb.

*durable-write-too-fast*, *faster-without-cache*, *pattern-with-fua*
	One of FUA and a flush does not wait for the medium; flushed writes are faster
	with the write cache off; a sequence fails at depth 1 only with FUA. The remedy
	is cache_type.

*queued-trim-damages*, *queued-trim-fails*, *queued-trim-stalls*
	Queued TRIM damages other blocks, makes commands fail or time out, or stalls the
	drive, and unqueued TRIM does not. The remedy is libata.force=noncqtrim.

*trim-damages*, *trim-fails*
	Unqueued TRIM or UNMAP does so. Under libata the remedy is notrim.

*pattern-at-depth-1*
	A sequence repeats a fault without queuing too.

*no-reordering*, *narrow-window*
	Commands are served in order, or nearly so.

*slow-streams*
	Two readers total under half of one.

*stalls-after-unqueued*, *errors-after-unqueued*
	An unqueued command upsets a busy queue.

*split-by-block-layer*
	max_sectors_kb splits requests, which costs 20% or more.

*media-cache-full*
	A shingled drive slows down under long random writes.

## Unconfirmed faults

The first five give the last clean depth as an unconfirmed remedy, which is never
exported. *run* tries one depth only, and so gives none.

*time-out*, *reset*, *ncq-dropped*
	This ended the load, and was not provoked again. A second result confirms it.

*failed-command*
	One failed command ended a soak, a replay, or a run on a disk in use.

*fault-unconfirmed*
	Time ran out before errors or starvation were confirmed.

*time-out-when-large*
	A large command timed out at depth 1, where smaller ones did not. The remedy is
	max_sectors_kb.

*time-out-with-queued-trim*
	One time-out came with queued TRIM, and none in its controls. The remedy is
	noncqtrim. A second result confirms it.

*medium-error*, *long-wait*, *stalled*
	Bad media ended a run on a disk in use; a command of a soak or a replay waited
	10 s; a replay stalled twice.

## Normal behaviour

These have the verdict observed:

- *deep-task-set*: the drive holds 64 commands or more.
- *trade-off*: a loss of 10 to 20%.
- *like-non-volatile-cache*, *cache-hides-writes*: writes or flushes do not wait
  for the medium.
- *slow-trim*: unqueued TRIM pauses the drive too.
- *streams-share-disks*: two streams are slow on a RAID volume.
- *slower-through-block-layer*: 20% slower or more, without splitting. The page
  cache's copying does that on a fast drive.
- *loss-below-block-layer*: pass-through shows a loss with depth, and the block
  layer adds none.
- *follows-from-another*: see the finding's *related*.

These are clear: *no-retries*, *retries-at-depth-1*, *no-errors*, *no-mismatch*,
*no-loss*, *reorders*, *wide-window*, *fast-streams*, *age-limit*, *no-long-wait*,
*no-fault-after-unqueued*, *no-fault-after-trim*, *no-fault-in-patterns*,
*waits-for-medium*, *no-faster-without-cache*, *no-fault-when-large*, *no-slowdown*
and *paths-agree*.

A recommendation with no cap has *gain*, *no-gain*, or *max-latency-met* where the
queue is too shallow to show a gain.

## Features

None of these is a fault. A finding's *also* holds the second of two answers.

clear
	*priority-works*, *limit-works*, *actuators-parallel*, *actuator-not-starved*.

observed
	*priority-ignored*, *limit-ignored*, *actuators-not-parallel*,
	*actuator-starved*; *priority-partly-works* and *limit-partly-works* for a mark
	that works beside one load of two.

inconclusive
	*limit-not-reached*: unmarked reads wait little longer than the limit.

skipped
	*not-claimed*, *priority-not-carried*, *limit-not-carried*, *limit-needs-kernel*,
	*limits-unread*, *no-usable-limit*, *needs-deep-queue*, *needs-try-settings*,
	*needs-no-scheduler*, *needs-real-time-class*, *needs-all-actuators*.

## No answer

*unconfirmed*, *not-repeated*
	Something looked wrong, and is still open or did not come again.

*written-by-another-user*
	Blocks changed while another program was sending commands.

*unexplained-slowdown*
	Writes slowed down, with no other sign of shingling.

*no-usable-evidence*
	The points are flagged or missing.

*out-of-time*, *incomplete*
	Time ran out; the run was interrupted or failed.

*no-depths-compared*, *stripe*, *file-system*
	*run*, *soak*, a stripe, and a scratch file that is not directly on one disk
	give no depth.

*cap-does-not-cure*
	Depth causes a fault at the drive, and a cap did not cure it through the block
	layer.

*path-allows-one-tag*, *too-few-depths*, *too-shallow*
	Too few depths could be measured.

*noise*
	The depths are neither shown to differ nor shown to be equal.

*max-latency-unmet*, *max-latency-unchecked*
	No depth or plan meets the limit; a trial cut the wait off.

*needs-naming*, *needs-writes*, *needs-allow-stalls*
	The probe was skipped for lack of *--probe*, *--destroy-data* or *--allow-stalls*.

*needs-queue*, *needs-platter*, *needs-unused-disk*, *needs-raw-disk*, *needs-pass-through*, *needs-cache-switch*, *needs-unqueued-command*, *needs-trim*
	The probe does not apply to this drive or path.

*needs-whole-disk*, *needs-larger-range*, *trim-forbidden*
	No TRIM was sent: the disk may hold data outside *--range*; the range is too
	small; libata's table forbids it.

*another-fault-came-first*
	The probe patterns would only have met that fault again.

*faults-without-trim*
	The control of the probe trim had faults too.

*known-quirk* is a limit from the known-quirk table, which only stops a depth from
being raised. *recorded*, *recorded-harm* and *recorded-limit* are conclusions from
a file that lacks their evidence. *none* is no cause.

# JSON OF OTHER COMMANDS

## info and list

Each drive has a result's *device*, with *serial* added, and *token* if its serial
number is unusable or shared. Beside it stand *path*, *health*, *known_quirks*,
*in_use*, *users*, *degraded* and *scrubbing*. *path.array* names its md arrays.
*in_use* and *users* are null where ZFS may use the disk and udev does not say. With
*--load*, what the paste does not state is null, such as *tagged* and *supports_fua*.

*list* has *rule* for a disk that one of tagdepth's installed udev rules applies to:
*in_force*, and *unmet*, which names the settings that differ, or is null.

## diagnose

*disks* has those with a cause first. Each has these keys, null where unknown:

*name*, *block*, *model*
	*name* is the libata name, or else the block name, the SCSI address, or an
	adapter, USB port or array.

*members*
	In an adapter's entry, its disks: *name*, *block*, *model*, *attached*, *health*.

*causes*
	The likeliest first: *cause*, *confidence*, *evidence*, *next* (the advice with
	its command) and *command*. Empty for a clear disk.

*queuing*
	Whether queuing is the cause: no, unlikely, unknown, possible or likely. Null
	for a clear disk.

*also_seen*
	Signs that none of the causes lists, such as resets.

*first_error*, *last_error*, *quiet_seconds*
	Times as text, and the seconds from the last error to the log's end.

*period_seconds*, *first_bad_kernel*, *last_good_kernel*
	Null unless the errors have that pattern.

*watch*
	The command that records the next error.

*attached*, *health*
	Only where this machine's disks were looked at.

The file of *--output* also has *tool*, and for each disk of this machine its
*kernel_counters* and the *info* that *info --json* gives.

## watch

The document has *started*, *seconds*, *tracing*, *lost_events* and *disks*. Each disk
has *block*, *model*, *attached*, *attachments*, and:

*commands*, *load*
	The commands answered, with pass-through. *load* has *operations*, *depths*,
	*sizes*, *deepest*, *no_depth_matters*, *read_wait* and *write_wait*.

*incident_count*, *incidents*
	*kind* (error, time-out, reset or slow), *time*, *text*, *bad_sector*, *depth*,
	*queue_depth*, *outstanding*, *failed*, *idle_us*, *wait_us*, *programs*,
	*kernel_events* and *trace*. What is not known is null.

*suspects*
	*cause*, *program*, *trigger*, *of* (faults or waits), *hits*, *incidents*,
	*share*, *chance*, *text*, *next* and *command*.

*log_causes*
	The causes that *diagnose* finds in the log of the watch.

*by_depth*
	*depth*, *periods*, *iops*, *iops_low*, *iops_high*, *bytes_per_second*, *mean_us*,
	*p50_us*, *p99_us*, *p99_low_us*, *p99_high_us*, *max_us* and *faults*.

*recommendation*, *depths_ended*
	As in a result; why the periods ended early.

## recommend

The document has counts of *results* and *duplicates*, and *models*. Each model has
*verdict*, *cause*, *reason*, *depth*, *gain*, *price*, *workloads*, *quirks*,
*known_quirks*, *notes*, *warnings*, *disagreements*, and:

*lower_bound*
	The gain may go on beyond *depth*.

*change*, *limits*
	Whether the model needs a limit: everywhere, on one *adapter* or *bridge*, or on
	the *size* of commands. One that cured through the block layer has *tested*.

*turn_off*
	nofua, noncqtrim or notrim, which no udev rule can set.

*drives*, *runs*
	Distinct ids, and distinct results.

*speeds*
	For each load that counts for speed: its keys as in a point, *depth*, *drives*,
	the median drive's *iops* and *bytes_per_second*, the *slowest* and *fastest* in
	bytes a second, *spread* and *summary*.

*odd_drives*
	Those worse than their twins: *id*, *node*, *serial* if the result holds it,
	*metric* and *summary*.

*raid_volume*
	Present, and true, where the names are a controller's.

## compare

The document has *grade*, *tolerance* as a share, the number of *unread* files,
*drives* with the worst first, and *missing*: the baseline's results whose drive or
model the new side lacks. Each drive has *grade*, *pairing*, and:

*file*, *node*, *id*, *serial*, *vendor*, *model*, *firmware*, *simulated*
	The result. *baseline*, null if there is none, and each of *missing* have the same.

*changes*
	All that was compared, the worst first: *metric*, *grade*, *baseline*, *new*,
	*summary* and *unit*, which is bytes_per_second, us, count, depth (a finding's last
	good one, or 0) or rank (health: 0 good, 1 suspect, 2 failing). A finding has
	*probe* and *cause*.

	A change of one workload has its load in the keys of a point, *baseline_size*,
	*first_depth* and *last_depth*, where 0 is NCQ off. Its speeds and p99s are
	geometric means over those depths. For the metric depth-limit, the first depth is
	the baseline's and the last the new one. If the baseline advised that depth, the
	metric reader-wait gives a random reader's p99 beside a stream, and both have
	*advised*.

*conditions*
	Each *key* of a result that differs, with its *baseline* and *new* value as text.

*not_compared*
	*grade*, *summary* and *cause*: no-baseline, incomplete, nothing-shared,
	not-measured, flagged, depths, only-new, baseline-incomplete, health or range.

# CSV

Text from a drive or a file is quoted. If it starts with =, +, - or @, it gets a
leading ', so that a spreadsheet does not run it. A missing figure is empty.

## report

There is a row for each point, those of the probes included. Most columns are named
after a result's keys. The others are:

*file*, *recommended_depth*
	The result's file, and its recommendation's depth.

*streams*, *layout*, *write_cache*
	As those options gave them. The last is as-found unless the run switched it.
	*priority*, *duration_limit* and *actuator* are 0 for none.

*mean_us*, *p50_us*, *p99_us*, *max_us*, *bystander_max_us*
	The latency of all streams together, and the bystander's longest wait.

*shares*
	Each stream's fraction of the bytes, separated by blanks.

*trials*, *commands*
	How much was measured.

*flags*
	Why the point is not evidence, separated by blanks. Leave such rows out of a plot.

## recommend

There is a row for each model: the columns of the first table; the size, depth, speed
and spread of randread, read, randwrite and write; *odd_drives* and *quirks*, separated
by blanks; and *reason*.

## compare

There is a row for each change, with its JSON names, *baseline_file*, *drive_grade*,
and the load's columns from *report*. Further rows have a *summary*, and a *metric* of
condition, not-compared or missing.

## Traces

There is a row for each command, in order of completion. The columns are *drive* (from
1), *workload*, *depth*, *tag*, *stream*, *operation*, *lba*, *blocks*, *fua*, *sent_us*,
*latency_us*, *outcome*, *sense*, *unqueued* and *priority*. The outcome of a read that
returned other data than was written is wrong-data.

*workload* can be an untimed load: sample (a first look at the blocks), flush, displace
(reads that empty the cache), verify, or recheck (a failed address, again at depth 1).
In a trace from *watch*, it names the program that sent a pass-through command.

# FILES

result.schema.json and results.md are in share/doc/tagdepth under the installation's
prefix.

# SEE ALSO

*tagdepth*(8)
