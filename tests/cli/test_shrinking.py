"""A soak or a hunt finds a fault with a trigger of its own, and hands over the lines for it."""
import csv
import json
import re

from harness import Case, finding_of, found, remedies, slow

CONSENT = "--destroy-data=SIM0001"
DISK = "sim:hdd,media_mb_s=60,trigger_rate=0.5,"
SATA = "sim:sata,media_mb_s=60,"


def steps_of(result):
    return [line.strip() for line in result["reproducer"]["sequence"].splitlines()
            if not line.startswith("#")]


class Triggers(Case):
    def shrunk(self, drive, *words, status=1):
        """The saved file is the result's, fails on a fresh drive, and passes on a healthy one."""
        result = self.result("soak", drive, CONSENT, "--time=20m", *words, status=status)
        [path] = self.folder.glob("tagdepth-soak-*.seq")
        self.assertEqual(path.read_text(), result["reproducer"]["sequence"])
        self.assertLessEqual(len(steps_of(result)), 12)
        self.result("replay", path, drive, CONSENT, seed=77, status=1)
        self.result("replay", path, drive.partition(",")[0], CONSENT, seed=77)
        path.unlink()
        return result

    def test_the_report_says_what_the_fault_needs(self):
        for trigger, needs in (
                ("on=read,on_least_blocks=129", "a read of 129 blocks, even at depth 1"),
                ("on=write,on_address=unaligned,on_depth=5",
                 "a write at an unaligned address, at depth 5 or more"),
                ("on=read,on_address=last", "a read at the end of the range, even at depth 1"),
                ("on=write,on_boundary_bit=32", r"a write.* across a multiple of 2\^32 blocks"),
                ("on=read,on_boundary_bit=19", r"a read.* across a multiple of 2\^19 blocks"),
                ("on=read,on_after=query", "a read after an? (INQUIRY|log read)"),
                ("on=fua,on_beside=flush", "a FUA write.*flush.*, at depth [23] or more"),
                ("on=read,on_idle_ms=900", r"a read after (9\d\d ms|1\.\d s) of idle, even at")):
            with self.subTest(trigger):
                self.assertRegex(self.shrunk(DISK + trigger)["reproducer"]["needs"], "^" + needs)

    def test_a_fault_that_comes_only_sometimes_gets_its_rate_and_its_cap(self):
        result = self.shrunk("sim:hdd,on=read,on_modulus=2,on_remainder=1,on_depth=7,"
                             "trigger_rate=0.05")
        own, *controls = result["reproducer"]["rates"]
        self.assertTrue(5 < own["commands"] / own["faults"] < 300, own)
        self.assertEqual([(rate["depth"], rate["faults"]) for rate in controls[-2:]],
                         [(6, 0), (1, 0)])
        self.assertIn("# Control at depth 1: 0 faults in", result["reproducer"]["sequence"])
        self.assertEqual((remedies(result), result["recommendation"]["action"]),
                         ({"queue_depth": 6}, "limit"))

    def test_an_address_that_only_makes_a_rare_fault_quicker_is_not_said_to_matter(self):
        result = self.result("soak", "sim:sata,error_above=4,fault_rate=0.001", status=1)
        self.assertRegex(result["reproducer"]["needs"], r"reads?( of \d+ blocks?)?, at depth 5")

    def test_the_failing_command_is_given_with_its_cdb_and_sense_data(self):
        reproducer = self.shrunk(DISK + "on=read,on_depth=3")["reproducer"]
        cdb, lba = bytes.fromhex(reproducer["cdb"]), int(reproducer["command"].split()[1])
        self.assertEqual((cdb[0], int.from_bytes(cdb[2:10], "big")), (0x88, lba))
        self.assertEqual(bytes.fromhex(reproducer["sense"])[2], 0x0b)
        self.assertEqual(len(reproducer["outstanding"]), 2)

    def test_lost_writes_stalls_and_hangs(self):
        trigger = DISK + "on=write,on_least_blocks=300,on_depth=4,effect="
        for effect, fault, words in (("loss", "wrong-data", []), ("stall", "stall", []),
                                     ("hang", "time-out", ["--allow-resets=30"])):
            with self.subTest(effect):
                result = self.shrunk(trigger + effect, *words)
                self.assertEqual(result["reproducer"]["fault"], fault)
                self.assertLess(remedies(result)["queue_depth"], 4)

    def test_a_stall_is_shrunk_from_the_last_command_before_it(self):
        result = self.shrunk(SATA + "on=fua,on_depth=20,effect=stall,trigger_rate=0.1")
        self.assertRegex(result["reproducer"]["needs"], "FUA write.*, at depth 2[0-2]")

    def test_a_fault_of_length_under_libata_is_not_laid_to_the_medium(self):
        result = self.shrunk(SATA + "ncq_errors=4,on=read,on_least_blocks=3,on_most_blocks=3,"
                             "trigger_rate=1")
        self.assertEqual((result["recommendation"]["alerts"], list(found(result))),
                         ([], ["patterns"]))

    def test_behind_a_translator_only_a_block_that_always_fails_is_bad_media(self):
        (self.folder / "reads.seq").write_text("read last 1024 x200")
        for trigger, alerts in ("trigger_rate=0.1", 0), ("on_address=last,trigger_rate=1", 1):
            result = self.result("replay", "reads.seq", "sim:hdd,bus=hba," + trigger, status=1)
            self.assertEqual(len(result["recommendation"]["alerts"]), alerts)

    def test_queued_trim_gets_its_narrow_remedy(self):
        result = self.shrunk("sim:ssd,bus=sata,trim_fault=error,trim_when=queued")
        self.assertEqual(list(remedies(result).values()), ["noncqtrim"])

    def test_a_fault_at_depth_1_gets_the_row_that_its_control_supports(self):
        for trigger, flag in (("on=fua,on_after=flush", "ATA_QUIRK_NO_FUA"),
                              ("on_least_blocks=1100", "ATA_QUIRK_MAX_SEC_1024"),
                              ("on_address=last", None)):
            with self.subTest(trigger):
                result = self.shrunk(f"{SATA}{trigger},trigger_rate=1")
                result["device"]["simulated"] = False
                rows = self.tagdepth("recommend", "-", "--format=linux", input=json.dumps(result))
                self.assertEqual(re.findall(r"ATA_QUIRK_\w+(?= })", rows.stdout),
                                 [flag] * bool(flag))


