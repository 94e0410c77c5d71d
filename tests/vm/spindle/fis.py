"""An ATA command's registers, and those of its reply."""
from dataclasses import dataclass
from typing import Callable

READY, SENSE_AVAILABLE, ERR = 0x40, 0x02, 0x01
READ_FPDMA, WRITE_FPDMA, SEND_FPDMA = 0x60, 0x61, 0x64
# NCQ NON-DATA and RECEIVE FPDMA QUEUED are queued too, though the drive refuses them.
QUEUED = (READ_FPDMA, WRITE_FPDMA, 0x63, SEND_FPDMA, 0x65)


class Request:
    def __init__(self, fis: bytes, data: bytes, send: Callable[["Reply"], None]) -> None:
        self.data, self.send = data, send
        self.opcode, self.device = fis[2], fis[7]
        self.features, self.count = fis[3] | fis[11] << 8, fis[12] | fis[13] << 8
        self.lba = int.from_bytes(fis[4:7] + fis[8:11], "little")
        self.auxiliary = int.from_bytes(fis[16:20], "little")
        self.queued, self.tag = self.opcode in QUEUED, fis[12] >> 3
        self.lba28 = False  # bits 27:24 of the address are in DEVICE, in the reply too


@dataclass
class Reply:
    data: bytes = b""
    status: int = READY
    error: int = 0
    lba: int = 0
    count: int = 0
    serror: int = 0  # what the host adapter finds wrong with the transfer
    device: int = 0x40

    def fis(self) -> bytes:
        lba = self.lba.to_bytes(6, "little")
        return (bytes([0x34, 0x40, self.status, self.error, *lba[:3], self.device, *lba[3:], 0]) +
                self.count.to_bytes(8, "little"))
