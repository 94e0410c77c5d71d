"""Carries SCSI commands between QEMU and the drive."""
import socket
import struct
import threading
from functools import partial

from . import scsi
from .mechanism import Drive
from .sense import CHECK_CONDITION, GOOD


class Connection:
    """Just enough of an iSCSI target for QEMU's initiator."""

    BURST = 262144
    NONE = b"\xff" * 4
    KEYS = (
        "HeaderDigest=None DataDigest=None InitialR2T=Yes ImmediateData=Yes "
        f"MaxBurstLength={BURST} FirstBurstLength={BURST} MaxRecvDataSegmentLength={BURST} "
    )

    def __init__(self, peer: socket.socket, drive: Drive) -> None:
        self.peer, self.drive = peer, drive
        self.sending = threading.Lock()
        self.status_number = self.command_number = 0
        self.incomplete: dict[bytes, tuple[bytes, bytes]] = {}

    def send(self, first: bytes, task: bytes, data: bytes = b"", *, lun: bytes = bytes(8),
             transfer: bytes = NONE, tail: tuple[int, int, int] = (0, 0, 0),
             final: bool = True) -> None:
        with self.sending:
            numbers = (self.status_number, self.command_number, self.command_number + 1024)
            self.status_number += final
            header = first.ljust(4, b"\0") + struct.pack(">I", len(data)) + lun + task + transfer
            header += struct.pack(">6I", *(number % 2**32 for number in numbers), *tail)
            try:
                self.peer.sendall(header + data + bytes(-len(data) % 4))
            except OSError:
                pass  # the guest has gone, and the reader ends the connection

    def serve(self) -> None:
        stream = self.peer.makefile("rb")
        while len(header := stream.read(48)) == 48:
            length = int.from_bytes(header[5:8], "big")
            data = stream.read(length + -length % 4)[:length]
            opcode, task = header[0] & 0x3F, header[16:20]
            if opcode != 0x05:
                self.command_number = int.from_bytes(header[24:28], "big") + (header[0] < 0x40)
            if opcode == 0x03:
                self.send(bytes([0x23, header[1]]), task, self.KEYS.replace(" ", "\0").encode(),
                          lun=header[8:14] + b"\0\1", transfer=bytes(4))
            elif opcode == 0x01:
                self.collect(header, data)
            elif opcode == 0x05:
                request, received = self.incomplete.pop(task)
                if header[1] & 0x80:
                    self.collect(request, received + data)
                else:
                    self.incomplete[task] = (request, received + data)
            elif task != self.NONE:  # ping, task management, logout
                self.send(bytes([0x20 | opcode, 0x80]), task)

    def collect(self, request: bytes, data: bytes) -> None:
        task, expected = request[16:20], int.from_bytes(request[20:24], "big")
        if request[1] & 0x20 and len(data) < expected:
            self.incomplete[task] = (request, data)
            wanted = min(self.BURST, expected - len(data))
            self.send(b"\x31\x80", task, transfer=task, tail=(0, len(data), wanted), final=False)
        else:
            scsi.accept(self.drive, request[32:], data, partial(self.reply, task, expected))

    def reply(self, task: bytes, expected: int, status: int, data: bytes) -> None:
        if status != GOOD or not data or not expected:
            body = struct.pack(">H", len(data)) + data if status == CHECK_CONDITION else b""
            self.send(bytes([0x21, 0x80, 0, status]), task, body, transfer=bytes(4))
            return
        data = data[:expected]
        for number, offset in enumerate(range(0, len(data), self.BURST)):
            last, short = offset + self.BURST >= len(data), expected - len(data)
            flags = (0x83 if short else 0x81) if last else 0
            self.send(bytes([0x25, flags]), task, data[offset : offset + self.BURST],
                      tail=(number, offset, short if last else 0), final=last)
