"""Usage: seeds.py TARGET FOLDER. Writes valid inputs, from which libFuzzer starts."""
import json
import pathlib
import re
import struct
import subprocess
import sys

SOURCE = pathlib.Path(__file__).resolve().parents[2]
sys.path.append(str(SOURCE / "tests/cli"))

import made_dumps  # noqa: E402
import made_logs  # noqa: E402


def replies():
    page = made_dumps.identify()
    yield page
    yield bytes.fromhex("00890238").ljust(56, b"\0") + b"\xec\0\0\0" + page
    yield bytes.fromhex("00b9007c").ljust(128, b"\1")
    yield bytes.fromhex("18000038 00010334 06000001 0000002c").ljust(60, b"\1")
    yield from map(bytes.fromhex, [
        "0083000c 01030008 5000c50012345678",
        "17001000 08120400 ffff0000 ffffffff 80140000 00000000",
        "03000008 00060204 00000007",
        "72 01 00 1d 000000 0e 090c 0000 0000 0000 004f 00c2 00 50 020000",
        "70 00 03 00000000 0a 00000000 1100 00000000 020000",
        "85 19 05 0008 0000 0010 0000 0000 40 61 00",
    ])


def dumps():
    # Without a checksum, so that mutations of the page are not refused at once.
    page = made_dumps.identify(checksum=False)
    yield made_dumps.skdump(page, dict.fromkeys((5, 9, 187, 190, 194, 197, 198, 199), 30))
    yield (made_dumps.smartctl_i() + made_dumps.SMARTCTL_LOGS).encode()
    yield ("\n/dev/sda:\n" + made_dumps.hdparm(page)).encode()
    yield from (text.encode() for text in made_dumps.pastes())


def logs():
    for log in [log for _, _, log in made_logs.FAULTS.values()] + [*made_logs.HARMLESS.values()]:
        yield made_logs.stamped(log, "").encode()[:4096]
    yield from made_logs.forms(made_logs.FAULTS["uas"][2]).values()


def options():
    keys = re.findall(r"X\((\w+), ([\d.]+), ([\d.e]+)\)",
                      (SOURCE / "src/drive/sim/spec.h").read_text())
    texts = ["64K", "1.5 MiB", "1h30m", "250ms", "10%:20%", "1GiB:", "sim:ssd", "sim:ide",
             "sim:hdd,bus=uas,vendor=A,model=B,firmware=C,serial=D,mixed=smart,effect=stall"]
    texts += [f"sim:sata,{key}={least}" for key, least, _ in keys]
    texts += [f"sim:hdd,{key}={float(most):.0f}" for key, _, most in keys]
    return (text.encode() for text in texts)


def tables():
    return [b"30 1 8:1 / /my\\040disk rw - btrfs /dev/null rw\n", b"/dev/null partition 1 0\n",
            b"00400000-00500000 rw-s 0 00:05 7 /x\n", b"File: /dev/null  Size: 0\n",
            b"Major: 8 Minor: 1\nChannel ID: 0 Target ID: 0 LUN: 0 Host ID: 0\n",
            b"rdevName.1=sda\nrdevStatus.1=DISK_OK\ndiskName.1=md1\nmdResync=1\n",
            b"E:ID_FS_TYPE=zfs_member\nE:ID_FS_LABEL=tank\nS:zvol/tank/a\n",
            b"3 1 0:9 / /a rw - overlay x rw,upperdir=/b\n4 1 0:8 / /b rw - zfs tank/b rw\n",
            b"raid1 2 Aa 1/2 check 0", b"2 8:0 8:16 1/2 1 AD 1 core"]


def results():
    def saved(words):
        """Marked as real, because simulated results take shorter ways through the exports."""
        done = subprocess.run(["../tagdepth", *words.split(), "--json", "--seed=1"],
                              capture_output=True, cwd="fuzz-work")
        assert done.returncode in (0, 1, 4), done.stderr
        return done.stdout.replace(b'"simulated":true', b'"simulated":false')

    consent = "--destroy-data=SIM0001"
    cliff = "--workload=randread --depths=1,2,3"
    return map(saved, [
        "run sim:hdd --workload=randread --depth=4 --time=2",
        f"sweep sim:sata,read_cliff=2 sim:sata,serial=TWIN {cliff}",
        f"sweep sim:hdd,bus=uas,read_cliff=2 {cliff}",
        "sweep sim:hdd,age_ms=0 --workload=bystander --depths=1,8 --max-latency=1s",
        f"sweep sim:dcas --suite=two-readers {consent}",
        f"hunt sim:hdd,lose_write=2,ignore_fua=1 --probe=wrong-data,early-ack {consent}",
        "hunt sim:hdd,window=4 --probe=reorder-window",
        "soak sim:hdd,hang_above=2 --time=60",
    ])


def sequences():
    steps = ("depth 16 # deep\nrepeat 100\nwrite random+1 8..256 fua x15\nflush\nread same 4k\n"
             "beside randread 4\nidle 2s\ntrim last-8 8 unqueued\nend\nend\nverify\n")
    trace = ("drive,operation,lba,blocks,fua,sent_us,latency_us\n1,write,4096,8,1,0,90\n"
             "1,other,0,0,0,5,5\n1,log,17,0,0,9000,10\n")
    stream = "write 4096 8\nrepeat 9\nrepeat 7\nwrite next+2 8 overlapping\nend\nend\nlog 10h\n"
    return [text.encode(code) for text in (steps, trace, stream) for code in ("utf-8", "utf-16")]


def events():
    """Records as events.c lays them out: a read that is done, fails or times out, after a query."""
    def record(kind, result=0, cdb="28000000000800000800", later=0):
        pause = struct.pack("<II", 30, later)
        head = struct.pack("<IH18xHHI", 16 | 1 << 25, kind + 1, 54, 10, result)
        return pause + head.ljust(58, b"\0") + bytes.fromhex(cdb)

    query = record(7) + record(0, cdb="12" * 10) + record(1, cdb="12" * 10)
    return [(query + record(4) + record(0) + ending) * 4
            for ending in (record(1), record(1, 2), record(3, later=250), record(3) + record(6))]


def applied():
    value = dict(model="A B 1", id="naa.5", link="ahci", attachment="b 7", file="scheduler",
                 old="none", set="bfq")
    step = dict(attachment="b 7", file="iosched/read_expire", before="500", after="")
    record = dict(record_format=1, values=[value],
                  unfinished=dict(rule="1f", earlier=1, steps=[step]))
    rules = """# A comment

ACTION=="add|change", SUBSYSTEM=="block", ENV{DEVTYPE}=="disk", ENV{.tagdepth_adapter}="1"
ENV{.tagdepth_adapter}=="1", TEST!="holders/*/mq", ATTR{queue/scheduler}="bfq"

SUBSYSTEMS=="pci", ATTRS{model}=="B", ENV{.tagdepth_bridge}="1"
ATTR{device/queue_depth}!="[0-2]", ATTR{device/queue_depth}="2"
ENV{TAGDEPTH_READ_AHEAD_KB}!="?", ENV{TAGDEPTH_READ_AHEAD_KB}="64"
"""
    return [json.dumps(record).encode(), rules.encode()]


def main():
    target, folder = sys.argv[1], pathlib.Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    makers = {maker.__name__: maker for maker in (applied, events, replies, dumps, logs, options,
                                                  results, sequences, tables)}
    for number, seed in enumerate(makers[target]()):
        (folder / f"seed-{number}").write_bytes(seed)


main()
