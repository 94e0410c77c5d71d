"""Offers a drive to QEMU on the loopback address."""
import socket
import sys
import threading

from . import iscsi, sata
from .mechanism import Drive


def serve(drive: Drive, bus: str) -> str:
    """Starts serving in the background, and returns the drive's address for that bus of `guest`."""
    name, transport = ("sata", sata) if bus == "libata" else ("iscsi", iscsi)
    listener = socket.create_server(("127.0.0.1", 0))

    def listen() -> None:
        while True:
            peer = listener.accept()[0]
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=transport.Connection(peer, drive).serve, daemon=True).start()

    sys.setswitchinterval(0.0002)
    threading.Thread(target=listen, daemon=True).start()
    return f"{name}@{listener.getsockname()[1]}"
