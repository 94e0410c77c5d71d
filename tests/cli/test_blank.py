"""A drive with unwritten blocks is measured where it holds data."""
import csv

from harness import Case, point_of

CONSENT = "--destroy-data=SIM0001"
SHORT = "--workload=randread,read,randwrite", "--depths=1,16"


class Blank(Case):
    def assert_like(self, result, written, tolerance):
        self.assertEqual(result["recommendation"]["verdict"], "helps")
        for workload in "randread", "read":
            ratio = point_of(result, workload, 16)["iops"] / point_of(written, workload, 16)["iops"]
            self.assertAlmostEqual(ratio, 1, delta=tolerance, msg=workload)

    def test_with_consent_it_writes_what_it_will_read(self):
        for drive, says in ("sim:ssd", "1.1 GB were written"), ("sim:hdd", "2.1 GB were written"):
            result = self.result("sweep", drive + ",unwritten=1", *SHORT, CONSENT)
            self.assert_like(result, self.result("sweep", drive, SHORT[1]), 0.1)
            self.assertIn(says, " ".join(result["notes"]))

    def test_consent_fills_for_reads_alone_unless_the_disk_may_not_be_written(self):
        words = "--workload=randread", "--depths=1,16", CONSENT
        result = self.result("sweep", "sim:ssd,unwritten=1", *words)
        self.assertEqual(result["recommendation"]["verdict"], "helps")
        self.assertTrue(result["conditions"]["writes"])
        for drive, status in ("sim:ssd,unwritten=1,signature=1", 5), ("sim:ssd", 0):
            result = self.result("sweep", drive, *words, "--trace=t.csv", status=status)
            self.assertFalse(result["conditions"]["writes"])
            self.assertNotIn(",write,", (self.folder / "t.csv").read_text())

    def test_a_volume_is_read_where_it_has_more_data_than_its_cache_holds(self):
        result = self.result("sweep", "sim:raid,disks=12,unwritten=0.9", "--workload=randread",
                             "--depths=1,16", CONSENT)
        self.assertEqual(result["recommendation"]["verdict"], "helps")
        self.assertFalse(result["conditions"]["writes"])

    def test_a_blank_drive_that_turns_out_to_rotate_is_filled_across_its_stroke(self):
        words = "--workload=randread,read", "--depths=1,16"
        result = self.result("sweep", "sim:raid,disks=2,unwritten=1", *words, CONSENT)
        self.assert_like(result, self.result("sweep", "sim:raid,disks=2", *words), 0.15)
        self.assertIn("2.1 GB were written", " ".join(result["notes"]))

    def test_without_consent_it_finds_the_data(self):
        for drive, unwritten in (("sim:ssd", 0.2), ("sim:ssd", 0.5), ("sim:ssd", 0.999),
                                 ("sim:hdd", 0.15)):
            words = "--workload=randread,read", "--depths=1,16"
            result = self.result("sweep", f"{drive},unwritten={unwritten}", *words)
            self.assert_like(result, self.result("sweep", drive, *words), 0.15)
            share = result["conditions"]["range"]["blocks"] / result["device"]["blocks"]
            self.assertTrue(0.9 < share / (1 - unwritten) <= 1, share)

    def test_a_drive_with_no_data_is_not_written_without_consent(self):
        result = self.result("sweep", "sim:ssd,unwritten=1", "--depths=1,4", "--workload=read",
                             "--trace=t.csv", status=5)
        self.assertIn("--destroy-data", result["recommendation"]["reason"])
        self.assertNotIn(",write,", (self.folder / "t.csv").read_text())

    def test_the_fill_keeps_to_the_range(self):
        result = self.result("sweep", "sim:ssd,unwritten=1", "--range=1GiB:1056MiB", *SHORT,
                             CONSENT, "--trace=t.csv")
        with open(self.folder / "t.csv") as file:
            rows = [row for row in csv.DictReader(file) if row["workload"] == "write"]
        self.assertEqual([int(row["lba"]) for row in rows], list(range(2**21, 2**21 + 2**16, 128)))
        self.assertEqual(result["recommendation"]["verdict"], "helps")

    def test_a_fill_that_fails_is_reported(self):
        result = self.result("sweep", "sim:ssd,unwritten=1,link_error_rate=0.01", "--range=0:32MiB",
                             *SHORT, CONSENT, status=1)
        self.assertGreater(point_of(result, "write", 1)["errors"], 0)

    def test_the_fill_keeps_to_a_time_limit(self):
        result = self.result("sweep", "sim:hdd,unwritten=1", *SHORT, CONSENT, "--time=3", status=5)
        self.assertIn("--time is too short", " ".join(result["notes"]))
        self.assertLess(result["seconds"], 6)
