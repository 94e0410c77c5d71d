"""Kernel logs made up from the kernel's format strings, and the forms in which people paste them.

A log is a list of messages. A message with a line break is one that the kernel prints at once.
"""
import textwrap

SERROR = {"UnrecovData": 8, "HostInt": 11, "PHYRdyChg": 16, "CommWake": 18, "10B8B": 19,
          "BadCRC": 21, "Handshk": 22, "DevExch": 26}
OPCODES = {"READ FPDMA QUEUED": 0x60, "WRITE FPDMA QUEUED": 0x61, "SEND FPDMA QUEUED": 0x64,
           "READ DMA EXT": 0x25, "FLUSH CACHE EXT": 0xEA, "SMART": 0xB0}
# Emask, its words, and the status and error registers.
ENDINGS = {"timeout": (0x4, "timeout", "40/00"), "bus": (0x10, "ATA bus error", "40/00"),
           "unc": (0x409, "media error", "41/40"), "icrc": (0x410, "ATA bus error", "41/84"),
           "abort": (0x1, "device error", "41/04"), "host": (0x20, "host bus error", "40/00")}


def exception(port, ending, command="READ FPDMA QUEUED", count=3, serror="", lba=0x1234560,
              sectors=8, inside=()):
    """One round of libata's error handling. SCSI's messages come `inside` it."""
    emask, words, registers = ENDINGS[ending]
    queued, name = "FPDMA" in command, f"ata{port}.00"
    bits = sum(1 << SERROR[flag] for flag in serror.split())
    log = [f"{name}: exception Emask {emask & 0x30:#x} SAct {(1 << count) - 1 if queued else 0:#x}"
           f" SErr {bits:#x} action {'0x0' if ending in ('unc', 'abort') else '0x6 frozen'}"]
    log += [f"ata{port}: SError: {{ {serror} }}"] if serror else []
    for tag in range(count if queued else 1):
        at = (lba + tag * 4096).to_bytes(6, "little")
        low, high = (f"{half:02x}:00" if queued else f"00:{half:02x}"
                     for half in (sectors & 255, sectors >> 8))
        taskfile = f"{low}:{at[:3].hex(':')}/{high}:{at[3:].hex(':')}/40"
        log += [f"{name}: failed command: {command}",
                f"{name}: cmd {OPCODES[command]:02x}/{taskfile} tag {tag} dma {sectors * 512} in\n"
                f"         res {registers}:00:00:00:00/00:00:00:00:00/00 "
                f"Emask {emask:#x} ({words})"]
        log += [f"{name}: error: {{ {ending.upper()} }}"] if ending in ("unc", "icrc") else []
    return [*log, f"ata{port}: hard resetting link", *inside, f"ata{port}: EH complete"]


def sd(address, block, *messages):
    return [f"sd {address}: [{block}] tag#7 {message}" for message in messages]


def read_cdb(lba):
    return f"CDB: Read(10) 28 00 {lba.to_bytes(4, 'big').hex(' ')} 00 00 08 00"


def failed_read(address, block, lba=0x1234560, key="Aborted Command", host="DID_OK"):
    return [*sd(address, block, f"FAILED Result: hostbyte={host} driverbyte=DRIVER_OK cmd_age=3s",
                f"Sense Key : {key} [current]", read_cdb(lba)),
            f"I/O error, dev {block}, sector {lba} op 0x0:(READ) flags 0x0 phys_seg 1 prio class 2"]


def task_abort(address, block, cdb=read_cdb(64), timeout=30000):
    return [f"sd {address}: attempting task abort!scmd(0x00000000aa55aa55), outstanding for "
            f"{timeout + 400} ms & timeout {timeout} ms", *sd(address, block, cdb),
            f"sd {address}: task abort: SUCCESS scmd(0x00000000aa55aa55)"]


