"""SCSI status and sense data."""
GOOD, CHECK_CONDITION, TASK_SET_FULL = 0x00, 0x02, 0x28
NOT_READY, ILLEGAL_REQUEST, UNIT_ATTENTION = 2, 5, 6

Answer = tuple[int, bytes]


def sense(key: int, asc: int, ascq: int = 0) -> bytes:
    return bytes([0x70, 0, key, 0, 0, 0, 0, 10, 0, 0, 0, 0, asc, ascq, 0, 0, 0, 0])


def failure(key: int, asc: int, ascq: int = 0) -> Answer:
    return CHECK_CONDITION, sense(key, asc, ascq)
