"""How one trial is run: its warm-up, its length, its flags and its read-back."""
import csv
import json
import pathlib
import select
import signal
import subprocess
import time

from harness import PROGRAM, Case, found, point_of

CONSENT = "--destroy-data=SIM0001"
# Fewer bytes a second of drive time make for a quicker test.
DISK = "sim:hdd,media_mb_s=40"


class TrialCase(Case):
    def trials(self, drive, workload, depth, *words, status=5):
        """The trials of a sweep of one workload at one depth, which can give no advice."""
        self.last = self.result("sweep", drive, f"--workload={workload}", f"--depths={depth}",
                                *words, status=status)
        self.point = point_of(self.last, workload, depth)
        return self.point["trials"]

    def commands(self, *words, status=0):
        """The rows of a trace."""
        self.last = self.result(*words, "--trace=trace.csv", status=status)
        with open(self.folder / "trace.csv") as trace:
            return list(csv.DictReader(trace))


class Lengths(TrialCase):
    def test_the_interval_of_streams_allows_for_what_all_short_trials_share(self):
        words = "sim:hdd", "--workload=readers", "--depth=1"
        [long] = self.result("run", *words, "--time=60")["points"]
        for seed in range(1, 7):
            short = point_of(self.result("sweep", *words, status=5, seed=seed), "readers", 1)
            self.assertTrue(short["iops_low"] <= long["iops"] <= short["iops_high"], short)

    def test_random_reads_warm_up_for_two_queues_and_deep_ones_for_up_to_five(self):
        for drive, depth, queues in ((DISK, 16, 2), ("sim:ssd", 64, 5),
                                     (DISK + ",rpm=2000", 64, 3.6)):
            for trial in self.trials(drive, "randread", depth):
                untimed = trial["sent"] - trial["commands"] - depth
                self.assertAlmostEqual(untimed / depth, queues, delta=0.7)

    def test_a_slow_drive_gets_enough_commands(self):
        slow = DISK + ",overhead_us=90000"
        for depth, fewest in (1, 16), (32, 64):
            for trial in self.trials(slow, "randread", depth):
                self.assertGreaterEqual(trial["commands"], fewest)

    def test_a_fast_drive_gets_a_tenth_of_a_second(self):
        for trial in self.trials("sim:ssd", "randread", 32):
            self.assertAlmostEqual(trial["seconds"], 0.105, delta=0.006)

    def test_cached_random_writes_stop_before_their_read_back_gets_long(self):
        for trial in self.trials(DISK + ",smr_mib=1000", "randwrite", 8, CONSENT):
            self.assertLess(trial["commands"], 1000)

    def test_random_reads_are_confirmed_in_longer_trials(self):
        trials = point_of(self.result("sweep", DISK + ",fifo_above=16", "--workload=randread",
                                      status=1), "randread", 17)["trials"]
        self.assertEqual({round(trial["seconds"], 1) for trial in trials}, {1.2})

    def test_streams_are_confirmed_in_longer_trials(self):
        trials = point_of(self.result("sweep", DISK + ",read_cliff=8", "--workload=read", status=1),
                          "read", 9)["trials"]
        self.assertEqual({round(trial["seconds"], 1) for trial in trials}, {0.4})

    def test_readers_are_timed_for_whole_turns_unless_that_would_stall_other_users(self):
        self.assertGreater(self.trials(DISK, "readers", 16)[0]["seconds"], 2.9)
        self.assertLess(self.trials(DISK + ",mounted=1", "readers", 16)[0]["seconds"], 0.7)

    def test_a_starved_read_ends_a_trial_after_7_s_and_a_run_after_10(self):
        self.trials(DISK + ",age_ms=0", "bystander", 3, status=1)
        self.assertAlmostEqual(self.point["latency_us"]["max"], 7e6, delta=0.1e6)
        [point] = self.result("run", DISK + ",age_ms=0", "--workload=bystander", "--depth=4",
                              "--time=30")["points"]
        self.assertAlmostEqual(point["latency_us"]["max"], 10e6, delta=0.1e6)

    def test_a_stall_is_neither_starvation_nor_a_readers_turn(self):
        points = [point for seed in range(8) for point in self.result(
            "sweep", DISK + ",stall_every_s=15,stall_s=8", "--workload=bystander", "--depths=4,8",
            seed=seed, status=5)["points"]]
        self.assertTrue(any("stalls" in point for point in points))
        self.assertFalse(any("overtakes" in point for point in points))
        # A point keeps a stall only if every attempt at its trial had one.
        self.assertLess(sum(point["latency_us"]["max"] > 2e6 for point in points), 4)

    def test_a_trial_stops_when_every_command_fails_and_the_run_when_every_address_does(self):
        result = self.result("run", DISK + ",error_above=1,fault_rate=1", "--depth=8", status=1)
        self.assertLess(result["points"][0]["errors"], 500)
        result = self.result("sweep", DISK + ",link_error_rate=1", status=4)
        self.assertIn("fails every command", result["ended"])
        result = self.result("sweep", DISK + ",size_kib=4,fault_rate=1", "--workload=write",
                             CONSENT, status=4)
        self.assertIn("fails every command", result["ended"])

    def test_a_trial_in_which_tagdepth_was_stopped_is_not_kept(self):
        words = [PROGRAM, "sweep", DISK, "--workload=read", "--depths=1,8", "--trace=-"]
        with subprocess.Popen([*words, "--seed=1", "--output=r.json"], cwd=self.folder,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              pipesize=4096) as run:
            # Once the trace fills the pipe, the run sleeps in the middle of a trial.
            select.select([run.stdout], [], [])
            while pathlib.Path(f"/proc/{run.pid}/stat").read_text().split()[2] != "S":
                time.sleep(0.01)
            run.send_signal(signal.SIGSTOP)
            run.send_signal(signal.SIGCONT)
            run.stdout.read()
        result = json.loads((self.folder / "r.json").read_text())
        self.assertIn("stopped and resumed", result["notes"][0])
        self.assertEqual([len(point["trials"]) for point in result["points"]], [3, 3])


