/* The summary and the advice for each cause of a finding. */
#include "output/report/explain.h"

/*
 * {load} and {at} are the finding's workload and its depth; {depth}, {related} and {repeat} are its
 * last good depth, the related probe, and the command that repeats it. Any other name is a figure.
 * A letter after a colon gives the figure's form: see finding_text.c. */
#define WRONG "Data was wrong in {wrong} of {checked} compared commands"
#define NEW_FIRMWARE "No depth is safe enough: turn queuing off, and look for new firmware."
#define NO_TRUST "No depth helps. Trust neither this drive nor its path with data."
#define AGAINST "{events} in {commands} commands, against {control_events} in {control_commands}"
#define ENDED(what) \
	{ \
		"Unconfirmed: " what " at depth {at} in {load}.{clean}", \
			"It was not provoked again. 'tagdepth recommend' confirms it from two " \
			"results that show it.{repeat}" \
	}
#define LOSS \
	"At depth {slow_depth}, {load} is {ratio:l} slower than {reference} (95% interval " \
	"{ratio_high:l} to {ratio_low:l}, {rounds} rounds)."
#define MIXED(what) \
	"When {kind} enters a busy queue, " what ": " AGAINST " without it or with an idle queue."
#define LARGE(what) \
	{ \
		"Even at depth 1, {kind}s of {load_size} and more " what \
		": {events} times. Smaller ones do not.", \
			"That is not caused by queuing. Keep commands to {largest_good_size:s}, " \
			"with max_sectors_kb." \
	}
#define QUEUED_TRIM(what) \
	{ \
		"Queued TRIM " what ", {queue}: " AGAINST " with unqueued TRIM or none.", \
			"Turn queued TRIM off, which leaves NCQ on, and look for new firmware." \
	}
#define ANY_TRIM(what) \
	{ \
		"Unqueued TRIM or UNMAP " what ", {queue}: " AGAINST " without trims.", \
			"Turn off fstrim.timer and the mount option discard, and look for new " \
			"firmware." \
	}
#define THROUGH_BLOCK_LAYER \
	"The loss is in the block layer: at depth {at}, {load} is {ratio:l} slower than by " \
	"pass-through (95% interval {ratio_high:l} to {ratio_low:l})."
#define PATTERN "{fault}: {events:x} in {commands} commands, from depth {at}."
#define FOR_THE_VENDOR "Look for new firmware, and give the vendor the sequence file."
#define DURABLE \
	"Durable rewrites of one block finish {writes_a_turn:r} times in a rotation of " \
	"{turn_ms:t}"

#define WAITS(p) \
	"At depth {at}, the mark takes a reader's p99 from {" p "stream_unmarked_p99_ms:t} to {" p \
	"stream_marked_p99_ms:t} beside a stream, and from {" p "random_unmarked_p99_ms:t} to {" p \
	"random_marked_p99_ms:t} beside random reads.{cut_off}"
#define LOSSES(p) \
	" While it reads without a pause, the stream loses {" p \
	"stream_loss:%} and the random reads {" p "random_loss:%}."
#define PRIORITY_WAITS WAITS("")
#define PRIORITY_GAINS WAITS("") LOSSES("") "{scheduler_share}"
#define LIMIT_WAITS WAITS("limit_")
#define LIMIT_GAINS WAITS("limit_") LOSSES("limit_")
#define LIMIT "Duration limit {limit_descriptor}, of {limit_ms:t}, "
#define TOGETHER \
	"Alone, the actuators do {actuator_iops} random reads a second. Together they do " \
	"{together_iops}, which is {ratio:r} times the fastest (95% interval {ratio_low:r} to " \
	"{ratio_high:r})."

