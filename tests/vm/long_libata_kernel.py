"""What docs/development.md says of libata, and the simulator assumes."""
from harness import BRISK, Case, Drive, Step, steps
from hunts import READS_SENSE

READ = "sg_raw -r 512 -o /dev/null /dev/sg0"
PLAIN, FORCED = "28 00 00 10 00 00 00 00 01 00", "28 08 00 10 00 00 00 00 01 00"
FPDMA = "85 19 0d 00 01 00 00 00 00 00 00 00 10 40 60 00"
BAD = dict(bad_from=0.5, bad_to=0.6)
REFUSED = "5"


def fpdma(flags="0d", count="01"):
    return f"85 19 {flags} 00 {count} 00 00 00 00 00 00 00 00 40 60 00"


def counted(script, **faults):
    """On a drive that libata has just met, says how far each of the kernel's counters rose.

    A probe leaves an entry "Unknown" in the error ring, so those above it are new.
    """
    return ("replug 0", Step(f"""
        cd $(sysfs 0); for name in done err tmo; do declare $name=$(<io${{name}}_cnt); done
        {script}; sleep 0.5
        for name in done err tmo; do echo $name=$(( $(<io${{name}}_cnt) - ${{!name}} )); done
        echo ring=$(sed '/Unknown/Q; s/.*]//' ../../../link*/dev*/ata_device/*/ering)""", **faults))


def beside_a_failure(cdb, **faults):
    """The arm stands still until both commands are in the drive, and the first then fails."""
    return counted(f"""{READ} {PLAIN} 2>/dev/null & await '(( $(<device_busy) ))'
                       {READ} {cdb}; echo other=$?; wait""", spin_up_ms=1500, window=1, **faults)


def failures(count, cdb, **faults):
    return counted(f"for try in $(seq {count}); do {READ} {cdb} 2>/dev/null; done", **faults)


class Libata(Case):
    disks = [Drive("libata", gigabytes=1, **BRISK), Drive("libata", serial="SENSE", autosense=1)]

    @steps(*beside_a_failure(fpdma(), **BAD), *beside_a_failure(fpdma(flags="2d"), **BAD))
    def test_a_failure_aborts_the_others_and_libata_sends_them_again(self, _, plain, __, checked):
        self.assertEqual((plain.said["other"], plain.said["tmo"]), ("0", "2"))
        self.assertEqual(plain.record["events"]["aborted_with_another"], 1)
        self.assertEqual((plain.record["opcodes"]["60"], checked.record["opcodes"]["60"]), (3, 2))

    @steps(*beside_a_failure(FORCED, crc_one_in=1))
    def test_a_link_error_fails_the_others(self, _, done):
        self.assertNotEqual(done.said["other"], "0")
        self.assertEqual((done.record["opcodes"]["60"], done.said["ring"]), (2, "BusError"))

    @steps(*counted("echo 1 >rescan"), *failures(1, PLAIN, **BAD), *failures(1, FPDMA, **BAD))
    def test_an_error_counts_as_a_time_out_and_causes_a_rescan(self, *done):
        rescan, scsi, ata = done[1::2]
        for each in (scsi, ata):
            self.assertEqual((each.said["tmo"], each.said["err"]), ("1", rescan.said["err"]))
            self.assertGreaterEqual(int(each.said["done"]), int(rescan.said["done"]))
        self.assertIn("exception Emask", scsi.log)
        self.assertNotIn("Emask", ata.log)

    @steps(*failures(3, PLAIN, abort_one_in=1), *failures(4, PLAIN, abort_one_in=1),
           *failures(8, FPDMA, abort_one_in=1), *failures(8, PLAIN, **BAD),
           *failures(4, PLAIN, crc_one_in=1))
    def test_which_errors_turn_ncq_off(self, *done):
        three, four, ata, medium, link = done[1::2]
        self.assertEqual(["NCQ disabled" in each.log for each in done[1::2]],
                         [False, True, False, False, False])
        self.assertEqual((three.said["ring"].count("DeviceError"), ata.said["ring"],
                          medium.said["ring"]), (3, "", ""))
        self.assertIn("limiting SATA link speed", link.log)

    @steps(Step(f"for try in 1 2 3 4; do {READ.replace('sg0', 'sg1')} {PLAIN}; done; :", drive=1,
                abort_one_in=1))
    def test_aborts_with_sense_data(self, done):
        self.assertEqual(("Overlapped commands" in done.stderr, "NCQ disabled" in done.log),
                         (READS_SENSE, not READS_SENSE))

    @steps(*failures(4, PLAIN, abort_one_in=1),
           *(f"{change}; {READ} {PLAIN}; {READ} {FORCED}; echo forced=$?; {READ} {FPDMA}; "
             "echo fpdma=$?; say_depth depth 0"
             for change in (":", *(f"echo {depth} >$(sysfs 0)/queue_depth" for depth in (2, 1)))))
    def test_ncq_that_is_off_shows_only_in_refusals(self, _, __, dropped, two, one):
        for done, status, depth in ((dropped, REFUSED, "32"), (two, "0", "2"), (one, REFUSED, "1")):
            self.assertEqual(done.said, {"forced": status, "fpdma": status, "depth": depth})
            self.assertEqual("60" in done.record["opcodes"], status == "0")

    @steps(*counted(f"{READ} -t 2 {PLAIN}", hang_from=0.5, hang_to=0.6),
           *counted(f"{READ} -t 2 {FPDMA}", hang_from=0.5, hang_to=0.6))
    def test_a_time_out_arrives_as_an_ordinary_error(self, _, scsi, __, ata):
        for done in (scsi, ata):
            self.assertIn("Check Condition", done.stderr)
            self.assertEqual((done.said["ring"], done.record["events"]["resets"]), ("Timeout", 1))
        self.assertIn("hard resetting link", scsi.log)
        self.assertNotIn("resetting", ata.log)

    @steps("replug 0", Step(f"{READ} {fpdma(count='00')}", None, size_limit_kib=32767),
           f"sg_raw -r 1024 -o /dev/null /dev/sg0 {fpdma()}")
    def test_lengths_are_not_checked(self, _, endless, short):
        self.assertEqual(endless.record["events"]["size_errors"], 1)
        self.assertIn("1024 bytes", short.stderr)
