"""Sets the engine beside floor.c and fio in one guest, whose clock counts instructions.

Prints the tables of docs/figures.md, and exits with 1 if the engine misses a target.
"""
import json
import os
import sys

from harness import Step, boot

FLOOR = os.path.abspath(os.environ.get("FLOOR", "tests/bench/floor"))
SECONDS = 0.3
MEGABYTES = 512
LEAST_OF_FLOOR, LEAST_OVER_FIO, MOST_MEMORY_KIB = 0.92, 1.5, 16 * 1024
LEAST_OVER_LIBAIO, LEAST_OF_RUN = 1.2, 0.9
DEPTHS, SIZES_KIB, USUAL_DEPTH = (1, 16, 64), (4, 64, 512), 16
KNOBS = "/sys/bus/pseudo/drivers/scsi_debug"

# For each: the workload, whether scsi_debug keeps data, and how each side treats what it writes.
JOBS = {
    "read": ("randread", False, "", ""),
    "write": ("randwrite", False, "--no-verify", ""),
    "verified write": ("randwrite", True, "", "--verify=crc32c --do_verify=0"),
}


def tagdepth(job, kib, depth, seconds=SECONDS):
    workload, _, how, _ = JOBS[job]
    # fio leaves its data on the same disk.
    consent = "" if job == "read" else (
        '--allow-nonblank --destroy-data "$(tail -c +5 $(sysfs 0)/vpd_pg80)"')
    return (f"tagdepth run /dev/sg0 --workload {workload} --size {kib}k --depth {depth} "
            f"--time {seconds} --json {how} {consent}")


def replay(depth):
    return (f"printf 'depth {depth}\\nread random 8 x30000\\n' | "
            "tagdepth replay - /dev/sg0 --json")


def fio(engine, job, kib, depth):
    """A descriptor of sg holds 16 commands, so deeper queues take several jobs."""
    workload, _, _, how = JOBS[job]
    jobs = -(-depth // 16) if engine == "sg" else 1
    node = "/dev/sg0" if engine == "sg" else "/dev/sda --direct=1"
    return (f"fio --name=peer --ioengine={engine} --filename={node} --rw={workload} --bs={kib}k "
            f"--iodepth={depth // jobs} --numjobs={jobs} --group_reporting --norandommap "
            f"--time_based --runtime={SECONDS * 1000:.0f}ms --verify_state_save=0 "
            f"--output-format=json {how}")


def with_peak_memory(command):
    """The peak includes the buffers and the shared libraries."""
    return f"""{command} &
               while peak=$(grep -oP 'VmHWM:\\s*\\K\\d+' /proc/$!/status); do
                   last=$peak; sleep 0.05
               done 2>/dev/null
               echo peak=$last; wait $!"""


def plan():
    script = {"prepare": f"""modprobe scsi_debug delay=0 dev_size_mb={MEGABYTES}
                             echo 512 >/sys/block/sda/queue/max_sectors_kb
                             echo 1 >{KNOBS}/fake_rw; uname -r; fio --version"""}
    for depth in DEPTHS:
        script["floor", depth] = f"{FLOOR} /dev/sg0 {depth} {SECONDS} {MEGABYTES * 2048}"
        script["replay", depth] = replay(depth)
        script["direct", depth] = tagdepth("read", 4, depth) + " --via direct"
        script["libaio", depth] = fio("libaio", "read", 4, depth)
    cases = {("read", 4, depth) for depth in DEPTHS}
    cases |= {(job, kib, USUAL_DEPTH) for job in JOBS for kib in SIZES_KIB}
    for job in JOBS:
        script["mode", job] = f"echo {int(not JOBS[job][1])} >{KNOBS}/fake_rw"
        for case in sorted(case for case in cases if case[0] == job):
            script["tagdepth", *case] = tagdepth(*case)
            for engine in ("sg", "io_uring"):
                script[engine, *case] = fio(engine, *case)
    for seconds in (1, 4):
        script["memory", seconds] = with_peak_memory(tagdepth("verified write", 4, 64, seconds))
    # The guest's clock leaps ahead whenever it waits for the host, so the limit means little.
    return {name: Step(text, limit=100000) for name, text in script.items()}


def fio_rate(done):
    [job] = json.loads(done.stdout[done.stdout.index("{"):])["jobs"]
    return job["read"]["iops"] + job["write"]["iops"]


def rates(done, *case):
    return (float(done["tagdepth", *case].result["points"][0]["iops"]),
            fio_rate(done["sg", *case]), fio_rate(done["io_uring", *case]))


def row(*cells):
    print("|", " | ".join(f"{cell:,.0f}" if isinstance(cell, float) else str(cell)
                          for cell in cells), "|")


def heading(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def report(done):
    """Prints the figures, and returns whether each target was met."""
    met = []
    print("Emulated: commands for each 10^9 instructions;", *done["prepare"].stdout.split())
    heading("Depth", "tagdepth", "floor.c", "fio sg", "fio io_uring", "Of the floor", "Over fio")
    for depth in DEPTHS:
        ours, *peers = rates(done, "read", 4, depth)
        floor = float(done["floor", depth].stdout)
        row(depth, ours, floor, *peers, f"{ours / floor:.3f}", f"{ours / max(peers):.2f}")
        met += [ours >= LEAST_OF_FLOOR * floor, ours >= LEAST_OVER_FIO * max(peers)]
    heading("Depth", "tagdepth --via direct", "fio libaio", "Over fio")
    for depth in DEPTHS:
        ours = float(done["direct", depth].result["points"][0]["iops"])
        peer = fio_rate(done["libaio", depth])
        row(depth, ours, peer, f"{ours / peer:.2f}")
        met.append(ours >= LEAST_OVER_LIBAIO * peer)
    heading("Depth", "tagdepth replay", "tagdepth run", "Of run")
    for depth in DEPTHS:
        ours = float(done["replay", depth].result["points"][0]["iops"])
        run = rates(done, "read", 4, depth)[0]
        row(depth, ours, run, f"{ours / run:.3f}")
        met.append(ours >= LEAST_OF_RUN * run)
    heading("Job", "KiB", "tagdepth", "fio sg", "fio io_uring", "Over fio")
    for job in JOBS:
        for kib in SIZES_KIB:
            ours, *peers = rates(done, job, kib, USUAL_DEPTH)
            row(job, kib, ours, *peers, f"{ours / max(peers):.2f}")
            met.append(ours > max(peers))
    heading("Verified writes", "Peak resident KiB")
    for seconds in (1, 4):
        run = done["memory", seconds]
        row(f"{run.result['points'][0]['trials'][0]['commands']:,}", float(run.said["peak"]))
        met.append(int(run.said["peak"]) < MOST_MEMORY_KIB)
    return met


def main():
    done = boot([], plan(), qemu="-icount shift=0,sleep=off")
    for step in done.values():
        if step.status:
            sys.exit(str(step))
    return 0 if all(report(done)) else "A target was missed."


if __name__ == "__main__":
    sys.exit(main())
