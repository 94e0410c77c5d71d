"""The drive's SCSI commands."""
import struct
from typing import Callable

from .command import Command, Error, Kind
from .mechanism import Drive
from .pages import describe
from .record import Record
from .sense import GOOD, NOT_READY, TASK_SET_FULL, UNIT_ATTENTION, Answer, failure
from .spec import Spec

KINDS = {0x28: Kind.READ, 0x88: Kind.READ, 0x2A: Kind.WRITE, 0x8A: Kind.WRITE,
         0x35: Kind.FLUSH, 0x91: Kind.FLUSH}
TEST_UNIT_READY, INQUIRY, START_STOP_UNIT, MODE_SELECTS = 0x00, 0x12, 0x1B, (0x15, 0x55)


def unreadiness(spec: Spec, record: Record, opcode: int) -> Answer | None:
    """Why the drive will not take a command now."""
    if opcode == START_STOP_UNIT:
        spec.stopped = 0
    if opcode not in (*KINDS, TEST_UNIT_READY):
        return None
    if spec.attention and record.transfers >= spec.attention_at and not record.events["attentions"]:
        record.events["attentions"] += 1
        return failure(UNIT_ATTENTION, *divmod(spec.attention, 256))
    if spec.no_medium:
        return failure(NOT_READY, 0x3A)
    return failure(NOT_READY, 0x04, 0x02) if spec.stopped else None


def accept(drive: Drive, cdb: bytes, data: bytes, reply: Callable[[int, bytes], None]) -> None:
    def answer(result: bytes | Error) -> None:
        reply(*failure(*result.sense) if isinstance(result, Error) else (GOOD, result))

    opcode = cdb[0]
    with drive.wake:
        drive.record.note_opcode(opcode)
        if opcode in MODE_SELECTS and cdb[1] & 1:
            drive.record.events["mode_select_saved"] += 1
        if opcode == INQUIRY:
            drive.interrupt()
        if refusal := unreadiness(drive.spec, drive.record, opcode):
            reply(*refusal)
        elif opcode in KINDS:
            lba, blocks = struct.unpack_from(">QI" if opcode & 0x80 else ">IxH", cdb, 2)
            if not drive.submit(Command(KINDS[opcode], answer, lba, blocks, data, cdb[1] & 8 > 0)):
                reply(TASK_SET_FULL, b"")
        else:
            reply(*describe(drive.spec, cdb, data))
