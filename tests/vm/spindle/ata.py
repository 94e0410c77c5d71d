"""The drive's ATA commands. To add one, give it a method and a row in COMMANDS."""
import struct
from functools import partial

from . import ata_pages, faults
from .ata_pages import LIMITS_LOG, NCQ_ERROR_LOG, PAGE, State
from .command import Command, Error, Kind
from .fis import ERR, READ_FPDMA, READY, SEND_FPDMA, SENSE_AVAILABLE, WRITE_FPDMA, Reply, Request
from .mechanism import Drive

DAMAGED_READ = 0x280100  # SError: UnrecovData, 10B8B and BadCRC
SMART_GOOD, SMART_FAILING = 0xC24F00, 0x2CF400
POLICIES = {0xD: Error.LIMIT_COMPLETES, 0xF: Error.LIMIT_ABORTS}

# A method returns None if it has left the answer to the mechanism.
Result = bytes | Reply | Error | None


class Firmware:
    def __init__(self, drive: Drive) -> None:
        self.drive, self.state = drive, State()
        self.halted = False  # after a queued command has failed, until log 10h is read
        self.asleep = False
        self.sense = (0, 0, 0)  # of the last unqueued command that failed

    def reset(self) -> None:
        self.drive.record.events["resets"] += 1
        self.drive.abort()
        self.state.resets += 1
        self.halted = self.asleep = False

    def accept(self, request: Request) -> None:
        self.drive.record.note_opcode(request.opcode)
        if self.drive.frozen or self.asleep or (self.halted and request.queued):
            return
        known = request.opcode in COMMANDS and (self.drive.spec.ncq_depth or not request.queued)
        result = COMMANDS[request.opcode](self, request) if known else Error.INVALID
        if result is not None:
            self.answer(request, result)

    def answer(self, request: Request, result: Result, lba: int = 0) -> None:
        if isinstance(result, Error):
            result = self.fail(request, result, lba)
        request.send(result if isinstance(result, Reply) else Reply(result))

    def fail(self, request: Request, error: Error, lba: int) -> Reply:
        sense = error.sense if self.drive.spec.reports_sense else (0, 0, 0)
        reply = Reply(b"", READY | ERR * bool(error.register) | SENSE_AVAILABLE * any(sense),
                      error.register, lba)
        if request.lba28:
            reply.lba, reply.device = lba & 0xFFFFFF, reply.device | lba >> 24 & 0xF
        if error is Error.MEDIUM:
            self.state.pending_sectors.add(lba)
        if error is Error.CRC:
            self.state.crc_errors += 1
            # The receiver finds the damage: the drive in a write, the adapter in a read.
            reply.serror = 0 if request.data else DAMAGED_READ
        if not request.queued:
            self.sense = sense
        elif not error.register:
            self.state.success_sense[request.tag] = sense
        else:
            self.drive.record.events["aborted_with_another"] += self.drive.depth
            self.drive.abort()
            self.halted = True
            self.state.ncq_error = ata_pages.ncq_error(request, reply, sense)
        return reply

    # The medium

    def submit(self, request: Request, kind: Kind, keep_data: bool = True, **fields) -> Result:
        def reply(result: bytes | Error) -> None:
            bad = faults.bad_block(self.drive.spec, command) if result is Error.MEDIUM else None
            self.answer(request, result if keep_data or isinstance(result, Error) else b"",
                        command.lba if bad is None else bad)

        command = Command(kind, reply, data=request.data, **fields)
        command.priority = request.queued and request.count >> 14 == 2
        return None if self.drive.submit(command) else Error.ABORTED

    def limit(self, kind: Kind, descriptor: int) -> dict[str, object]:
        """The least of a descriptor's limits, and its policy. Any one ends a command's wait."""
        if not self.state.limits_enabled or not descriptor or self.drive.spec.cdl_ignored:
            return {}
        at = (288 if kind is Kind.WRITE else 64) + 32 * (descriptor - 1)
        policies, active, inactive, guideline = struct.unpack_from(
            "<3I4xI", ata_pages.limits_log(self.drive.spec, self.state), at)
        limits = (active, policies >> 4), (inactive, policies >> 8), (guideline, policies)
        microseconds, policy = min((pair for pair in limits if pair[0]), default=(0, 0))
        return {"limit": microseconds / 1e6, "at_limit": POLICIES.get(policy & 0xF)}

    def transfer_queued(self, request: Request, kind: Kind) -> Result:
        return self.submit(request, kind, lba=request.lba, blocks=request.features or 2**16,
                           fua=request.device & 0x80 > 0, **self.limit(kind, request.auxiliary & 7))

    def transfer_48(self, request: Request, kind: Kind, **fields) -> Result:
        return self.submit(request, kind, lba=request.lba, blocks=request.count or 2**16,
                           **fields, **self.limit(kind, request.features & 7))

    def transfer_28(self, request: Request, kind: Kind, **fields) -> Result:
        request.lba28 = True
        lba = request.lba & 0xFFFFFF | (request.device & 0xF) << 24
        return self.submit(request, kind, lba=lba, blocks=request.count & 0xFF or 2**8, **fields)

    def flush(self, request: Request) -> Result:
        return self.submit(request, Kind.FLUSH)

    def trim(self, request: Request) -> Result:
        if request.queued:
            valid = (self.drive.spec.trim == "queued" and request.auxiliary & 1 and
                     not request.count & 0x1F00)
        else:
            valid = self.drive.spec.trim != "none" and request.features & 1
        pages = request.features if request.queued else request.count
        if not valid or not 0 < pages <= ata_pages.TRIM_PAGES or len(request.data) != pages * PAGE:
            return Error.INVALID
        ranges = tuple((entry & 2**48 - 1, entry >> 48)
                       for (entry,) in struct.iter_unpack("<Q", request.data) if entry >> 48)
        if request.queued:
            self.drive.seen.add("trim")
        return self.submit(request, Kind.TRIM, lba=ranges[0][0] if ranges else 0, ranges=ranges,
                           queued=request.queued)

    # Identity, logs and health

    def identify(self, _: Request) -> Result:
        return ata_pages.identify(self.drive.spec, self.state)

    def read_log(self, request: Request) -> Result:
        address, first = request.lba & 0xFF, request.lba >> 8 & 0xFF | request.lba >> 24 & 0xFF00
        log = ata_pages.logs(self.drive.spec, self.state).get(address, b"")
        if not request.count or (first + request.count) * PAGE > len(log):
            return Error.INVALID
        if address == NCQ_ERROR_LOG:
            self.halted = False
        if address == ata_pages.SUCCESS_SENSE_LOG:
            self.state.success_sense.clear()
        return log[first * PAGE : (first + request.count) * PAGE]

    def write_log(self, request: Request) -> Result:
        if not self.drive.spec.cdl or request.lba != LIMITS_LOG or len(request.data) != PAGE:
            return Error.INVALID
        self.state.limits = request.data
        return b""

    def request_sense(self, _: Request) -> Result:
        return Reply(status=READY | SENSE_AVAILABLE, lba=int.from_bytes(bytes(self.sense), "big"))

    def smart(self, request: Request) -> Result:
        spec, feature = self.drive.spec, request.features & 0xFF
        if spec.smart == "none" or request.lba & 0xFFFF00 != SMART_GOOD:
            return Error.INVALID
        self.drive.spin_up()
        if feature == 0xD0:
            self.drive.seen.add("smart")
        if feature == 0xDA:
            return Reply(lba=SMART_FAILING if spec.smart == "failing" else SMART_GOOD)
        if feature == 0xD5:
            return ata_pages.smart_logs(spec).get(request.lba & 0xFF, Error.INVALID)
        return {0xD0: ata_pages.smart_data(spec, self.state), 0xD1: ata_pages.smart_thresholds(),
                0xD8: b""}.get(feature, Error.INVALID)

    # Settings and power

    def set_features(self, request: Request) -> Result:
        transfer_mode, cache_on, limits, cache_off = 0x03, 0x02, 0x0D, 0x82
        feature = request.features & 0xFF
        if feature in (cache_on, cache_off):
            self.drive.spec.wce = int(feature == cache_on)
        elif feature == limits and self.drive.spec.cdl:
            self.state.limits_enabled = request.count & 3 == 1
        elif feature != transfer_mode:
            return Error.INVALID
        return b""

    def check_power_mode(self, _: Request) -> Result:
        return Reply(count=0x00 if self.drive.standby else 0xFF)

    def idle(self, _: Request) -> Result:
        self.drive.spin_up()
        return b""

    def standby(self, _: Request, sleep: bool = False) -> Result:
        """A drive that sleeps answers nothing until it is reset."""
        self.drive.standby, self.asleep = True, sleep
        return b""