const char *const cause_texts[CAUSE_COUNT][2] = {
	[CAUSE_WRONG_UNQUEUED] = {WRONG ", at depth 1 too, so it is not caused by queuing.",
				  NO_TRUST},
	[CAUSE_WRONG_QUEUED] = {WRONG ". It sets in above depth {depth}; none of "
				      "{control_commands} at depth 1 was wrong.",
				NEW_FIRMWARE},
	[CAUSE_WRONG_MIXED] = {MIXED("writes are lost"), NEW_FIRMWARE},
	[CAUSE_WRONG_SUSPECTED] = {WRONG ". None of {control_commands} at depth 1 was wrong, which "
					 "is too few to show that queuing is the cause.",
				   "Try without queuing. 'tagdepth hunt' with a longer --time can "
				   "confirm the cause."},
	[CAUSE_WRONG_UNKNOWN] = {WRONG
				 ". There was no control at depth 1, so the cause is unknown.",
				 "'tagdepth hunt' tells whether queuing is the cause."},
	[CAUSE_BAD_MEDIA] = {"Bad media, not caused by queuing: {media_errors} reads failed.",
			     "No depth helps. Copy the data off, and replace the drive."},
	[CAUSE_ERRORS_UNQUEUED] =
		{"Commands fail at depth 1 too, so that is not caused by queuing.",
		 "No depth helps. Check the cable and the power, and hunt for a fault of large "
		 "commands."},
	[CAUSE_TIMEOUT] = ENDED("a command timed out"),
	[CAUSE_RESET] = ENDED("the drive was reset"),
	[CAUSE_NCQ_DROPPED] = ENDED("libata turned NCQ off after errors"),
	[CAUSE_LARGE_TIMEOUT] =
		{"Unconfirmed: at depth 1, a {kind} of {load_size} timed out or met a reset. "
		 "Smaller "
		 "ones did not.",
		 "That is not caused by queuing, and was not provoked again. Try commands of up to "
		 "{largest_good_size:s}, with max_sectors_kb.{repeat}"},
	[CAUSE_TRIM_TIMEOUT] =
		{"Unconfirmed: a command timed out or met a reset during queued TRIM, at depth "
		 "{at}. None did in the controls, with unqueued TRIM and with none.",
		 "--allow-resets lets a hunt provoke it again, and 'tagdepth recommend' confirms "
		 "it from two results that show it.{repeat}"},
	[CAUSE_FAILED_COMMAND] =
		{"Unconfirmed: a command failed at depth {at} in {load}.{clean}",
		 "'tagdepth hunt' on the unused disk tells whether queuing is the cause."},
	[CAUSE_MEDIUM_ERROR] =
		{"A read met bad media at depth {at} in {load}. That is not caused by queuing.",
		 "No depth helps. Copy the data off, and replace the drive."},
	[CAUSE_LONG_WAIT] = {"Unconfirmed: a command waited 10 s at depth {at} in {load}.",
			     "'tagdepth hunt' tells whether queuing is the cause."},
	[CAUSE_STALLED] =
		{"Unconfirmed: twice, no command completed for over 2 s at depth {at} in {load}.",
		 "'tagdepth replay --shrink' tells whether these commands are the cause."},
	[CAUSE_PATTERN_QUEUED] = {PATTERN " At depth {depth} it comes in {bound}.", FOR_THE_VENDOR},
	[CAUSE_PATTERN_REPEATED] = {PATTERN "{clean}", FOR_THE_VENDOR},
	[CAUSE_PATTERN_UNQUEUED] = {PATTERN " That is not caused by queuing.", FOR_THE_VENDOR},
	[CAUSE_PATTERN_LARGE] = {PATTERN " None of {control_commands} commands of up to "
					 "{largest_good_size:s} had the fault.",
				 FOR_THE_VENDOR},
	[CAUSE_PATTERN_FUA] = {PATTERN
			       " None of {control_commands} commands without FUA had the fault.",
			       FOR_THE_VENDOR " Linux sends no FUA to a disk in write-through, nor "
					      "under libata without libata.fua=1."},
	[CAUSE_NO_PATTERN_FAULT] = {"No fault in {episodes} episodes of varied commands, up to "
				    "depth {deepest}: it comes in {bound}."},
	[CAUSE_OTHER_FAULT] = {"It would only meet the fault that has been found already."},
	[CAUSE_TASK_SET_FULL] =
		{"From depth {at} the drive answers TASK SET FULL or BUSY: the kernel retried "
		 "{events} times for {commands} commands, and never at depth {depth}."},
	[CAUSE_RETRIED_UNSEEN] = {"From depth {at} the kernel retried {events} times for "
				  "{commands} commands, and never at depth {depth}.",
				  "The block layer does not show whether the drive's queue was "
				  "full or commands failed. --via sg does."},
	[CAUSE_ERRORS_QUEUED] = {"From depth {at}, commands of {load} fail: " AGAINST
				 " at depth 1. At depth {depth}, {bound} fail.",
				 "If errors remain at depth {depth}, turn queuing off."},
	[CAUSE_STARVED_READ] =
		{"From depth {at}, a distant read waits until the stream beside it is stopped, "
		 "after {longest_wait_ms:t} ({load}). Up to depth {depth} it is served at once."},
	[CAUSE_LOSS_STEP] = {LOSS
			     " The loss is a step between depths {depth} and {first_bad_depth}."},
	[CAUSE_LOSS_SLOPE] =
		{LOSS " The loss is a slope, with no edge; up to depth {depth} it is under 10%."},
	[CAUSE_SUSPECTED] = {"Unconfirmed: from depth {at}, {events} commands of {load} failed, or "
			     "overtook a starved read.{clean}",
			     "'tagdepth hunt' with a longer --time can confirm it."},
	[CAUSE_NO_REORDERING] =
		{"At depth {at}, {in_order:%} of random reads finish in order, at "
		 "{gain_over_depth_2:r} times the speed of depth 2. Working queues gain 1.4 to 2.4 "
		 "times.",
		 "Some layer sends one command at a time, or the drive does not reorder."},
	[CAUSE_NARROW_WINDOW] = {"The drive chooses among its {window} oldest commands, at every "
				 "depth from {at} to {deepest}.",
				 "It does no harm, but a much deeper queue only adds waiting."},
	[CAUSE_SLOW_STREAMS] =
		{"Two readers total under half of one: at best {ratio:r}, at depth {at}.",
		 "No depth helps. Try larger commands: raise the disk's queue/read_ahead_kb."},
	[CAUSE_MIXED_STALLS] = {MIXED("the drive stalls"), "{avoid}"},
	[CAUSE_MIXED_ERRORS] = {MIXED("commands fail"), "{avoid}"},
	[CAUSE_EARLY_COMPLETION] = {DURABLE " ({load}), which is faster than the medium allows. "
					    "The other way of making a write durable waits for it.",
				    "Use write-through."},
	[CAUSE_CACHE_SLOWS] = {"With the write cache off, flushed random writes run at {ratio:r} "
			       "times their speed with it on, in {rounds} rounds.",
			       "Use write-through where writes are synchronous."},
	[CAUSE_LARGE_ERRORS] = LARGE("fail or are lost"),
	[CAUSE_LARGE_STALLS] = LARGE("stall the drive"),
	[CAUSE_QUEUED_TRIM_DAMAGE] = QUEUED_TRIM("damages blocks that were not trimmed"),
	[CAUSE_QUEUED_TRIM_ERRORS] = QUEUED_TRIM("makes commands fail or time out"),
	[CAUSE_QUEUED_TRIM_STALLS] = QUEUED_TRIM("stalls the drive"),
	[CAUSE_TRIM_DAMAGE] = ANY_TRIM("damages blocks that were not trimmed"),
	[CAUSE_TRIM_ERRORS] = ANY_TRIM("makes commands fail or time out"),
	[CAUSE_MEDIA_CACHE_FULL] =
		{"After {bytes_before:c}, random writes fell from {early_bytes_per_second:m} to "
		 "{late_bytes_per_second:m} MB/s, at depth 1 too. The drive is zoned, or at first "
		 "wrote faster than seeks allow.",
		 "No depth helps. Keep long random writes, such as a RAID rebuild, from this "
		 "drive."},
	[CAUSE_SPLIT_REQUESTS] =
		{THROUGH_BLOCK_LAYER " max_sectors_kb is {max_sectors_kb}, so it splits each "
				     "request into commands of {drive_command_size:k} KiB.",
		 "The drive is not at fault, and no depth helps. Unless it was lowered to avoid a "
		 "fault of large commands, raise the disk's queue/max_sectors_kb."},
	[CAUSE_BLOCK_LAYER_LOSS] =
		{THROUGH_BLOCK_LAYER
		 " It sent the drive commands of {drive_command_size:k} KiB at depth "
		 "{drive_depth:r}, with read_ahead_kb at {read_ahead_kb}."},
	[CAUSE_LOSS_BELOW_BLOCK_LAYER] =
		{"The loss of {load} is in the drive's path, not in the block layer: pass-through "
		 "shows it, and the block layer adds none."},
	[CAUSE_PATHS_AGREE] = {"At its best depth, no workload is 20% slower through the block "
			       "layer than by pass-through."},
	[CAUSE_DEEP_TASK_SET] = {"The drive holds {depth} commands, and answers TASK SET FULL to "
				 "more. That is normal, and the kernel retries them."},
	[CAUSE_TRADE_OFF] = {LOSS " A loss under 20% is a trade-off, and needs no cap."},
	[CAUSE_LIKE_NV_CACHE] = {DURABLE ". A non-volatile cache does that, and so does a drive or "
					 "bridge that ignores FUA and flushes."},
	[CAUSE_WRITES_HIDDEN] =
		{"The cache does not empty for a flush, so writes could not be timed at the "
		 "medium. That is normal if it is non-volatile or battery-backed."},
	[CAUSE_VOLUME_STREAMS] =
		{"Two readers total {ratio:r} of one. That is normal for a RAID volume: one stream "
		 "has all its disks, and two make each of them seek."},
	[CAUSE_SLOW_TRIM] =
		{"Trims make the drive pause for over a second, as some healthy drives do: " AGAINST
		 " without them.",
		 "Trim with fstrim at a quiet hour, and not with the mount option discard."},
	[CAUSE_FOLLOWS_FROM] = {"The {related} finding explains what this probe saw."},
	[CAUSE_RETRIES_UNQUEUED] =
		{"The kernel retries commands at depth 1 too, so that is not caused by queuing."},
	[CAUSE_NO_RETRIES] = {"No hidden retries in {commands} commands, up to depth {deepest}."},
	[CAUSE_NO_ERRORS] = {"No error in {commands} commands, up to depth {deepest} and "
			     "{largest_size:s}. At that depth, {bound} fail or hang.",
			     "{soak}"},
	[CAUSE_NO_MISMATCH] = {"No wrong data in {commands} compared commands, up to depth "
			       "{deepest} and {largest_size:s}. At that depth, {bound} have it."},
	[CAUSE_NO_LOSS] = {"No depth up to {deepest} is 20% slower than a shallower one, at the "
			   "sizes in the table."},
	[CAUSE_REORDERS] = {"At depth {at}, random reads gain {gain_over_depth_2:r} times over "
			    "depth 2, and {in_order:l} finish out of order."},
	[CAUSE_WIDE_WINDOW] = {"The drive chooses among at least {window} of {deepest} commands."},
	[CAUSE_FAST_STREAMS] =
		{"Two readers total {ratio:r} of one, at depth {at} and {load_size}."},
	[CAUSE_AGE_LIMIT] = {"Up to depth {at}, a distant read's wait levels off at about "
			     "{age_limit_ms:t}. That is an age limit, and no fault."},
	[CAUSE_NO_LONG_WAIT] = {"A distant read is not held back by a stream, up to depth {at}."},
	[CAUSE_NO_MIXED_FAULT] = {"No extra errors or stalls after unqueued commands at depth "
				  "{at}: {figures}.{left_out}"},
	[CAUSE_NO_TRIM_FAULT] =
		{"No errors, stalls or damage from {trims} trims, up to depth {at}.{not_trimmed}"},
	[CAUSE_WAITS_FOR_MEDIUM] = {"Durable rewrites of one block wait for the platter, which "
				    "turns once in {turn_ms:t}."},
	[CAUSE_CACHE_NO_SLOWER] = {"With the write cache off, flushed random writes run at "
				   "{ratio:r} times their speed with it on."},
	[CAUSE_NO_LARGE_FAULT] = {"No extra errors or stalls at any size up to {load_size}, which "
				  "had {commands} reads."},
	[CAUSE_NO_SLOWDOWN] = {"No slowdown within {bytes_written:c} of random writes."},
	[CAUSE_PRIORITY_WORKS] =
		{"NCQ priority works. " PRIORITY_GAINS,
		 "Only marked programs gain. --max-latency tests it as a cure for stalls."},
	[CAUSE_PRIORITY_PARTLY] =
		{"NCQ priority works beside only one of two loads. " PRIORITY_GAINS},
	[CAUSE_PRIORITY_IGNORED] =
		{"The drive claims NCQ priority, but it or its adapter ignores it. " PRIORITY_WAITS
		 "{scheduler_share}",
		 "That does no harm. To tell which ignores it, try another adapter."},
	[CAUSE_PRIORITY_NOT_CARRIED] =
		{"The drive claims NCQ priority, but this adapter or bridge does not carry it."},
	[CAUSE_LIMIT_WORKS] = {LIMIT "works. " LIMIT_GAINS,
			       "A program asks for a limit by a hint in its I/O priority; cdladm "
			       "edits the limits."},
	[CAUSE_LIMIT_PARTLY] = {LIMIT "works beside only one of two loads. " LIMIT_GAINS},
	[CAUSE_LIMIT_IGNORED] = {LIMIT "is ignored by the drive or its adapter. " LIMIT_WAITS},
	[CAUSE_LIMIT_NOT_REACHED] = {LIMIT
				     "is too long to show, since unmarked reads wait little more.",
				     "cdladm can set a shorter one."},
	[CAUSE_LIMIT_NOT_CARRIED] = {"The drive claims duration limits, but this adapter or bridge "
				     "does not carry them."},
	[CAUSE_LIMIT_NEEDS_KERNEL] = {"The drive claims duration limits, but the kernel lacks "
				      "them: they came in Linux 6.5."},
	[CAUSE_LIMIT_UNREAD] = {"The drive's duration limits were not read, so none was tried. "
				"Those of a SATA disk are read only while it is unused."},
	[CAUSE_LIMIT_UNUSABLE] =
		{"The drive has no duration limit for reads, or only ones that can fail a read.",
		 "tagdepth edits no limit. Set one with policy 0x0, with cdladm."},
	[CAUSE_ACTUATORS_PARALLEL] = {"The actuators work in parallel. " TOGETHER},
	[CAUSE_ACTUATORS_SERIAL] =
		{"The actuators do not work in parallel. " TOGETHER,
		 "That does no harm. Some layer, or the drive, serves one at a time."},
	[CAUSE_ACTUATOR_STARVED] =
		{"A backlog on one takes every tag: a reader on the other then waits "
		 "{no_tag_p50_ms:t}, against {free_tag_p50_ms:t} with a tag free.{under_bfq}"},
	[CAUSE_ACTUATOR_NOT_STARVED] =
		{"Beside a backlog on one that could take every tag, a reader on the other waits "
		 "{no_tag_p50_ms:t}, against {free_tag_p50_ms:t} with a tag free."},
	[CAUSE_NOT_CLAIMED] = {"The drive does not claim that feature."},
	[CAUSE_UNCONFIRMED] = {"At depth {at}, {load} looks wrong, but that is not confirmed.",
			       "Allow more --time."},
	[CAUSE_UNREPEATED] = {"At depth {at}, {load} had {events} errors or stalls, but too few "
			      "came again to tell the cause.",
			      "'tagdepth soak' can wait for more."},
	[CAUSE_FAULTS_WITHOUT_TRIM] = {"Commands failed or data was wrong without trims too, so "
				       "TRIM could not be judged."},
	[CAUSE_OVERWRITTEN] = {"Blocks changed while another user was sending commands, so they "
			       "say nothing about the drive.",
			       "Stop that user, and measure again."},
	[CAUSE_SLOWDOWN] =
		{"After {bytes_before:c}, random writes fell from {early_bytes_per_second:m} to "
		 "{late_bytes_per_second:m} MB/s. Nothing else shows that shingling is the cause."},
	[CAUSE_NO_EVIDENCE] = {"Too few of the points that it needs are usable."},
	[CAUSE_OUT_OF_TIME] = {"Time ran out before it was done.", "Allow more --time."},
	[CAUSE_INCOMPLETE] = {"The run ended before it was done."},
	[CAUSE_TOO_SHALLOW] =
		{"Two readers total {ratio:r} of one, but under 16 tags any drive may do that."},
	[CAUSE_NEEDS_NAMING] =
		{"It is long and wears the drive, so it runs only when --probe names it."},
	[CAUSE_NEEDS_WRITES] = {"It needs to write: --destroy-data, or for some probes --scratch."},
	[CAUSE_NEEDS_RAW_DISK] = {"It cannot work in a scratch file."},
	[CAUSE_NEEDS_PASS_THROUGH] = {"It cannot work through the block layer: --via sg."},
	[CAUSE_NEEDS_QUEUE] = {"It needs a queue, and the depth here is limited to 1."},
	[CAUSE_NEEDS_DEEP_QUEUE] =
		{"It needs a deeper queue than is in force or safe: 8 tags or more."},
	[CAUSE_NEEDS_SETTINGS] =
		{"It changes settings for a moment, and the disk is in use: --try-settings."},
	[CAUSE_NEEDS_NO_SCHEDULER] =
		{"It needs the scheduler none, and this disk has to keep its own."},
	[CAUSE_NEEDS_REAL_TIME] =
		{"Priority needs the real-time I/O class, which takes CAP_SYS_NICE."},
	[CAUSE_NEEDS_ACTUATORS] = {"It needs a --range with blocks of every actuator."},
	[CAUSE_NEEDS_PLATTER] = {"It applies to rotating drives."},
	[CAUSE_NEEDS_STALLS] = {"It stalls other users, and the disk is in use: --allow-stalls."},
	[CAUSE_NEEDS_UNUSED_DISK] = {"The disk is in use, so its blocks may change."},
	[CAUSE_NEEDS_CACHE_SWITCH] = {"The write cache cannot be switched."},
	[CAUSE_NEEDS_TRIM] = {"The drive has no TRIM or UNMAP, or its path does not pass them."},
	[CAUSE_NEEDS_WHOLE_DISK] = {"TRIM was not tested: the disk may hold data outside --range, "
				    "which a faulty TRIM could damage."},
	[CAUSE_NEEDS_LARGER_RANGE] = {"TRIM was not tested: that takes a --range of 4 MiB."},
	[CAUSE_TRIM_FORBIDDEN] = {"TRIM was not tested: libata forbids it, or its queued form, for "
				  "this drive. --probe trim sends it all the same."},
	[CAUSE_NEEDS_UNQUEUED] = {"No unqueued command may be sent into a queue here."},
};
