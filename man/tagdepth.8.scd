tagdepth(8)

# NAME

tagdepth - measure a drive's command queuing and recommend a tag depth

# SYNOPSIS

*tagdepth* _COMMAND_ [_OPTION_]... [_DEVICE_]...

# DESCRIPTION

*tagdepth* sends SCSI and ATA commands by pass-through, keeps a chosen number of
them outstanding, and measures what the drive's own queuing delivers. It needs
root and the sg module, except on a simulated drive or a saved file.

Results go to standard output; progress and messages go to standard error. An
interrupt drains the queue, restores the settings and keeps what was measured.

# DEVICES

_DEVICE_ is /dev/sgN, a whole disk's block node, a link to either, or
*sim:*_NAME_[*,*_KEY_*=*_VALUE_]... for a simulated drive: hdd, sata, ssd, raid,
dcas, s12, lps1080 or ide. Up to 256 drives are measured in one command, each with
its own result.

Except with *--destroy-data*, these names stand for the disks behind them:

- A mount point, with every member of a btrfs or a ZFS pool, and an external
  journal. An overlay stands for its upper directory.
- An md, device-mapper or loop volume. An Unraid volume stands for its data disk.
- A libata name such as ata3.00, or ata3 for every drive on the port. Port numbers
  can change at a boot, and a drive on a SAS adapter cannot be named so.

A run reads all over those disks, and not only in the volume. Each disk counts once,
and of several paths to it a working, optimised one is used. Members that are not
SCSI, SATA or USB disks are left out with a message.

A directory that is no mount point is refused, so that a stray word never loads the
root disk. For a partition, give the whole disk and *--range*. For a network mount, a
FUSE pool, a container's own overlay, or a ZFS pool that udev has no record of, give
the disks under it.

# COMMANDS

*diagnose* [_DEVICE_]...
	What is most likely wrong with each disk, on what evidence, and what to do
	next: from the kernel's log and counters, health, the path's settings and the
	known quirks. It loads no disk, and like *info* leaves one asleep. *--output*
	also saves a file to attach to a report: the diagnosis, identities, health and
	settings, with no serial number, host name or mount point.

*watch* [_DEVICE_]...
	Follows every disk, or those named, through the kernel's tracepoints, and sends
	no command. For each error, time-out, reset, or wait over *--max-latency*, it
	saves the commands that led up to it in the folder *--output* (by default
	tagdepth-watch), as a trace for *replay*. It ends after *--time* or on an
	interrupt, with a summary of each disk's load and of what its incidents have in
	common; SIGUSR1 prints one meanwhile. The status is 1 if there was an incident.
	With *--try-settings* it alternates *--depths* (2 and the depth in force) under
	the disk's own load, and recommends one. The systemd unit tagdepth-watch.service
	runs it in the background.

*list*
	The disks on this machine: node, model, bus, ATA port, depth in force, who uses
	them, their arrays, and known quirks. It sends no command to a drive and
	wakes none. Only a storage array's logical unit is asked for its persistent
	reservations; *info* asks any SCSI disk.

*info* _DEVICE_...
	Identity, serial number, each layer's depth limit, cache and queue settings,
	and health: good, suspect or failing, with the reasons. It leaves a sleeping
	disk asleep, unless a USB bridge hides that state and wakes the disk for a
	mere query.

*run* _DEVICE_...
	One workload at one depth. The defaults are randread, depth 1 and 10 seconds.

*sweep* _DEVICE_...
	Workloads against depths, then a verdict and a recommended depth. The default
	workloads are randread, read and readers, and with consent also write and
	randwrite.

*hunt* _DEVICE_...
	The quirk probes, a profile of the drive's scheduler, and a recommendation
	that respects the findings. Without consent only the read-only probes run.

