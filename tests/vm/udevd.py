"""Starts udevd in the guest, on a control socket like the one that systemd gives it.

On a socket of its own, udevd asks for the sender's credentials only after it has accepted a
connection. It ignores an `udevadm control --reload` that arrives in between.
"""
import os
import socket

FIRST_PASSED_FD = 3

control = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
control.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
control.bind("/run/udev/control")
control.listen()
os.dup2(control.fileno(), FIRST_PASSED_FD)
os.set_inheritable(FIRST_PASSED_FD, True)
os.environ.update(LISTEN_FDS="1", LISTEN_PID=str(os.getpid()), SYSTEMD_LOG_TARGET="kmsg")
os.execl("/lib/systemd/systemd-udevd", "systemd-udevd", "--daemon", "--resolve-names=never")