class WriteCache(TrialCase):
    def test_a_stream_is_never_timed_faster_than_the_medium(self):
        for cache in 16, 256, 1024:
            for trial in self.trials(f"sim:hdd,cache_kib={1024 * cache}", "write", 4, CONSENT):
                self.assertLess(trial["bytes"] / trial["seconds"], 203e6)

    def test_the_first_trial_is_repeated_once_the_size_of_the_cache_is_known(self):
        drive = "sim:hdd,cache_kib=65536,write_cliff=2,cliff_ratio=0.7,cliff_when_full=1"
        for trial in self.trials(drive, "write", 8, CONSENT):
            self.assertAlmostEqual(trial["bytes"] / trial["seconds"], 140e6, delta=3e6)


class Flags(TrialCase):
    def flags(self, *words, **how):
        self.trials(*words, **how)
        return self.point["flags"]

    def test_a_range_under_64_mib_could_be_in_the_cache(self):
        self.assertEqual(self.flags(DISK, "read", 4, "--range=0:60MiB"), ["cached"])
        self.assertEqual(self.flags(DISK, "read", 4, "--range=0:70MiB"), [])

    def test_random_reads_that_miss_the_medium_flag_the_streams_too(self):
        result = self.result("sweep", DISK + ",unwritten=1", "--workload=randread,read",
                             "--depths=4", status=5)
        self.assertEqual([point["flags"] for point in result["points"]], [["cached"]] * 2)
        for unwritten, flags in (0.03, []), (0.15, ["cached"]):
            result = self.result("run", f"{DISK},unwritten={unwritten}")
            self.assertEqual(result["points"][0]["flags"], flags)

    def test_random_writes_that_outrun_any_arm(self):
        self.assertEqual(self.flags(DISK + ",smr_mib=1000", "randwrite", 8, CONSENT), ["cached"])

    def test_an_ssd_with_some_blank_blocks(self):
        for unwritten, flags in (0.1, []), (0.6, ["unwritten"]):
            result = self.result("run", f"sim:ssd,unwritten={unwritten}", "--time=1")
            self.assertEqual(result["points"][0]["flags"], flags)

    def test_a_trial_that_other_users_disturbed_is_repeated_and_then_flagged(self):
        self.assertEqual(self.flags(DISK + ",mounted=1,foreign_iops=30", "randread", 1),
                         ["foreign-io"])
        self.assertGreater(self.last["seconds"],
                           3 * sum(t["seconds"] for t in self.point["trials"]))

    def test_a_disturbed_trial_with_errors_is_not_repeated_away(self):
        rows = self.commands("sweep", DISK + ",foreign_iops=20,link_error_rate=0.02",
                             "--workload=randread", "--depths=1", status=1)
        self.assertEqual(self.last["points"][0]["errors"],
                         sum(row["outcome"] != "good" for row in rows
                             if row["workload"] == "randread"))


class ReadBack(TrialCase):
    def verifying(self, *words, **how):
        return [row for row in self.commands(*words, CONSENT, **how) if row["workload"] == "verify"]

    def test_small_writes_of_a_stream_are_read_back_together(self):
        reads = self.verifying("run", DISK, "--workload=write", "--size=4k", "--time=0.5")
        [point] = self.last["points"]
        self.assertEqual(point["checked"], point["trials"][0]["sent"])
        self.assertEqual({row["blocks"] for row in reads[:-1]}, {"128"})

    def test_without_fua_the_cache_is_displaced_first(self):
        for drive, displaced in (DISK + ",bus=uas", True), (DISK, False):
            rows = self.commands("run", drive, "--workload=write", "--time=0.2", CONSENT)
            self.assertEqual("displace" in {row["workload"] for row in rows}, displaced)

    def test_it_is_as_deep_as_reads_have_been_clean(self):
        reads = self.verifying("sweep", DISK, "--workload=read,write", "--depths=1,8")
        self.assertEqual({row["depth"] for row in reads}, {"8"})

    def test_writes_that_were_retried_are_read_back_at_depth_1(self):
        reads = self.verifying("run", DISK + ",task_set=4", "--workload=write", "--depth=8",
                               "--time=1", status=1)
        self.assertEqual({row["depth"] for row in reads}, {"1"})

    def test_a_fault_of_the_read_back_is_not_blamed_on_the_writes(self):
        reads = self.verifying("sweep", DISK + ",garble_above=4,fault_rate=0.005",
                               "--workload=read,write", "--depths=1,4,8", status=1)
        result = self.last
        self.assertEqual(sum("confirming" not in trial
                             for trial in point_of(result, "reread", 8)["trials"]), 1)
        self.assertEqual(reads[0]["depth"], "8")
        self.assertNotIn("wrong", point_of(result, "write", 1))
        self.assertTrue(all(m["on_read"] and m["depth"] > 4 for m in result["mismatches"]))
        self.assertEqual(found(result)["wrong-data"]["cause"], "wrong-data-when-queued")
