"""What really reached the drive."""
from collections import Counter

from .scsi import Command


class Record:
    def __init__(self) -> None:
        self.opcodes: Counter[str] = Counter()
        self.depths: Counter[int] = Counter()
        self.events: Counter[str] = Counter()
        self.written: set[int] = set()
        self.transfers = self.writes = self.highest_lba = 0
        self.alignment = 0  # a bit for each that is set in any address or length

    def note_command(self, cdb: bytes) -> None:
        self.opcodes[f"{cdb[0]:02x}"] += 1
        if cdb[0] in (0x15, 0x55) and cdb[1] & 1:
            self.events["mode_select_saved"] += 1

    def note_transfer(self, command: Command) -> None:
        self.transfers += 1
        self.writes += command.writes
        self.highest_lba = max(self.highest_lba, command.lba)
        if command.writes:
            self.alignment |= command.lba | command.blocks

    def summary(self, medium: dict[int, bytes]) -> dict[str, object]:
        return {
            "opcodes": self.opcodes,
            "arrivals_by_depth": dict(sorted(self.depths.items())),
            "events": self.events,
            "writes": self.writes,
            "highest_lba": self.highest_lba,
            "blocks_changed": sum(any(medium[lba]) for lba in self.written),
            "written_range": [min(self.written), max(self.written)] if self.written else None,
            "write_alignment": self.alignment & -self.alignment,
        }
