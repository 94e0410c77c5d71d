"""`diagnose` on saved logs. tests/vm has it on a running kernel."""
import gzip
import itertools
import json
import random

import made_logs as made
from harness import SEED_OFFSET, PROGRAM, Case


class Diagnose(Case):
    def disks(self, log, *words, status=1):
        (self.folder / "log").write_bytes(
            log if isinstance(log, bytes) else made.stamped(log).encode())
        done = self.tagdepth("diagnose", "--log=log", "--json", *words, status=status)
        return json.loads(done.stdout)["disks"]

    def first_causes(self, log, *words):
        return {(disk["name"], disk["block"]): disk["causes"] and disk["causes"][0]["cause"]
                for disk in self.disks(log, *words)}

    def test_each_fault_gets_its_cause(self):
        for name, (cause, confidence, log) in made.FAULTS.items():
            with self.subTest(name):
                causes = self.disks(log)[0]["causes"]
                self.assertEqual((causes[0]["cause"], causes[0]["confidence"]), (cause, confidence))
                for each in causes:
                    self.assertTrue(each["evidence"] and each["next"])
                    if each["cause"] == "queuing" and name != "known pair":
                        self.assertEqual(each["confidence"], "possible")

    def test_harmless_messages_accuse_nothing(self):
        for name, log in made.HARMLESS.items():
            with self.subTest(name):
                self.assertFalse(any(disk["causes"] for disk in self.disks(log, status=0)))

    def test_every_form_gives_the_same_answer(self):
        for name in "known pair", "bad cable", "impatient monitor", "uas", "adapter firmware":
            log = made.FAULTS[name][2]
            expected = self.disks(log)
            for form, text in made.forms(log).items():
                with self.subTest(name, form=form):
                    self.assertEqual(self.disks(text), expected)

    def test_a_log_may_be_wrapped_at_any_width(self):
        chance = random.Random(1 + SEED_OFFSET)
        for name, (_, _, log) in made.FAULTS.items():
            expected = self.first_causes(log)
            # Width 62 breaks a PCI class and a firmware revision.
            for words, width in ((True, chance.randrange(48, 100)),
                                 (False, chance.randrange(48, 100)), (False, 62)):
                with self.subTest(name, width=width, words=words):
                    text = made.wrapped(made.stamped(log), width, ">> ", words)
                    self.assertEqual(self.first_causes(text.encode()), expected)

    def test_what_grep_leaves_is_enough(self):
        for name, word in [("bad sector", "ata3"), ("bad sector", "error"), ("bad cable", "SError"),
                           ("waking link", "ata1"), ("queued TRIM", "FPDMA")]:
            cause, _, log = made.FAULTS[name]
            with self.subTest(name, word=word):
                kept = [line for line in "\n".join(log).splitlines() if word in line]
                self.assertEqual(list(self.first_causes(kept).values()), [cause])

    def test_a_long_log_is_read_across_its_buffers(self):
        [disk] = self.disks(made.exception(3, "unc", count=1) * 3000)
        self.assertIn("3000 times", disk["causes"][0]["evidence"][0])

    def test_says_when_queuing_is_not_the_cause(self):
        timeouts = made.exception(1, "timeout")
        for answer, log in [("possible", timeouts),
                            ("no", timeouts + made.exception(1, "timeout", "READ DMA EXT")),
                            ("no", made.FAULTS["bad sector"][2]),
                            ("no", made.FAULTS["bad cable"][2]),
                            ("no", made.FAULTS["usb-storage"][2]),
                            ("unlikely", made.FAULTS["waking link"][2]),
                            ("possible", made.exception(1, "bus", serror="Handshk"))]:
            self.assertEqual(self.disks(log)[0]["queuing"], answer, log)
        text = self.tagdepth("diagnose", "--log=-", status=1,
                             input=made.stamped(made.FAULTS["bad sector"][2])).stdout
        self.assertRegex(text, r"ata3.00: media\nQueuing +not the cause")

    def test_interleaved_ports_keep_their_own_causes(self):
        media = made.exception(3, "unc", count=2, lba=4096,
                               inside=made.failed_read("7:0:0:0", "sdb", 4096)[2:])
        link = made.exception(4, "bus", count=2, serror="BadCRC",
                              inside=made.failed_read("9:0:0:0", "sdc")[2:3])
        log = [message for pair in itertools.zip_longest(media, link) for message in pair
               if message]
        self.assertEqual(self.first_causes(log),
                         {("ata3.00", "sdb"): "media", ("ata4.00", "sdc"): "link"})

    def test_a_result_line_finds_its_port(self):
        """The line that says how a command ended does not name its device."""
        timeouts, media = ("\n".join(made.exception(port, ending, count=1)).splitlines()[:4]
                           for port, ending in [(1, "timeout"), (2, "unc")])
        expected = {("ata1.00", None): "power-management", ("ata2.00", None): "media"}
        for order in (timeouts, media), (media, timeouts):
            self.assertEqual(self.first_causes([line for pair in zip(*order) for line in pair]),
                             expected)
        log = "\n".join(made.exception(1, "bus", serror="BadCRC") + made.exception(2, "unc"))
        self.assertEqual(self.first_causes([line for line in log.splitlines() if "rror" in line]),
                         {("ata1.00", None): "link", ("ata2.00", None): "media"})

    def test_later_errors_are_another_disks_unless_the_drive_was_lost(self):
        first, later = made.exception(1, "timeout"), made.failed_read("0:0:0:0", "sda", lba=8)
        self.assertEqual(self.first_causes(first + later),
                         {("ata1.00", None): "queuing", ("sda", "sda"): "unknown"})
        self.assertEqual(list(self.first_causes(first + ["ata1.00: disabled"] + later)),
                         [("ata1.00", "sda")])
        timed_out = made.failed_read("0:0:0:0", "sda", lba=8, host="DID_TIME_OUT")
        self.assertEqual(list(self.first_causes(first + timed_out)), [("ata1.00", "sda")])

    def test_boot_messages_name_the_disks(self):
        log = made.boot("SAME", "SAME", "OTHER") + made.exception(2, "unc")
        self.assertEqual(self.first_causes(log), {
            ("ata2.00", "sdb"): "media", ("ata1.00", "sda"): [], ("ata3.00", "sdc"): []})
        self.assertEqual(self.first_causes(log, "ata2"), {("ata2.00", "sdb"): "media"})
        self.assertEqual(len(self.disks(log, "ata1.00", status=0)), 1)
        self.assertIn("ata7: is not a disk in the log",
                      self.tagdepth("diagnose", "--log=log", "ata7", status=2).stderr)

    def test_a_new_drive_does_not_inherit_errors(self):
        old, new = self.disks(made.boot("OLD") + made.exception(1, "unc") + made.boot("NEW"))
        self.assertEqual((old["model"], old["causes"][0]["cause"]), ("OLD F1", "media"))
        self.assertEqual((new["model"], new["causes"]), ("NEW F1", []))

    def test_a_drive_that_comes_back_keeps_its_record(self):
        log = (made.boot("OLD") + made.exception(1, "unc") + made.boot("NEW")) * 100
        old, _ = self.disks(log)
        self.assertIn("100 times", old["causes"][0]["evidence"][0])

    def test_advice_names_the_disk_and_its_bridge(self):
        for name, advice in [("uas", "usb-storage.quirks=1234:abcd:u"),
                             ("queued TRIM", "libata.force=1.00:noncqtrim"),
                             ("link policy", "scsi_host/host2/link_power_management_policy"),
                             ("known pair", "echo 1 > /sys/block/sda/device/queue_depth")]:
            self.assertIn(advice, self.disks(made.FAULTS[name][2])[0]["causes"][0]["next"])

    def test_the_log_reaches_no_terminal_or_command(self):
        log = made.boot("A\033]0;x\007\x9b$(reboot)") + made.exception(1, "unc")
        done = self.tagdepth("diagnose", "--log=-", status=1,
                             input=made.stamped(log, "Jan 1 00:00:00 secret-host kernel: "))
        self.assertRegex(done.stdout, r"\A[ -~\n]*\Z")
        self.assertNotIn("secret-host", done.stdout)
        self.assertEqual(done.stdout.count("reboot"), 1)

    def test_what_is_no_log_is_refused(self):
        files = {"empty": b"", "prose": b"Dear maintainer, my disk fails.\n",
                 "packed": gzip.compress(made.stamped(made.boot("DISK")).encode()),
                 "many": made.stamped(f"ata{port}: EH complete" for port in range(9000)).encode()}
        for name, data in files.items():
            (self.folder / name).write_bytes(data)
        for name, reason in [("empty", "it is empty"), ("prose", "is not a kernel log"),
                             ("packed", "zcat"), ("many", "more than 8192 devices"),
                             (PROGRAM, "not text"), ("/dev/zero", "is a device"),
                             (".", "Is a directory"), ("absent", "No such file")]:
            done = self.tagdepth("diagnose", "--log", name, status=2)
            self.assertIn(reason, done.stderr)
            self.assertFalse(done.stdout)

    def test_a_healthy_drive_is_clear(self):
        [disk] = json.loads(self.tagdepth("diagnose", "sim:sata", "--json").stdout)["disks"]
        self.assertEqual(disk["causes"], [])
        self.assertIn("GOOD", disk["health"])