*soak* _DEVICE_...
	Searches for a fault, for an hour by default: short seeded episodes, each with a
	few kinds of command, length, address and pause. At the first fault it saves
	the last 4096 commands as tagdepth-soak-SEED.csv in the current folder. On an
	unused disk it then shrinks them to a sequence file, tagdepth-soak-SEED.seq,
	which may take half an hour more. With several *--depths* it alternates them,
	goes on past faults where that is safe, and gives each depth's rate.

*replay* _FILE_ _DEVICE_...
	Checks a sequence file, or a trace from *--trace*, *soak* or *watch*, and then
	sends its commands. It stops at the first fault, with status 1. With *--depths*
	it compares them. sequences.md in the manual has the language.

*report* _RESULT_...
	Saved results as text, CSV or one HTML page. Several are set side by side.

*recommend* _PATH_...
	Results, or folders of them, merged by model and firmware, with each model's
	speed and any drive that is clearly worse than its twins: as a table, JSON,
	CSV, one HTML page, udev rules, or rows for the FreeBSD and Linux quirk tables.

*apply* _RESULT_...
	Merges the results as *recommend* does, sets their limits on every attached disk
	of each model, reads them back, and installs the udev rules that keep them: all
	of that or none. It never raises a limit. The status is 0 if that was done or
	nothing needs setting, 3 if it refuses, and 4 if a change failed.

*compare* _BASELINE_ _NEW_
	Pass or fail: whether the new results, a file or a folder, are worse than the
	baseline in throughput, latency, the longest wait, errors, findings or health.

# OPTIONS

*tagdepth* _COMMAND_ *--help* shows which of these a command takes.

## What to measure

*--workload* _A_,_B_
	Without consent: *randread*; *read*, one ascending stream; *readers*, several
	streams; *bystander*, one random reader beside a stream. With consent:
	*write*, *randwrite*, *randrw*, *rewrite*, *seeks* and *clients*. All of these
	destroy data: *rewrite* does not put back what it read.

*--suite* _NAME_
	A published experiment, with one tag, two and all: *two-readers*, *bonnie*,
	*iozone*, *lmdd* or *dbench*.

*--probe* _A_,_B_
	Only these probes: *depth-ceiling*, *queued-errors*, *wrong-data*,
	*inert-queue*, *reorder-window*, *read-collapse*, *stream-collapse*,
	*starvation*, *write-collapse*, *mixed-commands*, *early-ack*,
	*cache-inversion*, *size-fault*, *trim*, *patterns*, *priority*, *actuators*,
	*smr-cliff*. The last runs only when named.

*--depth* _N_, *--depths* _A_,_B_
	Commands to keep outstanding in total, 1 to 256. A depth that the path cannot
	deliver is lowered to the limit, and the layer that sets it is named. *off* is
	one command with NCQ off, on an unused SATA disk under libata.

*--size* _A_,_B_
	Bytes a command, from one block to 32 MiB or the path's limit: 4k, 64K, 1MiB,
	8192. The defaults are 4 KiB for random workloads and 64 KiB for streams.

*--streams* _N_
	How many readers (2), writers (1) or clients (48), up to 64. Among the default
	workloads it applies to the readers alone.

*--layout* apart|same
	Whether readers read distant blocks, the default, or the same ones.

*--time* _T_
	How long *run* and *soak* last, and the most that *sweep*, *hunt* and
	*replay* may take: 30, 90s, 5m, 1h30m.

*--range* _START_:_END_
	The part of the drive to use, without _END_, in bytes or percent: 0:10%,
	1GiB:2GiB. Units are powers of 1024; GB is refused as ambiguous.

*--commands* scsi|ata
	READ and WRITE (10 or 16), the default, or READ and WRITE FPDMA QUEUED in ATA
	PASS-THROUGH (16).
	Under libata, a *hunt* without this option changes to the second after a failed
	command, so that the kernel does not turn NCQ off.