def uas_abort(host, block, cdb=read_cdb(64)):
    return [*sd(f"{host}:0:0:0", block, "uas_eh_abort_handler 0 uas-tag 2 inflight: CMD IN", cdb),
            f"scsi host{host}: uas_eh_device_reset_handler start",
            "usb 2-3: reset SuperSpeed USB device number 5 using xhci_hcd",
            f"scsi host{host}: uas_eh_device_reset_handler success"]


def boot(*models, adapter="8086:a352", policy=0):
    """Disks on ata1 and up, as sda and up. They are identified in reverse, and ata9 is empty."""
    ports = list(enumerate(models, 1))
    log = ["Linux version 6.1.0 (builder@example.org)",
           f"pci 0000:00:17.0: [{adapter}] type 00 class 0x010601",
           "ahci 0000:00:17.0: AHCI 0001.0301 32 slots 9 ports 6 Gbps 0x1ff impl SATA mode"]
    log += [f"ata{port}: SATA max UDMA/133 abar m2048@0xa0000000 irq 30 lpm-pol {policy}"
            for port, _ in ports]
    log += ["ata9: SATA link down (SStatus 0 SControl 300)"]
    log += [f"ata{port}.00: ATA-10: {model}, F1, max UDMA/133" for port, model in ports[::-1]]
    for port, model in ports:
        log += [f"scsi {port + 1}:0:0:0: Direct-Access     ATA      {model[:16]} F1 PQ: 0 ANSI: 5",
                f"sd {port + 1}:0:0:0: [sd{chr(96 + port)}] Attached SCSI disk"]
    return log


def usb_disk(host, block, driver="uas"):
    return ["usb 2-3: New USB device found, idVendor=1234, idProduct=abcd, bcdDevice= 1.00",
            f"scsi host{host}: {driver}",
            f"scsi {host}:0:0:0: Direct-Access     Example  Enclosure        0    PQ: 0 ANSI: 6",
            f"sd {host}:0:0:0: Power-on or device reset occurred",
            f"sd {host}:0:0:0: [{block}] Attached SCSI disk"]


SMART_READ = "CDB: ATA command pass through(16) 85 08 0e 00 d0 00 01 00 00 00 4f 00 c2 00 b0 00"
CAPTIVE_TEST = "CDB: ATA command pass through(16) 85 06 0c 00 d4 00 00 00 81 00 4f 00 c2 00 b0 00"


def pass_through(outstanding, emask, name, size=4096, block=1000):
    return [f"tagdepth: ata2.00: pass-through command 0x60 of {size} bytes at block {block} failed "
            f"with {outstanding} outstanding, Emask {emask:#x} ({name})"]


