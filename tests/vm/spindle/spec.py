"""What a drive is like, and what is wrong with it."""
from dataclasses import dataclass


@dataclass
class Spec:
    vendor: str = "EXAMPLE"
    product: str = "SPINDLE-7200"
    revision: str = "A001"
    serial: str = "SN0001"
    gigabytes: int = 64
    block: int = 512
    physical: int = 0  # bytes in a physical block, if that is more than `block`
    rpm: int = 7200
    media_mb_s: float = 24.0  # slow enough that an emulated guest is never the bottleneck
    settle_ms: float = 1.0
    stroke_ms: float = 15.0
    cache_kib: int = 4096
    cache_segments: int = 128  # the most writes that the cache holds, however small
    wce: int = 1
    window: int = 256  # the drive chooses among this many oldest commands; 1 never reorders
    age_ms: float = 2000.0  # a command this old goes next; 0 lets it starve
    task_set: int = 256  # commands beyond this get TASK SET FULL
    write_cliff: int = 0  # above this depth sequential writes slow down; 0 is off
    read_cliff: int = 0  # the same for sequential reads
    cliff_ratio: float = 0.57  # what is left of the throughput beyond a cliff
    one_in: int = 50  # how rare "some" is below
    lose_write: int = 0  # above this depth some writes are acknowledged and dropped; 0 is off
    ignore_fua: int = 0
    bad_from: float = 0.0  # reads between these fractions of the capacity get MEDIUM ERROR
    bad_to: float = 0.0
    error_depth: int = 0  # above this depth some commands get ABORTED COMMAND; 0 is off
    wrong_read: int = 0  # above this depth some reads return a flipped bit; 0 is off
    mixed_stall_ms: float = 0.0  # a flush or INQUIRY that enters a busy queue stops the arm
    size_limit_kib: int = 0  # larger commands get ABORTED COMMAND; 0 is off
    stall_at: int = 0  # at this read or write, counted from 1, the arm stops for `stall_ms`
    stall_ms: float = 0.0
    hang_from: float = 0.0  # commands between these fractions are never answered
    hang_to: float = 0.0
    attention: int = 0  # UNIT ATTENTION with this ASC and ASCQ, such as 0x2900; 0 is off
    attention_at: int = 0  # it waits for this read or write; 0 gives it to the first command
    spin_up_ms: float = 0.0  # the drive starts in standby, and its first access takes this long
    stopped: int = 0  # it is NOT READY until START STOP UNIT
    no_medium: int = 0

    @property
    def capacity(self) -> int:
        return self.gigabytes * 2**30 // self.block
