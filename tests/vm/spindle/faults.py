"""The faults that change a command's answer. Those that cost time are in the mechanism."""
from .record import Record
from .scsi import (ABORTED_COMMAND, FLUSHES, MEDIUM_ERROR, NOT_READY, READS, START_STOP_UNIT,
                   TEST_UNIT_READY, UNIT_ATTENTION, WRITES, Answer, Command, failure)
from .spec import Spec


def unreadiness(spec: Spec, record: Record, opcode: int) -> Answer | None:
    """Why the drive will not take a command now."""
    if opcode == START_STOP_UNIT:
        spec.stopped = 0
    if opcode not in READS + WRITES + FLUSHES + (TEST_UNIT_READY,):
        return None
    if spec.attention and record.transfers >= spec.attention_at and not record.events["attentions"]:
        record.events["attentions"] += 1
        return failure(UNIT_ATTENTION, *divmod(spec.attention, 256))
    if spec.no_medium:
        return failure(NOT_READY, 0x3A)
    return failure(NOT_READY, 0x04, 0x02) if spec.stopped else None


def strikes(spec: Spec, record: Record, command: Command, above: int, event: str) -> bool:
    """Whether this is the one in so many commands that a fault of deep queues hits."""
    if not 0 < above < command.depth:
        return False
    record.events[f"{event}_risked"] += 1
    if record.events[f"{event}_risked"] % spec.one_in:
        return False
    record.events[event] += 1
    return True


def error(spec: Spec, record: Record, command: Command) -> Answer | None:
    if not command.writes and spec.bad_from <= command.lba / spec.capacity < spec.bad_to:
        record.events["medium_errors"] += 1
        return failure(MEDIUM_ERROR, 0x11)
    if 0 < spec.size_limit_kib * 1024 < command.blocks * spec.block:
        record.events["size_errors"] += 1
        return failure(ABORTED_COMMAND, 0x4B)
    if strikes(spec, record, command, spec.error_depth, "queued_errors"):
        return failure(ABORTED_COMMAND, 0x4E)
    return None


def loses(spec: Spec, record: Record, command: Command) -> bool:
    return strikes(spec, record, command, spec.lose_write, "writes_lost")


def as_read(spec: Spec, record: Record, command: Command, data: bytes) -> bytes:
    if data and strikes(spec, record, command, spec.wrong_read, "wrong_reads"):
        return data[:-1] + bytes([data[-1] ^ 0x10])
    return data