# Each has the first cause of its first disk, with that cause's confidence.
FAULTS = {
    "bad sector": ("media", "certain", exception(3, "unc", count=1, serror="CommWake")),
    "aborts of a reread block": ("queuing", "possible", pass_through(16, 1, "device error") * 2),
    "bad sector on SAS": ("media", "certain", failed_read("0:0:4:0", "sde", key="Medium Error")),
    "aborts at one address": ("media", "likely", exception(1, "abort", count=1) * 2
                              + exception(1, "abort", "READ DMA EXT")),
    "bad cable": ("link", "likely", exception(2, "bus", serror="UnrecovData 10B8B BadCRC")),
    "ICRC": ("link", "likely", exception(2, "icrc", "READ DMA EXT")),
    "loose plug": ("link", "likely", exception(2, "bus", serror="HostInt PHYRdyChg DevExch")),
    "link behind a SAS adapter": ("link", "likely", [
        "mpt3sas_cm0: log_info(0x31110d00): originator(PL), code(0x11), sub_code(0x0d00)",
        *failed_read("0:0:4:0", "sde", host="DID_SOFT_ERROR")]),
    "waking link": ("power-management", "likely", exception(1, "timeout", serror="CommWake")),
    "link policy": ("power-management", "possible", boot("DISK", policy=3)
                    + exception(1, "timeout")),
    "impatient monitor": ("power-management", "likely",
                          task_abort("0:0:4:0", "sde", SMART_READ, 2000)),
    "queued time-outs": ("queuing", "possible", exception(1, "timeout")),
    "known pair": ("queuing", "likely", boot("Samsung SSD 860 EVO 1TB", adapter="1002:4391")
                   + exception(1, "icrc")),
    "known model on another adapter": ("link", "likely", boot("Samsung SSD 860 EVO 1TB")
                                       + exception(1, "icrc")),
    "queued TRIM": ("queued-trim", "likely", exception(1, "timeout", "SEND FPDMA QUEUED")
                    + exception(1, "timeout")),
    "TRIM as a bystander": ("queuing", "possible", exception(1, "timeout", "SEND FPDMA QUEUED")
                            + exception(1, "timeout") * 12),
    "large command": ("transfer-size", "likely", exception(1, "timeout", sectors=8192)
                      + exception(1, "timeout", count=1, sectors=8192)),
    "uas": ("bridge", "likely", usb_disk(6, "sdc") + uas_abort(6, "sdc")),
    "usb-storage": ("bridge", "possible", usb_disk(6, "sdc", "usb-storage 2-3:1.0")
                    + ["usb 2-3: reset high-speed USB device number 5 using xhci_hcd"] * 3),
    "dead USB controller": ("adapter", "likely", uas_abort(6, "sdc")
                            + ["xhci_hcd 0000:05:00.0: HC died; cleaning up"]),
    "host bus": ("adapter", "likely", exception(4, "host")),
    "IOMMU": ("adapter", "likely", boot("DISK") + [
        "DMAR: [DMA Write] Request device [00:17.1] fault addr fffe0000 [fault reason 02]",
        *exception(1, "timeout")]),
    "adapter firmware": ("adapter", "likely", task_abort("0:0:4:0", "sde")
                         + ["mpt3sas_cm0: fault_state(0x5862)!"]),
    "a whole shelf": ("adapter", "likely", [line for disk in range(4) for line in
                                            task_abort(f"0:0:{disk}:0", "sd" + "abcd"[disk])]),
    "every port": ("adapter", "likely", boot("DISK", "DISK") + exception(1, "timeout")
                   + exception(2, "timeout")),
    "captive self-test": ("unknown", "likely", uas_abort(6, "sdc", CAPTIVE_TEST)),
    "only the result": ("unknown", "possible", failed_read("0:0:0:0", "sda")[-1:]),
    "pass-through at a bad sector": ("media", "certain", pass_through(1, 0x9, "media error")),
    "pass-through on a bad cable": ("link", "likely", pass_through(8, 0x10, "ATA bus error")),
    "pass-through aborted": ("queuing", "possible", pass_through(16, 0x1, "device error")
                             + pass_through(16, 0x1, "device error", block=2000)),
    "pass-through aborted at one address": (
        "media", "possible",
        pass_through(16, 1, "device error") + pass_through(1, 1, "device error")),
    "large pass-through": ("transfer-size", "likely", pass_through(1, 0x4, "timeout", 4 << 20)),
    "pass-through timed out": ("queuing", "possible", pass_through(16, 0x4, "timeout")),
}

