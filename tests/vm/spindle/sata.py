"""Carries ATA commands between the guest's host adapter, libata/test_sata.c, and the drive."""
import contextlib
import socket
import struct
from functools import partial

from .ata import Firmware
from .fis import Reply, Request
from .mechanism import Drive

HEADER = struct.Struct("<5I20s")  # tag, sequence, bytes, zeros, SError and FIS


class Connection:
    def __init__(self, peer: socket.socket, drive: Drive) -> None:
        self.peer, self.drive, self.firmware = peer, drive, Firmware(drive)

    def send(self, tag: int, sequence: int, reply: Reply) -> None:
        """Data that is all zeros is left out, since the emulated guest is slow to receive."""
        data = b"" if reply.data == bytes(len(reply.data)) else reply.data
        header = HEADER.pack(tag, sequence, len(data), len(reply.data) - len(data), reply.serror,
                             reply.fis())
        with contextlib.suppress(OSError):  # the guest has gone, and the reader ends the connection
            self.peer.sendall(header + data)

    def serve(self) -> None:
        stream = self.peer.makefile("rb")
        with contextlib.suppress(ConnectionError):
            while len(header := stream.read(HEADER.size)) == HEADER.size:
                tag, sequence, length, _, _, fis = HEADER.unpack(header)
                request = Request(fis, stream.read(length), partial(self.send, tag, sequence))
                with self.drive.wake:
                    if any(fis):
                        self.firmware.accept(request)
                    else:
                        self.firmware.reset()
