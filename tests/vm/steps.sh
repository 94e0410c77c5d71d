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

# Waits until /dev/sgN has completed another COUNT commands.
await_load() {
	local file start
	file=$(sysfs "$1")/iodone_cnt
	start=$(<"$file")
	await "(( \$(<$file) > start + ${2:-50} ))"
}

# Loads scsi_debug afresh with these options, and waits for its block node.
fresh_scsi_debug() {
	await modprobe -r scsi_debug 2>/dev/null
	modprobe scsi_debug "$@"
	await 'compgen -G "/sys/bus/pseudo/drivers/scsi_debug/adapter0/host*/*/*/block/*/dev"' >/dev/null
}

export -f await sysfs await_load fresh_scsi_debug
install tagdepth /usr/local/bin
for ((step = 0; step < $1; step++)); do
	until [ -e $step.go ]; do sleep 0.02; done
	dmesg --clear
	start=$EPOCHREALTIME
	# Job control, or else the shell would start background jobs with SIGINT ignored.
	timeout -k 5 "$(<$step.go)" bash -c "set -m; $(<$step.sh)" >/run/out 2>/run/err
	echo "$? $start $EPOCHREALTIME" >/run/status
	dmesg >/run/log
	for part in out err log status; do mv /run/$part $step.$part; done
	: >$step.done
done
