"""The queue, the cache and the arm, in real time."""
import math
import struct
import threading
import time

from . import faults
from .pages import describe
from .record import Record
from .scsi import (FLUSHES, GOOD, ILLEGAL_REQUEST, INQUIRY, READS, TASK_SET_FULL, WRITES,
                   Answer, Command, failure)
from .spec import Spec


class Drive:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.head, self.free_at, self.last_wrote = 0, 0.0, False
        self.queue: list[Command] = []  # work for the arm, cached writes included
        self.flushes: list[Command] = []
        self.medium: dict[int, bytes] = {}
        self.depth = 0
        self.wake = threading.Condition()
        self.become(spec)
        threading.Thread(target=self.run_arm, daemon=True).start()

    def become(self, spec: Spec) -> None:
        """Starts a new record under a new description. The data stays."""
        with self.wake:
            self.spec, self.record = spec, Record()
            self.turn = 60 / spec.rpm
            self.per_track = spec.media_mb_s * 1e6 * self.turn / spec.block
            self.pause = spec.spin_up_ms / 1e3  # before the arm's next move

    def report(self) -> dict[str, object]:
        with self.wake:
            return self.record.summary(self.medium) | {"wce": self.spec.wce}

    # Taking commands

    def accept(self, command: Command) -> None:
        opcode = command.cdb[0]
        with self.wake:
            self.record.note_command(command.cdb)
            if opcode in FLUSHES + (INQUIRY,) and self.depth > 1 and self.spec.mixed_stall_ms:
                self.record.events["mixed_stalls"] += 1
                self.pause = self.spec.mixed_stall_ms / 1e3
            if refusal := faults.unreadiness(self.spec, self.record, opcode):
                command.reply(*refusal)
            elif opcode in READS + WRITES:
                self.enqueue(command)
            elif opcode in FLUSHES:
                self.flushes.append(command)
                self.release_waiters()
            else:
                command.reply(*describe(self.spec, command.cdb, command.data))

    def enqueue(self, command: Command) -> None:
        layout = ">QI" if command.cdb[0] & 0x80 else ">IxH"
        command.lba, command.blocks = struct.unpack_from(layout, command.cdb, 2)
        command.arrived = time.monotonic()
        self.record.note_transfer(command)
        if self.record.transfers == self.spec.stall_at:
            self.pause = self.spec.stall_ms / 1e3
        if self.spec.hang_from <= command.lba / self.spec.capacity < self.spec.hang_to:
            self.record.events["hung"] += 1
        elif command.lba + command.blocks > self.spec.capacity:
            self.record.events["out_of_range"] += 1
            command.reply(*failure(ILLEGAL_REQUEST, 0x21))
        elif self.depth >= self.spec.task_set:
            self.record.events["task_set_full"] += 1
            command.reply(TASK_SET_FULL, b"")
        else:
            self.depth += 1
            self.record.depths[self.depth] += 1
            command.depth = self.depth
            self.queue.append(command)
            self.release_waiters()
            dirty = [(c.lba, c.blocks) for c in self.queue if c.answered]
            if command.answered and dirty.count((command.lba, command.blocks)) > 1:
                self.queue.remove(command)  # it overwrote blocks that were still in the cache
            self.wake.notify()

    def release_waiters(self) -> None:
        """Acknowledges flushes once nothing is dirty, and then the writes that fit in the cache."""
        dirty = [command.blocks for command in self.queue if command.answered]
        while self.flushes and not dirty:
            self.flushes.pop().reply(GOOD, b"")
        if self.flushes or not self.spec.wce:
            return
        room = self.spec.cache_kib * 1024 // self.spec.block
        for command in self.queue:
            forced = command.cdb[1] & 0x08 and not self.spec.ignore_fua
            if command.writes and not command.answered and not forced:
                dirty.append(command.blocks)
                if len(dirty) > self.spec.cache_segments or sum(dirty) > room:
                    return
                self.answer(command)

    def answer(self, command: Command) -> None:
        move = self.store if command.writes else self.load
        result = faults.error(self.spec, self.record, command) or move(command)
        command.answered = True
        self.depth -= 1
        command.reply(*result)

    def store(self, command: Command) -> Answer:
        if faults.loses(self.spec, self.record, command):
            return GOOD, b""
        size = self.spec.block
        for index in range(command.blocks):
            self.medium[command.lba + index] = command.data[index * size : (index + 1) * size]
            self.record.written.add(command.lba + index)
        return GOOD, b""

    def load(self, command: Command) -> Answer:
        blank = bytes(self.spec.block)
        blocks = range(command.lba, command.lba + command.blocks)
        data = b"".join(self.medium.get(lba, blank) for lba in blocks)
        return GOOD, faults.as_read(self.spec, self.record, command, data)

    # Moving the arm

    def streams(self, command: Command) -> bool:
        """Whether the command continues the last transfer without losing a turn."""
        if command.lba != self.head or command.writes != self.last_wrote:
            return False
        return not command.writes or command.arrived <= self.free_at

    def access_time(self, command: Command, now: float) -> float:
        if self.streams(command):
            read_ahead = 0.02  # seconds of the track that the buffer can hold
            return -min(now - self.free_at, read_ahead)
        distance = abs(command.lba - self.head)
        seek = 0.0
        if distance > self.per_track:
            span = self.spec.stroke_ms - self.spec.settle_ms
            seek = (self.spec.settle_ms + span * math.sqrt(distance / self.spec.capacity)) / 1e3
        return seek + (command.lba / self.per_track - (now + seek) / self.turn) % 1 * self.turn

    def transfer_time(self, command: Command) -> float:
        seconds = command.blocks / self.per_track * self.turn
        cliff = self.spec.write_cliff if command.writes else self.spec.read_cliff
        if self.streams(command) and 0 < cliff < command.depth:
            return seconds / self.spec.cliff_ratio
        return seconds

    def choose(self, now: float) -> Command:
        ready = [command for command in self.queue if command.arrived <= now]
        waiting = [command for command in ready if not command.answered]
        if waiting and 0 < self.spec.age_ms < (now - waiting[0].arrived) * 1e3:
            return waiting[0]
        cached = [command for command in ready if command.answered]
        choices = cached if cached and self.flushes else waiting[: self.spec.window] + cached
        return min(choices, key=lambda c: self.access_time(c, now))

    def run_arm(self) -> None:
        while True:
            with self.wake:
                self.wake.wait_for(lambda: self.queue)
                now = max(self.free_at, self.queue[0].arrived) + self.pause
                self.pause = 0.0
                command = self.choose(now)
                done = now + self.access_time(command, now) + self.transfer_time(command)
            time.sleep(max(0.0, done - time.monotonic()))
            with self.wake:
                self.head, self.free_at = command.lba + command.blocks, done
                self.last_wrote = command.writes
                self.queue.remove(command)
                if not command.answered:
                    self.answer(command)
                self.release_waiters()