*--via* _A_,_B_
	*sg* is pass-through, the default. *direct* is the block node with O_DIRECT,
	and *buffered* the page cache. A sweep sets several side by side, and says
	which layer a loss is in.
	A *hunt* takes *sg* or *direct*.

*--priority*
	Mark commands with NCQ priority; in *bystander*, only the lone reader's. Through
	the block layer that is the real-time class, with ncq_prio_enable on.

*--duration-limit* _N_
	Likewise, give reads the drive's duration limit _N_, 1 to 7, which *info* lists.
	One that can fail a read is refused. It needs Linux 6.5.

*--actuator* _N_
	Keep to the blocks of one actuator, counted from 1.

*--max-latency* _T_
	The p99 that a random reader must stay under, with a unit: 250ms. tagdepth
	searches depth, command size, read-ahead and scheduler for the cheapest plan
	that meets it, beside both a buffered copy and a direct stream. Where no
	setting may be tried, it gives the depth that meets it at the drive. Where NCQ
	priority meets it for a marked reader, that is offered too.

*--stripe* _BLOCKS_
	Treat two to eight drives as one volume, with chunks of _BLOCKS_. A stripe
	gives no recommendation.

*--seed* _N_
	Repeat a run's addresses and order. Every result records its seed.

## Writing

*--destroy-data* _SERIAL_
	Consent to write. It must be the drive's serial number, or the token that
	*info* prints for a drive whose serial number is unusable or shared with
	another. Repeat it for several drives.

*--scratch* _DIR_
	Run the writes in an unnamed file in _DIR_, through the block layer. It takes a
	tenth of the free space, 2 GiB at most. Without a _DEVICE_, the disk is the one
	that _DIR_ is on. It is refused wherever a write could use up space that the
	file system does not count: on a snapshot or its origin, a thin volume, a loop
	file, a cache, ZFS or an unknown layer.

*--allow-nonblank*
	With *--destroy-data*, write although the disk holds data that is neither a
	fill pattern nor tagdepth's own. It lifts no other refusal.

*--fua*
	Force each write to the medium.

*--write-cache* on|off|both
	Write with the drive's cache in that state. The change is never saved in the
	drive.

*--no-verify*
	Do not read writes back. The read-back is outside the timed part.

## Disks in service

*--raise-depth*
	Raise the kernel's queue_depth for the run. A lowered one may be guarding
	against a fault, so this is never done unasked.

*--try-settings*
	On a disk in use, allow its depth, command size, read-ahead, scheduler,
	ncq_prio_enable and cdl_enable to be changed for a moment, to test a remedy. On an unused disk that is always done.
	It is refused under a layer of an unknown kind.

*--allow-stalls*
	On a disk in use, allow *soak* and the probes that stall its other users.

*--allow-resets* _N_
	On an unused disk, go on after a time-out or a reset, up to _N_ times. Only then
	is one provoked again, to shrink it. A reset can hit the other disks of an
	adapter. Under libata they are spaced to three in ten minutes, so that NCQ stays
	on.

*--shrink*
	After a fault in *replay*, reduce the commands before it to a short sequence
	file, as *soak* and *hunt* do.

*--allow-degraded*
	Load a member of an array that is or becomes degraded or rebuilding, or a drive
	whose health is graded failing and that holds data.

## Files

*--verbose*
	Print the whole result, as *report* does. Without it a run prints only what bears
	on the answer, and several drives only one table and what to do about each problem.

*--json*
	Print JSON, one document a line.

*--output* _FILE_
	Save in _FILE_, whole or not at all. A command that measures checks the path
	first, saves JSON, and still prints its table; if _FILE_ is a folder or ends
	in /, each drive gets a new file there. A result that cannot be saved after all
	is put in $TMPDIR or /tmp.

*--trace* _FILE_
	Write every command as CSV, in order of completion; - is standard output.
	*tagdepth-result*(5) lists the columns.

*--format* _FORMAT_
	For *report*: text, csv or html. For *compare*, also json. For *recommend*,
	also json, udev, freebsd or linux.

