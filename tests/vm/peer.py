"""Loads that fio puts on /dev/sda, to check tagdepth's figures against."""
import json

READER = "--name=reader --rw=randread --bs=4k --direct=1 --norandommap --ioengine=psync"
LOADS = {
    "copy": f"--name=load --rw=read --bs=64k --ioengine=psync {READER}",
    "stream": f"--name=load --rw=read --bs=64k --direct=1 --ioengine=libaio --iodepth=31 {READER}",
    "random-reads": ("--name=load --rw=randread --bs=4k --direct=1 --norandommap "
                     "--ioengine=libaio --iodepth=32"),
    "write": "--name=load --rw=write --bs=64k --direct=1 --ioengine=libaio --iodepth=32",
}


def fio(load, seconds=15):
    """`load` is a name in LOADS, or fio's own options for a job named load."""
    return (f"fio --filename=/dev/sda --time_based --ramp_time=1 --runtime={seconds} "
            f"--output-format=json {LOADS.get(load, load)}")


def job(done, name="load"):
    jobs = json.loads(done.stdout[done.stdout.index("{"):])["jobs"]
    [one] = [each for each in jobs if each["jobname"] == name]
    return one


def speed(done):
    """In bytes a second."""
    return job(done)["read"]["bw_bytes"] + job(done)["write"]["bw_bytes"]


def reader_p99(done):
    """In seconds. A reader that starves in fio's ramp is timed only after the load has ended."""
    assert job(done)["elapsed"] < job(done)["job_runtime"] / 1e3 + 5, "the reader starved"
    return job(done, "reader")["read"]["clat_ns"]["percentile"]["99.000000"] / 1e9