class Restraint(Case):
    def hangs(self, *words, status):
        result = self.result("soak", SATA + "hang_above=8,fault_rate=0.3", "--trace=t.csv", *words,
                             status=status)
        with open(self.folder / "t.csv") as trace:
            times = sorted(int(row["sent_us"]) / 1e6 for row in csv.DictReader(trace)
                           if row["outcome"] == "time-out")
        return result, [late for early, late in zip([-99] + times, times) if late > early + 50]

    def test_a_time_out_is_provoked_again_only_as_often_as_allowed(self):
        result, times = self.hangs(status=4)
        self.assertEqual(len(times), 1)
        self.assertIn("only with --allow-resets", result["reproducer"]["not_shrunk"])
        result, times = self.hangs("--allow-resets=1", status=1)
        self.assertEqual(len(times), 2)
        self.assertEqual(set(found(result)), {"patterns"})

    def test_under_libata_no_four_time_outs_come_in_ten_minutes(self):
        _, times = self.hangs("--allow-resets=12", "--depths=8,32", "--time=2h", status=1)
        self.assertGreater(len(times), 8)
        self.assertGreater(min(late - early for early, late in zip(times, times[3:])), 600)

    def test_a_disk_in_use_bad_media_and_a_bad_link_get_no_more_load(self):
        for drive in ("sim:hdd,mounted=1,error_above=4", "sim:hdd,bad_from=0.4,bad_to=0.45",
                      "sim:sata,link_error_rate=0.01"):
            with self.subTest(drive):
                result = self.result("soak", drive, "--allow-stalls", "--depths=8,32", status=None)
                self.assertNotIn("reproducer", result)
                self.assertEqual(bool(remedies(result)), "mounted" in drive)
                self.assertEqual(sum(rate["faults"] for rate in result["rates"]), 1)

    def test_a_drive_that_stalls_whatever_is_sent_is_not_accused(self):
        result = self.result("soak", "sim:hdd,media_mb_s=60,stall_every_s=30,stall_s=4", CONSENT,
                             "--time=5m")
        self.assertEqual((result["findings"], result.get("reproducer")), ([], None))
        self.assertGreater(result["points"][0]["stalls"], 0)

    def test_a_slow_disk_and_a_shingled_one_are_not_accused(self):
        for drive in "sim:lps1080", "sim:sata,smr_mib=16":
            with self.subTest(drive):
                result = self.result("soak", drive, CONSENT, "--time=10m")
                self.assertEqual((result["findings"], result.get("reproducer")), ([], None))

    def test_known_hazards_are_left_out(self):
        self.tagdepth("soak", "sim:hdd,bus=uas,gigabytes=1,on_address=last,trigger_rate=1",
                      "--time=1m")
        limited = self.result("soak", "sim:sata,model=LITEON CX1-JB512-HP", "--time=1m")
        self.assertEqual(limited["coverage"]["longest_blocks"], 1024)