*--with* _A_,_B_
	For *recommend* and *apply*: take the other choices that results offer. *priority* replaces
	the plan for *--max-latency*, and *bfq* is for a drive with several actuators.

*--undo*
	For *apply*, with no result: remove its rule file, and put back the settings from
	before the first *apply*.

*--load* _FILE_
	For *info*: read what *smartctl* (-i, -a, -x, -j or -r ioctl,2),
	*hdparm --Istdout* or *skdump --save* wrote, of one drive or several.

*--log* _FILE_
	For *diagnose*: read a saved or pasted kernel log; - is standard input. Without
	a _DEVICE_, nothing of this machine is read.

*--tolerance* _N_%
	For *compare*: the loss that still passes, 10% by default.

*--keep-serials*
	Save each drive's serial number in its result.

# SAFETY

Without *--destroy-data*, no command that changes the raw medium or a setting of
the drive is sent; to test duration limits, the kernel turns them on for a moment.
With it, a write still needs an exclusive claim on the whole disk,
no other user or persistent reservation, a disk that is not read-only, and no file
system, partition table or other signature on it. No option overrides these, and a
check that cannot be made is a refusal. Samples of the disk must also be blank,
unless *--allow-nonblank* is given.

A disk in use is only read, apart from the file of *--scratch*. It gets no setting
changed without *--try-settings*, and no ATA command but those that read its power
state, identity and SMART data. The run stops at the first failed command. Other
users may send up to a tenth of the commands.

A member of an array that is degraded, rebuilding, or being checked or scrubbed gets
no load. If that begins during a run, the load ends.

No output replaces a result, a trace, a kernel log or a file that is not text,
except that a result replaces a result, and a trace a trace.

Changed settings come back at every exit, SIGKILL included. A time-out or reset
ends the load on that drive, and is provoked again only with *--allow-resets*.

# EXIT STATUS

With several drives, the highest applies, but any other failure outranks 5.

*0*
	Finished, and found nothing wrong.

*1*
	Finished, and found a quirk, harm from queuing, failed commands, wrong data,
	a fault in the kernel's log, a bad link or a failing drive. For *diagnose*, any cause; for *compare*, a
	regression.

*2*
	Bad usage or a bad input file. That includes a word that is no device, a closed
	standard output or error, and with *--destroy-data* a device that does not
	exist.

*3*
	Refused as unsafe, or because a check or scrub is running. No write was sent to any drive.

*4*
	Could not finish: the device failed, vanished or could not be opened, or the
	result could not be saved.

*5*
	A *sweep* or *hunt* finished, but could not recommend a depth; a *run* or *soak*
	sent nothing; or *compare* had nothing to compare. A stripe or a file system, which never gets a depth,
	does not give this status.

*128* + _signal_
	Interrupted, after draining, restoring and saving.

# FILES

_/etc/udev/rules.d/99-tagdepth-apply.rules_
	The rules that *apply* has installed, under a checksum.

_/var/lib/tagdepth-apply/record.json_
	The old values, for *apply --undo*.

_/run/tagdepth-apply/_
	The read-ahead limits of attached disks, for the rule that limits volumes which
	appear later.

# EXAMPLES

Find out why a file system's disks are in trouble:

```
tagdepth diagnose /srv
```

Measure a disk without writing to it, and install a rule if it needs one:

```
tagdepth sweep /dev/sg1 --output disk.json
tagdepth apply disk.json
```

Hunt on a blank disk, writes included, and make a page for a bug report:

```
tagdepth hunt /dev/sg2 --destroy-data SERIAL --output hunt.json
tagdepth report hunt.json --format html --output hunt.html
```

# SEE ALSO

*tagdepth-result*(5), *sg*(4), *udev*(7), *fio*(1), and the manual in
share/doc/tagdepth under the installation's prefix.
