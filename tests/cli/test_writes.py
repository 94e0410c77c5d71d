"""Consent, and what writing does with it."""
import csv
import json

from harness import Case

CONSENT = "--destroy-data=SIM0001"
WRITERS = ["write", "randwrite", "randrw", "rewrite", "seeks", "clients"]


class Writes(Case):
    def traced(self, *words, **how):
        self.result(*words, "--trace=t.csv", **how)
        with open(self.folder / "t.csv") as file:
            return list(csv.DictReader(file))

    def test_refusals(self):
        for drive, consent, cause in [
                ("", [], "--destroy-data"), ("", ["--destroy-data="], "does not give"),
                ("", ["--destroy-data=SIM000"], "does not give"),
                (",serial=", ["--destroy-data="], "token"),
                (",mounted=1", [CONSENT], "in use"), (",signature=1", [CONSENT], "wipefs"),
                (",read_only=1", [CONSENT], "read-only"),
                (",host_managed=1", [CONSENT], "host-managed"),
                (",no_block_node=1", [CONSENT], "no block node"),
                (",reserved=1", [CONSENT], "persistent reservation"),
                (",degraded=1", [CONSENT, "--allow-degraded"], "in use"),
                (",block=520,unsized=1", [CONSENT], "sector size of 520")]:
            for lifting in [], ["--allow-nonblank"] if consent else []:
                done = self.tagdepth("run", "sim:hdd" + drive, "--workload=write", *consent,
                                     *lifting, status=3)
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_data_without_a_signature_needs_allow_nonblank(self):
        write = ["run", "--workload=write", "--time=1", CONSENT]
        for data in "data_to=0.00000001", "data_from=0.5,data_to=0.53":
            done = self.tagdepth(*write, "sim:hdd," + data, status=3)
            self.assertRegex(done.stderr, "not blank.*at byte.*--allow-nonblank")
            self.tagdepth(*write, "sim:hdd," + data, "--allow-nonblank")
        self.tagdepth(*write, "sim:hdd,data_from=0.5,data_to=0.53", "--range=0:40%")
        self.tagdepth(*write, "sim:hdd,unwritten=1")
        self.tagdepth(*write, "sim:hdd,block=520", "--size=5200")
        self.tagdepth("run", "sim:hdd", "--allow-nonblank", status=2)

    def test_the_check_for_data_leaves_the_result_alone(self):
        write = ["run", "sim:hdd", "--workload=randwrite", "--time=1", CONSENT]
        self.assertEqual(self.result(*write), self.result(*write, "--allow-nonblank"))

    def test_a_serial_that_two_drives_share_is_no_consent(self):
        write = ["run", "--workload=write", "--time=1"]
        bays = ["sim:hdd,serial=152D00539000", "sim:ssd,serial=152D00539000"]
        done = self.tagdepth(*write, *bays, "--destroy-data=152D00539000", status=3)
        self.assertIn("share the serial number", done.stderr)
        self.tagdepth(*write, *bays, "--destroy-data=152D00539000",
                      "--destroy-data", done.stderr.split()[-1])
        self.tagdepth(*write, "sim:hdd", "sim:hdd", "sim:ssd", CONSENT)

    def test_slips_in_the_command_line_stop_every_drive(self):
        for slip, cause in [
                (["--range", "0:", "1GiB"], "1GiB: is neither a device nor an option"),
                (["\N{EN DASH}range", "0:1GiB"], "neither a device nor an option"),
                (["--", "--range=0:1GiB"], "neither a device nor an option"),
                (["--output", "--range=0:1GiB"], "--output needs a value"),
                (["/dev/absent"], "no such node"), (["sim:tape"], "no such simulated drive")]:
            done = self.tagdepth("run", "sim:hdd", "--workload=randwrite", CONSENT, "--trace=-",
                                 *slip, status=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_without_consent_a_missing_device_stops_no_other(self):
        results = self.results("run", "/dev/absent", "sim:hdd", status=4)
        self.assertEqual([result["complete"] for result in results], [False, True])

    def test_token_stands_in_for_a_useless_serial(self):
        drive = "sim:hdd,serial=00000000"
        token = json.loads(self.tagdepth("info", drive, "--json").stdout)["device"]["token"]
        write = ["run", drive, "--workload=write", "--time=1"]
        self.tagdepth(*write, "--destroy-data=00000000", status=3)
        self.tagdepth(*write, "--destroy-data", token)

    def test_one_refusal_stops_every_drive(self):
        done = self.tagdepth("sweep", "sim:hdd", "sim:hdd,serial=OTHER", CONSENT, status=3)
        self.assertEqual(done.stdout, "")

    def test_without_consent_nothing_writes(self):
        for words in ["sweep"], ["hunt"], ["soak", "--time=1m"]:
            operations = {row["operation"] for row in self.traced(*words, "sim:sata")}
            self.assertIn("read", operations)
            self.assertNotIn("write", operations)

    def test_consent_adds_two_workloads_to_a_sweep(self):
        result = self.result("sweep", "sim:hdd", CONSENT)
        self.assertEqual({point["workload"] for point in result["points"]},
                         {"randread", "read", "readers", "large-readers", "write", "randwrite"})
        self.assertNotIn("SIM0001", json.dumps(result))

    def test_writes_stay_in_range_and_are_checked(self):
        for workload in WRITERS:
            for drive, block, options in [("sim:hdd,block=4096", 4096, ["--fua"]),
                                          ("sim:sata", 512, ["--commands=ata"])]:
                rows = self.traced("run", drive, "--workload", workload, "--depth=8", "--time=2",
                                   "--range=3TiB:3073GiB", CONSENT, *options)
                writes = [row for row in rows if row["operation"] == "write"]
                self.assertTrue(writes)
                for row in writes:
                    self.assertGreaterEqual(int(row["lba"]) * block, 3072 << 30)
                    self.assertLessEqual((int(row["lba"]) + int(row["blocks"])) * block, 3073 << 30)
                    self.assertEqual(row["fua"], str(int("--fua" in options)))

    def test_each_kind_of_mismatch_is_named(self):
        for fault, kind in [("lose_write", "stale"), ("misplace_write", "misplaced"),
                            ("tear_write", "torn"), ("damage_write", "damaged")]:
            run = ["run", f"sim:hdd,{fault}=4", "--workload=write", "--time=1", CONSENT]
            mismatches = self.result(*run, "--depth=5", status=1)["mismatches"]
            self.assertIn((kind, 5), [(each["kind"], each["depth"]) for each in mismatches])
            self.result(*run, "--depth=4")
            self.result(*run, "--depth=5", "--no-verify")

    def test_sizes_and_cache_states_multiply(self):
        result = self.result("sweep", "sim:hdd", "--workload=write", "--size=512,1M",
                             "--write-cache=both", "--depths=1,4", CONSENT)
        speed = {(point["size"], point["write_cache"]): point["bytes_per_second"]
                 for point in result["points"] if point["depth"] == 1}
        self.assertEqual(len(speed), 4)
        self.assertGreater(speed[512, "on"], 10 * speed[512, "off"])

    def test_the_cache_does_not_flatter_a_short_run(self):
        [point] = self.result("run", "sim:hdd,cache_kib=262144,cache_segments=256", CONSENT,
                              "--workload=write", "--size=1M", "--time=200ms")["points"]
        self.assertLess(point["bytes_per_second"], 205e6)
