"""Commands and their answers."""
from dataclasses import dataclass
from typing import Callable

GOOD, CHECK_CONDITION, TASK_SET_FULL = 0x00, 0x02, 0x28
READS, WRITES, FLUSHES = (0x28, 0x88), (0x2A, 0x8A), (0x35, 0x91)
TEST_UNIT_READY, INQUIRY, START_STOP_UNIT = 0x00, 0x12, 0x1B
NOT_READY, MEDIUM_ERROR, ILLEGAL_REQUEST, UNIT_ATTENTION, ABORTED_COMMAND = 2, 3, 5, 6, 11

Answer = tuple[int, bytes]


@dataclass(eq=False)
class Command:
    cdb: bytes
    data: bytes
    reply: Callable[[int, bytes], None]
    arrived: float = 0.0
    lba: int = 0
    blocks: int = 0
    depth: int = 0  # commands in the drive when this one arrived, itself included
    answered: bool = False

    @property
    def writes(self) -> bool:
        return self.cdb[0] in WRITES


def sense(key: int, asc: int, ascq: int = 0) -> bytes:
    return bytes([0x70, 0, key, 0, 0, 0, 0, 10, 0, 0, 0, 0, asc, ascq, 0, 0, 0, 0])


def failure(key: int, asc: int, ascq: int = 0) -> Answer:
    return CHECK_CONDITION, sense(key, asc, ascq)
