#!/bin/bash
# The guest's half of harness.py: runs 0.sh, 1.sh, ... and waits before each for the host, which
# takes the drives' records and sets their faults in between.

# Waits up to 30 s for a command to succeed.
await() {
	for _ in {1..600}; do
		eval "$*" && return
		sleep 0.05
	done
	echo "gave up waiting for: $*" >&2
	return 1
}

# The sysfs folder of /dev/sgN, given N.
sysfs() { echo "/sys/class/scsi_generic/sg$1/device"; }

# Says NAME=VALUE, with the queue_depth of /dev/sgN.
say_depth() { echo "$1=$(<"$(sysfs "$2")/queue_depth")"; }

# Waits until no tagdepth, and no guardian of one, holds /dev/sgN.
await_release() { flock -w 30 "/dev/sg$1" true; }

# Waits until /dev/sgN has completed another COUNT commands.
await_load() {
	local file start
	file=$(sysfs "$1")/iodone_cnt
	start=$(<"$file")
	await "(( \$(<$file) > start + ${2:-50} ))"
}

# Loads scsi_debug afresh with these options. modprobe returns once its disks have been probed.
fresh_scsi_debug() {
	[ ! -e /sys/module/scsi_debug ] || await 'rmmod scsi_debug 2>/dev/null'
	modprobe scsi_debug "$@"
}

# Has libata probe /dev/sgN afresh. It forgets the drive's errors, and what it did about them.
replug() {
	local host
	host=$(realpath "$(sysfs "$1")"/../../scsi_host/*)
	echo 1 >"$(sysfs "$1")/delete"
	echo '- - -' >"$host/scan"
	await "[ -e $(sysfs "$1")/block/*/queue ] && [ -e /dev/sg$1 ]"
}

export -f await sysfs say_depth await_release await_load fresh_scsi_debug replug
install tagdepth /usr/local/bin
for ((step = 0; step < $1; step++)); do
	until [ -e $step.go ]; do sleep 0.02; done
	dmesg --clear
	start=$EPOCHREALTIME
	# Job control, or else the shell would start background jobs with SIGINT ignored.
	timeout -k 5 "$(<$step.go)" bash -c "set -m; $(<$step.sh)" >/run/out 2>/run/err
	echo "$? $start $EPOCHREALTIME" >/run/status
	dmesg >/run/log
	mkdir $step && mv /run/{out,err,log,status} $step
	: >$step.done
done