class Rates(Case):
    def test_a_rare_fault_gets_a_rate_at_each_depth_and_a_cap(self):
        words = "soak", "sim:hdd,error_above=16,fault_rate=0.002", "--depths=8,32", "--time=20m"
        result = self.result(*words, status=1)
        shallow, deep = result["rates"]
        self.assertEqual((shallow["depth"], shallow["faults"], deep["depth"]), (8, 0, 32))
        self.assertGreater(deep["faults"], 10)
        self.assertGreater(shallow["commands"], deep["commands"])
        self.assertEqual((remedies(result), result["recommendation"]["capped"]),
                         ({"queue_depth": 8}, True))
        self.assertRegex(self.tagdepth(*words, status=1).stdout, r"\n +8 +\d+ +0 +fewer than 1 in")

    @slow
    def test_no_cap_is_confirmed_below_a_depth_that_had_no_fault(self):
        result = self.result("soak", "sim:sata,error_above=8,fault_rate=0.0002", "--depths=8,32",
                             status=1)
        self.assertEqual(finding_of(result, "patterns")["depth"], 8)

    def test_a_fault_at_every_depth_gets_no_confirmed_cap(self):
        result = self.result("soak", "sim:hdd,error_above=0.5,fault_rate=0.002", "--depths=8,32",
                             "--time=10m", status=1)
        self.assertTrue(all(rate["faults"] for rate in result["rates"]))
        self.assertEqual(remedies(result), {})

    def test_a_clean_soak_says_what_it_covered(self):
        text = " ".join(self.tagdepth("soak", SATA[:-1], "--time=2m").stdout.split())
        self.assertRegex(text, r"Covered \d+ episodes, .* \d+ unaligned, .*fewer than 1 in")
        self.assertIn("writes, FUA writes, flushes, trims", re.search("Not covered .*", text)[0])


class Hunts(Case):
    def test_the_probe_finds_what_the_others_leave_out(self):
        result = self.result("hunt", DISK + "on=read,on_address=unaligned,on_depth=4", status=1)
        self.assertEqual(list(found(result)), ["patterns"])
        self.assertEqual(remedies(result), {"queue_depth": 3})
        self.assertEqual(len(list(self.folder.glob("tagdepth-hunt-*.seq"))), 1)

    def test_another_probes_fault_is_shrunk_too(self):
        result = self.result("hunt", "sim:hdd,error_above=5", "--probe=queued-errors,patterns",
                             status=1)
        self.assertEqual(finding_of(result, "patterns")["cause"], "another-fault-came-first")
        self.assertEqual(result["reproducer"]["needs"], "a read, at depth 6 or more")

    def test_with_resets_one_hunt_confirms_a_time_out(self):
        result = self.result("hunt", "sim:hdd,hang_above=5,fault_rate=0.2", "--allow-resets=20",
                             "--probe=queued-errors", status=1)
        self.assertEqual((finding_of(result, "queued-errors")["cause"], remedies(result)),
                         ("pattern-when-queued", {"queue_depth": 5}))
