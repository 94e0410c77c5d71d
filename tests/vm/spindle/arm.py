"""Where an actuator is, and how long it takes over a command."""
import math

from .command import Command, Kind
from .faults import bad_block
from .spec import Spec


class Arm:
    def __init__(self) -> None:
        self.head, self.free_at, self.last_wrote = 0, 0.0, False
        self.pause = 0.0  # before its next move

    def streams(self, command: Command) -> bool:
        """Whether the command continues the last transfer without losing a turn."""
        if command.lba != self.head or command.writes != self.last_wrote:
            return False
        return not command.writes or command.arrived <= self.free_at

    def access_time(self, spec: Spec, command: Command, now: float) -> float:
        if command.kind is Kind.TRIM:
            return spec.trim_ms / 1e3
        if self.streams(command):
            read_ahead = 0.02  # seconds of the track that the buffer can hold
            return -min(now - self.free_at, read_ahead)
        if spec.flash_ms:
            return spec.flash_ms / 1e3
        distance, seek = abs(command.lba - self.head), 0.0
        if distance > spec.per_track:
            span = spec.stroke_ms - spec.settle_ms
            seek = (spec.settle_ms + span * math.sqrt(distance / spec.capacity)) / 1e3
        return seek + (command.lba / spec.per_track - (now + seek) / spec.turn) % 1 * spec.turn

    def transfer_time(self, spec: Spec, command: Command) -> float:
        seconds = command.blocks / spec.per_track * spec.turn + spec.overhead_us / 1e6
        if spec.bad_ms and bad_block(spec, command) is not None:
            return seconds + spec.bad_ms / 1e3
        cliff = spec.write_cliff if command.writes else spec.read_cliff
        if self.streams(command) and 0 < cliff < command.depth:
            return seconds / spec.cliff_ratio
        return seconds

    def finish(self, command: Command, when: float) -> None:
        self.free_at = when
        if command.kind is not Kind.TRIM:
            self.head, self.last_wrote = command.lba + command.blocks, command.writes
