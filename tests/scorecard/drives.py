"""Seeded random simulated drives, healthy or with one fault."""
from __future__ import annotations

import math
from dataclasses import dataclass, field
from random import Random
from typing import Callable, Union

SERIAL = "SCORED"
LONGEST_AGE = 4000
Keys = dict[str, Union[str, float]]


@dataclass
class Drive:
    seed: int
    rpm: int  # 0 for an SSD
    bus: str
    top: int  # the deepest queue that its path takes
    keys: Keys = field(default_factory=dict)
    fault: str | None = None  # its row in the scorecard
    probe: str = ""  # that should find it
    causes: tuple[str, ...] = ()  # that the finding may have; any cause of a `found` one if empty
    depth: int | None = None  # the depth that the finding should give
    writes: bool = True
    shingles_probed: bool = False
    kind: str = "plain"  # of a healthy drive

    @property
    def name(self) -> str:
        keys: Keys = {"serial": SERIAL, "rpm": self.rpm, "bus": self.bus,
                      "queue_depth": self.top, **self.keys}
        return ",".join(["sim:hdd" if self.rpm else "sim:ssd"] + [
            f"{key}={value:.5f}" if isinstance(value, float) else f"{key}={value}"
            for key, value in keys.items()])


def log_uniform(random: Random, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def least_age(rpm: int, top: int) -> float:
    """A shorter age limit turns a deep queue into FIFO, which is a real collapse."""
    one_seek_ms = 1.6 * 60000 / rpm if rpm else 0
    return max(500, 1.3 * top * one_seek_ms)


def mechanics(random: Random, rpm: int, top: int) -> Keys:
    stroke = 60000 / rpm * random.uniform(1.5, 2.2)
    return {"gigabytes": random.choice([146, 500, 2000, 8000, 18000]),
            "media_mb_s": round(random.uniform(60, 260)),
            "stroke_ms": stroke,
            "settle_ms": stroke * random.uniform(0.06, 0.18),
            "overhead_us": random.randint(20, 100),
            "ahead_kib": random.choice([512, 2048, 8192]),
            "cache_kib": random.choice([2048, 8192, 16384, 65536]),
            "cache_segments": random.choice([16, 64, 128]),
            "wce": int(random.random() < 0.8),
            "age_ms": round(random.uniform(least_age(rpm, top), LONGEST_AGE))}


def flash(random: Random) -> Keys:
    return {"channels": random.choice([4, 8, 16]),
            "read_us": random.randint(50, 150),
            "media_mb_s": random.randint(150, 500),
            "cache_kib": random.choice([2048, 16384, 65536])}


def noise(random: Random, rotating: bool) -> Keys:
    """Half the drives have none. The rest have one, two or all three kinds."""
    kinds: list[Keys] = [
        {"drift": random.uniform(0.05, 0.3)},
        {"stall_every_s": round(log_uniform(random, 60, 600)),
         "stall_s": log_uniform(random, 1.5, 31)},
        {"jitter_us": round(log_uniform(random, 20, 500) / (1 if rotating else 10))}]
    chosen = random.sample(kinds, random.choice([0, 0, 0, 1, 2, 3]))
    return {key: value for kind in chosen for key, value in kind.items()}


def any_drive(random: Random, seed: int, rotating: bool = False, bus: str = "") -> Drive:
    rpm = random.choice([5400, 7200, 7200, 10000, 15000] + ([] if rotating else [0]))
    bus = bus or random.choice(["scsi", "scsi", "sata", "sata", "hba", "uas"])
    tops = [top for top in (32, 64, 128, 256) if least_age(rpm, top) < LONGEST_AGE]
    top = {"scsi": random.choice(tops), "uas": 30}.get(bus, 32)
    keys = mechanics(random, rpm, top) if rpm else flash(random)
    keys["block"], keys["physical"] = random.choice([(512, 512), (512, 4096), (4096, 4096)])
    path = Random(f"path {seed}")
    keys["max_kib"] = path.choice([1024, 1024, 1280, 4096])
    keys["stream_ahead_kib"] = path.choice([0, 2048, 6144, 16384])
    return Drive(seed, rpm, bus, top, keys | noise(random, rpm > 0))


# Each of these makes a healthy drive of a kind that looks like a fault.

CONTROLLERS = [("AVAGO", "MR9361-8i"), ("DELL", "PERC H730P Mini"), ("HPE", "LOGICAL VOLUME")]


def raid_volume(random: Random, seed: int) -> Drive:
    drive = any_drive(random, seed, rotating=True, bus="scsi")
    drive.keys["vendor"], drive.keys["model"] = random.choice(CONTROLLERS)
    drive.keys.update(disks=random.choice([2, 4, 8, 12, 24]), wce=0, bus_mb_s=3000,
                      strip_kib=random.choice([64, 256, 1024]), nv_cache=int(random.random() < 0.7))
    return drive


def nv_cache(random: Random, seed: int) -> Drive:
    drive = any_drive(random, seed, rotating=True)
    drive.keys.update(nv_cache=1, cache_kib=random.choice([16384, 65536, 262144]))
    return drive


def deep_task_set(random: Random, seed: int) -> Drive:
    """The Ultrastar C15K600 under mpt3sas."""
    keys = mechanics(random, 15000, 128) | {"task_set": 128, "age_ms": 2400}
    return Drive(seed, 15000, "scsi", 254, keys | noise(random, True))


def dual_actuator(random: Random, seed: int) -> Drive:
    drive = any_drive(random, seed, rotating=True)
    drive.keys["actuators"] = 2
    drive.probe, drive.causes = "actuators", ("actuators-parallel",)
    return drive


def priority(random: Random, seed: int) -> Drive:
    drive = any_drive(random, seed, rotating=True, bus=random.choice(["sata", "hba"]))
    drive.keys["priority"] = "honoured"
    drive.probe, drive.causes = "priority", ("priority-works",)
    return drive


def duration_limit(random: Random, seed: int) -> Drive:
    drive = any_drive(random, seed, rotating=True, bus=random.choice(["scsi", "sata"]))
    drive.keys.update(cdl="honoured", cdl_ms=random.choice([20, 30, 50, 100]))
    drive.probe, drive.causes = "priority", ("limit-works",)
    return drive


def slc_cache(random: Random, seed: int) -> Drive:
    drive = any_drive(random, seed)
    while drive.rpm:
        drive = any_drive(random, seed)
    drive.keys.update(slc_mib=round(log_uniform(random, 512, 16384)),
                      slc_ratio=random.uniform(0.1, 0.5))
    return drive


def late_gain(random: Random, seed: int) -> Drive:
    """As the Samsung F1: under 5% gained at depth 4, and about 1.8 times at 32."""
    drive = any_drive(random, seed, rotating=True)
    drive.keys["unsorted"] = random.randint(1, 4)
    return drive


def small_gain(random: Random, seed: int) -> Drive:
    """As the Hitachi HTS72101: 1.1 times at depth 4, and 1.4 at 32."""
    drive = any_drive(random, seed, rotating=True)
    drive.keys.update(seek_only=1, unsorted=random.randint(0, 2))
    return drive


KINDS: dict[str, Callable[[Random, int], Drive]] = {
    "plain": any_drive,
    **{make.__name__.replace("_", "-"): make
       for make in [raid_volume, nv_cache, deep_task_set, dual_actuator, slc_cache, late_gain,
                    small_gain, priority, duration_limit]}}


def healthy_drive(seed: int) -> Drive:
    """Even seeds are plain drives, and odd ones take the other kinds in turn."""
    random = Random(f"healthy {seed}")
    kind = list(KINDS)[1 + seed // 2 % (len(KINDS) - 1) if seed % 2 else 0]
    drive = KINDS[kind](random, seed)
    drive.kind = kind
    if random.random() < 0.1:
        drive.keys["unwritten"] = random.uniform(0.2, 1)
    drive.shingles_probed = random.random() < 0.25
    if random.random() < 0.2:
        slope(random, drive, random.uniform(0.05, 0.17))
    if random.random() < 0.2:
        drive.keys["trim"] = random.choice(["queued", "queued", "unqueued"])
    return drive


# Each of these gives a drive one fault, and returns whether only writes can show it.

def edge(random: Random, drive: Drive, key: str, least: int = 2) -> None:
    drive.depth = drive.keys[key] = random.randint(least, 24)


def rarity(random: Random, drive: Drive) -> None:
    drive.keys["fault_rate"] = log_uniform(random, 1 / 500, 1 / 20)


def cliff(random: Random, drive: Drive, key: str) -> None:
    edge(random, drive, key)
    drive.keys["cliff_ratio"] = 1 - random.uniform(0.23, 0.6)


def slope(random: Random, drive: Drive, loss: float) -> str:
    """A loss that grows over three doublings or more, up to the deepest queue."""
    key, start = random.choice(["read_cliff", "read_cliff", "write_cliff"]), random.randint(1, 3)
    drive.keys.update({key: start, "cliff_span": math.log2(drive.top / start),
                       "cliff_ratio": 1 - loss})
    return key


def gradual_loss(random: Random, drive: Drive) -> bool:
    writes = slope(random, drive, random.uniform(0.25, 0.5)) == "write_cliff"
    drive.probe = "write-collapse" if writes else "read-collapse"
    drive.causes = ("throughput-slope",)
    return writes


def ends_load(random: Random, drive: Drive, key: str, cause: str) -> None:
    """Such a fault is not provoked twice, so its exact depth cannot be found."""
    drive.keys[key] = random.randint(2, 24)
    drive.probe, drive.causes = "queued-errors", (cause,)


def time_out(random: Random, drive: Drive) -> bool:
    ends_load(random, drive, *random.choice([("hang_above", "time-out"), ("reset_above", "reset")]))
    rarity(random, drive)
    return False


def dropped_ncq(random: Random, drive: Drive) -> bool:
    ends_load(random, drive, "error_above", "ncq-dropped")
    rarity(random, drive)
    drive.keys["ncq_errors"] = 4
    return False


def inert_queue(_: Random, drive: Drive) -> bool:
    drive.keys["window"] = 1
    return False


def reorder_window(random: Random, drive: Drive) -> bool:
    drive.depth = drive.keys["window"] = random.randint(2, drive.top // 2)
    return False


def read_collapse(random: Random, drive: Drive) -> bool:
    if drive.rpm and random.random() < 0.3:
        # Shallower queues gain so little that falling back to FIFO costs them under 20%.
        edge(random, drive, "fifo_above", least=6)
    else:
        cliff(random, drive, "read_cliff")
    return False


def write_collapse(random: Random, drive: Drive) -> bool:
    cliff(random, drive, "write_cliff")
    return True


def stream_collapse(random: Random, drive: Drive) -> bool:
    drive.keys.update(segments=1, burst=random.randint(1, 4))
    return False


def starvation(random: Random, drive: Drive) -> bool:
    by_writes = random.random() < 0.3
    drive.keys.update({"writes_starve": 1} if by_writes else {"age_ms": 0})
    if random.random() < 0.3:
        slope(random, drive, random.uniform(0.12, 0.17))
    return by_writes


def depth_ceiling(random: Random, drive: Drive) -> bool:
    edge(random, drive, "task_set")
    return False


def queued_errors(random: Random, drive: Drive) -> bool:
    edge(random, drive, "error_above")
    rarity(random, drive)
    return False


def wrong_data(random: Random, drive: Drive) -> bool:
    key = random.choice(["garble_above", "garble_above", "lose_write", "misplace_write",
                         "tear_write", "damage_write"])
    edge(random, drive, key)
    rarity(random, drive)
    return key != "garble_above"


def mixed_commands(random: Random, drive: Drive) -> bool:
    commands = ["flush", "inquiry"] + ([] if drive.bus == "scsi" else ["identify", "smart"])
    command, effect = random.choice(commands), random.choice(["error", "stall", "loss"])
    drive.keys.update(mixed=command, effect=effect, freeze_s=random.uniform(2.5, 6),
                      mixed_rate=log_uniform(random, 0.2, 1))
    return command == "flush" or effect == "loss"


def early_ack(random: Random, drive: Drive) -> bool:
    # Only SCSI drives and libata offer FUA. Without it, nothing rules out a non-volatile cache.
    offered = ["ignore_flush"] + (["ignore_fua"] if drive.bus in ("scsi", "sata") else [])
    drive.keys[random.choice(offered)] = 1
    if len(offered) == 1:
        drive.causes = ("like-non-volatile-cache",)
    return True


def cache_inversion(_: Random, drive: Drive) -> bool:
    drive.keys["media_cache"] = 1
    return True


def smr_cliff(random: Random, drive: Drive) -> bool:
    drive.keys["smr_mib"] = round(log_uniform(random, 2048, 12288))
    drive.shingles_probed = True
    return True


def size_fault(random: Random, drive: Drive) -> bool:
    drive.keys.update(size_kib=random.choice([64, 128, 256]),
                      effect=random.choice(["error", "stall"]), freeze_s=random.uniform(2.5, 6))
    rarity(random, drive)
    if drive.keys["max_kib"] == 4096 and random.random() < 0.5:
        drive.keys.update(size_kib=random.choice([1280, 2048]),
                          fault_rate=log_uniform(random, 1 / 50, 1 / 5))
    return False


def trim(random: Random, drive: Drive) -> bool:
    fault = random.choice(["error", "stall", "neighbours", "start"])
    when = random.choice(["busy", "queued"] + ["always"] * (fault != "stall"))
    drive.keys.update(trim="queued", trim_fault=fault, trim_when=when,
                      freeze_s=random.uniform(2.5, 6),
                      trim_rate=log_uniform(random, 1 / 10 if drive.rpm else 1 / 50, 1))
    symptom = {"error": "fails", "stall": "stalls"}.get(fault, "damages")
    drive.causes = ("queued-" * (when != "always") + "trim-" + symptom,)
    return True


def ignored_priority(random: Random, drive: Drive) -> bool:
    drive.bus, drive.keys["priority"] = random.choice(["sata", "hba"]), "ignored"
    drive.probe, drive.causes = "priority", ("priority-ignored",)
    return False


def ignored_limit(random: Random, drive: Drive) -> bool:
    drive.bus = random.choice(["scsi", "sata"])
    drive.keys.update(cdl="ignored", cdl_ms=random.choice([20, 30, 50]))
    drive.probe, drive.causes = "priority", ("limit-ignored",)
    return False


def serial_actuators(_: Random, drive: Drive) -> bool:
    drive.keys.update(actuators=2, parallel=0)
    drive.probe, drive.causes = "actuators", ("actuators-not-parallel",)
    return False


# A drive that only claims a feature is otherwise healthy.
EMPTY_CLAIMS = [ignored_priority, ignored_limit, serial_actuators]
MECHANICAL = [inert_queue, reorder_window, stream_collapse, starvation, early_ack, cache_inversion,
              smr_cliff]
FAULTS: dict[str, Callable[[Random, Drive], bool]] = {
    give.__name__.replace("_", "-"): give
    for give in [depth_ceiling, queued_errors, wrong_data, read_collapse, write_collapse,
                 mixed_commands, size_fault, trim, *MECHANICAL, *EMPTY_CLAIMS,
                 gradual_loss, time_out, dropped_ncq]}
PROBES = list(FAULTS)[:-3 - len(EMPTY_CLAIMS)] + ["priority", "actuators"]
BUSES = {depth_ceiling: "scsi", dropped_ncq: "sata", trim: "sata", ignored_priority: "sata",
         ignored_limit: "sata"}


def faulty_drive(seed: int) -> Drive:
    """Consecutive seeds take the kinds of fault in turn."""
    random = Random(f"faulty {seed}")
    fault, give = list(FAULTS.items())[seed % len(FAULTS)]
    drive = any_drive(random, seed, give in MECHANICAL + EMPTY_CLAIMS, BUSES.get(give, ""))
    drive.fault = drive.probe = fault
    drive.writes = give(random, drive) or random.random() < 0.3
    return drive


RARE_FAULTS = ["hang_above", "reset_above", "error_above", "garble_above", "dropped_ncq"]


def rare_fault_drive(seed: int) -> Drive:
    """One command in 1,000 to 100,000 meets the fault, above `depth`."""
    random = Random(f"rare {seed}")
    fault = RARE_FAULTS[seed % len(RARE_FAULTS)]
    drive = any_drive(random, seed, bus="sata" if fault == "dropped_ncq" else "")
    drive.fault, drive.writes = fault, False
    edge(random, drive, "error_above" if fault == "dropped_ncq" else fault)
    drive.keys["fault_rate"] = f"{log_uniform(random, 1e-5, 1e-3):.7f}"
    if fault == "dropped_ncq":
        drive.keys["ncq_errors"] = 4
    return drive