HARMLESS = {
    "boot": boot("DISK", "Samsung SSD 860 EVO 1TB", "WDC WD60EFAX-68SHWN0", policy=3),
    "hot-plugging": [
        "ata5: exception Emask 0x10 SAct 0x0 SErr 0x40d0000 action 0xe frozen",
        "ata5: irq_stat 0x00400040, connection status changed",
        "ata5: SError: { PHYRdyChg CommWake 10B8B DevExch }", "ata5: hard resetting link",
        "ata5: SATA link down (SStatus 0 SControl 300)",
        "ata5: limiting SATA link speed to 1.5 Gbps", "ata5.00: disabled", "ata5: EH complete",
        "sd 4:0:0:0: [sdd] Synchronize Cache(10) failed: Result: hostbyte=DID_BAD_TARGET"],
    "resuming": usb_disk(6, "sdc") + [
        "PM: suspend entry (deep)", "ata1: link is slow to respond, please be patient (ready=0)",
        "ata2: exception Emask 0x10 SAct 0x0 SErr 0x4040000 action 0xe frozen",
        "usb 2-3: reset SuperSpeed USB device number 5 using xhci_hcd", "PM: suspend exit"] * 12,
    "a query that the drive lacks": exception(1, "abort", "SMART") + sd(
        "6:0:0:0", "sdc", "FAILED Result: hostbyte=DID_ERROR driverbyte=DRIVER_SENSE",
        "Sense Key : Hardware Error [current]", SMART_READ),
    "a scratched DVD": ["ata2.00: ATAPI: EXAMPLE DVD, 1.0, max UDMA/100", *exception(2, "timeout"),
                        "sr 1:0:0:0: [sr0] tag#3 Sense Key : Medium Error [current]",
                        "I/O error, dev sr0, sector 64 op 0x0:(READ)"],
    "an empty card reader": sd("7:0:0:0", "sdf", "Add. Sense: Medium not present")
    + failed_read("7:0:0:0", "sdf", key="Not Ready"),
    "other devices": boot("DISK") + [
        "amdgpu 0000:09:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0001 address=0x0]",
        "DMAR: [DMA Read] Request device [00:02.0] fault addr 0 [fault reason 06]",
        "I/O error, dev fd0, sector 0 op 0x0:(READ)", "xhci_hcd 0000:3a:00.0: HC died; cleaning up",
        "mpt3sas_cm0: log_info(0x30030101): originator(IOP), code(0x03), sub_code(0x0101)",
        "app[7]: error: { code: UNCAUGHT }",
        *["usb 1-7: reset full-speed USB device number 3 using xhci_hcd"] * 5],
}


def stamped(log, prefix="[{:12.6f}] "):
    return "".join(prefix.format(100 + number / 7) + message + "\n"
                   for number, message in enumerate(log))


def wrapped(text, width, quote="", words=True):
    """As mail does between words, or without `words` as a terminal does."""
    return "".join(quote + piece + "\n" for line in text.splitlines() for piece in (
        textwrap.wrap(line, width, break_on_hyphens=False) if words
        else [line[at:at + width] for at in range(0, len(line), width)]))


def forms(log):
    """The same log as each tool prints it, and as it is saved or sent."""
    dmesg, syslog = stamped(log), "Mar  7 08:24:28 secret-host kernel: "
    texts = {
        "dmesg -t": stamped(log, ""),
        "dmesg -T": stamped(log, "[木 1月  4 23:12:54 2024] "),
        "dmesg -x": stamped(log, "kern  :err   : [{:12.6f}] "),
        "kmsg": stamped([each.replace("\n", "\\x0a") for each in log], "3,77,{:.0f},-;"),
        "journalctl": stamped(log, syslog),
        "syslog": stamped([each.replace("\n", "#012") for each in log], syslog + "[{:.6f}] "),
        "grep -n": "".join(f"kern.log:{number}:{line}\n"
                           for number, line in enumerate(dmesg.splitlines())),
        "colours": stamped([each.replace(": ", ": \033[0m\033[31m", 1) + "\033[0m" for each in log],
                           "\033[32m[{:12.6f}] \033[0m\033[33m"),
        "mail": "Any idea?\n\n" + wrapped(stamped(log, syslog), 68, "> > "),
        "terminal": wrapped(dmesg, 80, words=False),
        "one paragraph": dmesg.replace("\n", " "),
        "no-break spaces": dmesg.replace(" ", "\xa0"),
        "Markdown": dmesg.replace("[", "\\[").replace("_", "\\_"),
        "CRLF": dmesg.replace("\n", "\r\n"),
    }
    russian = stamped(log, "[Чт янв  4 23:12:54 2024] ")
    return {name: text.encode() for name, text in texts.items()} | {
        encoding: russian.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be")}