COMMANDS = {
    0x06: Firmware.trim,  # DATA SET MANAGEMENT
    0x0B: Firmware.request_sense,
    0x20: partial(Firmware.transfer_28, kind=Kind.READ),  # READ SECTORS
    0x24: partial(Firmware.transfer_48, kind=Kind.READ),
    0x25: partial(Firmware.transfer_48, kind=Kind.READ),  # READ DMA EXT
    0x2F: Firmware.read_log,
    0x30: partial(Firmware.transfer_28, kind=Kind.WRITE),  # WRITE SECTORS
    0x34: partial(Firmware.transfer_48, kind=Kind.WRITE),
    0x35: partial(Firmware.transfer_48, kind=Kind.WRITE),  # WRITE DMA EXT
    0x3D: partial(Firmware.transfer_48, kind=Kind.WRITE, fua=True),
    0x3F: Firmware.write_log,
    0x40: partial(Firmware.transfer_28, kind=Kind.READ, keep_data=False),  # READ VERIFY SECTORS
    0x42: partial(Firmware.transfer_48, kind=Kind.READ, keep_data=False),
    0x47: Firmware.read_log,  # by DMA
    0x57: Firmware.write_log,  # by DMA
    READ_FPDMA: partial(Firmware.transfer_queued, kind=Kind.READ),
    WRITE_FPDMA: partial(Firmware.transfer_queued, kind=Kind.WRITE),
    SEND_FPDMA: Firmware.trim,
    0xB0: Firmware.smart,
    0xC8: partial(Firmware.transfer_28, kind=Kind.READ),  # READ DMA
    0xCA: partial(Firmware.transfer_28, kind=Kind.WRITE),  # WRITE DMA
    0xE0: Firmware.standby,
    0xE1: Firmware.idle,
    0xE2: Firmware.standby,
    0xE3: Firmware.idle,
    0xE5: Firmware.check_power_mode,
    0xE6: partial(Firmware.standby, sleep=True),
    0xE7: Firmware.flush,
    0xEA: Firmware.flush,
    0xEC: Firmware.identify,
    0xEF: Firmware.set_features,
}
