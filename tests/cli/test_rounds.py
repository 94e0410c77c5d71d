"""Which trials a sweep, a hunt or a soak runs, and in what order."""
from harness import Case, finding_of, point_of

CONSENT = "--destroy-data=SIM0001"
# Fewer bytes a second of drive time make for a quicker test.
DISK = "sim:hdd,media_mb_s=40"
SHALLOW = dict.fromkeys((1, 2, 4, 8, 16, 32), 3)


def screened(result, workload):
    """The number of screening trials at each depth."""
    counts = {point["depth"]: sum("confirming" not in trial for trial in point["trials"])
              for point in result["points"] if point["workload"] == workload and point["queuing"]}
    return {depth: count for depth, count in counts.items() if count}


def rounds(result, *workloads):
    return [trial["round"] for point in result["points"] for trial in point["trials"]
            if point["workload"] in workloads]


class Screening(Case):
    def test_slow_trials_get_fewer_rounds(self):
        result = self.result("sweep", DISK + ",queue_depth=128")
        for workload in "randread", "read":
            self.assertEqual(screened(result, workload), SHALLOW | {64: 1, 128: 1})
        self.assertEqual(screened(result, "readers"), {1: 3, 128: 1})
        result = self.result("sweep", DISK + ",cache_kib=65536", "--workload=write", "--depths=1,8",
                             CONSENT)
        self.assertEqual(screened(result, "write"), {1: 2, 8: 2})

    def test_a_healthy_disk_with_128_tags_takes_under_40_s(self):
        """The drive is like the guest's. Now and then, noise calls for confirming rounds."""
        drive = "sim:hdd,queue_depth=128,media_mb_s=24,age_ms=2000,stream_ahead_kib=0"
        seconds = sorted(self.result("sweep", drive, seed=seed)["seconds"] for seed in range(7))
        self.assertLess(seconds[3], 38)

    def test_quick_trials_are_all_made(self):
        self.assertEqual(screened(self.result("sweep", "sim:hdd"), "read"), SHALLOW | {64: 3})
        result = self.result("sweep", "sim:ssd", "--workload=randread,readers")
        self.assertEqual(screened(result, "randread"), SHALLOW | {64: 3})
        self.assertEqual(list(screened(result, "readers")), [*SHALLOW, 64])

    def test_a_deep_queue_gets_every_round_if_more_than_the_verdict_rests_on_it(self):
        for words in ([DISK, "--depths=1,32,64"], [DISK, "--via=sg,direct"],
                      [DISK, "--max-latency=9s"], [DISK + ",stall_every_s=1,stall_s=1.5"]):
            result = self.result("sweep", *words, "--workload=randread", status=None)
            self.assertEqual(screened(result, "randread")[64], 3, words)

    def test_a_loss_that_one_deep_trial_shows_is_confirmed_in_rounds(self):
        result = self.result("sweep", DISK + ",queue_depth=128,fifo_above=64",
                             "--workload=randread", status=1)
        self.assertEqual(screened(result, "randread")[128], 1)
        self.assertGreater(len(point_of(result, "randread", 128)["trials"]), 3)
        self.assertEqual(finding_of(result, "read-collapse")["depth"], 64)

    def test_large_readers_run_only_if_a_late_host_could_empty_the_queue(self):
        for drive, expected in ("sim:hdd", {64: 1}), (DISK + ",queue_depth=128", {}):
            self.assertEqual(screened(self.result("sweep", drive), "large-readers"), expected)

    def test_depths_that_were_asked_for_and_suites_are_measured_in_full(self):
        result = self.result("sweep", DISK, "--depths=1,8,16,32")
        self.assertIn(16, screened(result, "readers"))
        result = self.result("sweep", "sim:s12", "--suite=two-readers")
        self.assertEqual(set(screened(result, "readers").values()), {3})

    def test_reads_come_before_writes(self):
        result = self.result("sweep", DISK, "--workload=write,read", "--depths=1,8", CONSENT)
        self.assertLess(max(rounds(result, "read")), min(rounds(result, "write")))

    def test_no_deeper_queue_is_sent_into_a_frequent_fault(self):
        for fault in "task_set=3", "error_above=3,fault_rate=0.5", "age_ms=0":
            for seed in range(3):
                result = self.result("sweep", f"{DISK},{fault}", "--workload=bystander",
                                     seed=seed, status=1)
                self.assertLessEqual(max(point["depth"] for point in result["points"]), 4)

    def test_every_workload_is_screened_at_a_cap(self):
        for command in "sweep", "hunt":
            result = self.result(command, DISK + ",read_cliff=5", status=1)
            self.assertEqual(screened(result, "randread")[5], 3)
            self.assertGreater(result["recommendation"]["price"], 0.1)

    def test_a_depth_that_bisection_visited_is_still_screened_in_full(self):
        result = self.result("sweep", DISK + ",task_set=5", "--workload=read", status=1)
        self.assertEqual(screened(result, "read")[5], 3)

    def test_fua_writes_have_no_baseline_with_ncq_off(self):
        result = self.result("sweep", "sim:sata,media_mb_s=40", "--workload=randwrite", "--fua",
                             "--depths=1,8", CONSENT)
        self.assertTrue(all(point["queuing"] for point in result["points"]))

    def test_a_short_time_shortens_the_trials_to_a_quarter_at_most(self):
        result = self.result("sweep", DISK, "--workload=read", "--time=5")
        for trial in point_of(result, "read", 1)["trials"]:
            self.assertAlmostEqual(trial["seconds"], 0.055, delta=0.007)
        self.assertLess(result["seconds"], 5.2)


class Hunts(Case):
    def test_smr_cliff_comes_last_and_writes_little_to_a_drive_that_does_not_look_shingled(self):
        result = self.result("hunt", DISK + ",read_cliff=5", "--probe=smr-cliff", CONSENT, status=1)
        self.assertGreater(min(rounds(result, "sustained")), max(rounds(result, "randread")))
        self.assertLess(finding_of(result, "smr-cliff")["figures"]["bytes_written"], 1.2 * 2**30)

    def test_early_ack_turns_the_write_cache_on_and_sends_fua_only_where_it_is_offered(self):
        result = self.result("hunt", DISK + ",wce=0,ignore_fua=1", "--probe=early-ack", CONSENT,
                             status=1)
        self.assertEqual(finding_of(result, "early-ack")["cause"], "durable-write-too-fast")
        result = self.result("hunt", DISK + ",bus=uas", "--probe=early-ack", CONSENT)
        self.assertEqual(rounds(result, "one-block-write"), [])

    def test_large_writes_are_not_sent_once_large_reads_have_failed(self):
        result = self.result("hunt", DISK + ",size_kib=128", "--probe=size-fault", CONSENT,
                             status=1)
        self.assertEqual(rounds(result, "sized-write"), [])

    def test_half_the_size_is_tried_before_a_size_fault_is_confirmed(self):
        result = self.result("hunt", "sim:hdd,size_kib=128,effect=stall,fault_rate=0.002",
                             "--probe=size-fault", status=1)
        self.assertEqual(finding_of(result, "size-fault")["size"], 128 * 1024)

    def test_the_search_for_a_fault_stops_after_a_few_events_but_not_the_first(self):
        result = self.result("hunt", DISK + ",garble_above=8,fault_rate=0.005",
                             "--probe=wrong-data", status=1)
        trials = [t for t in point_of(result, "reread", 64)["trials"] if "confirming" not in t]
        # Commands that are outstanding when the search stops add to the count.
        self.assertIn(sum(trial.get("wrong", 0) for trial in trials), range(4, 24))

    def test_a_healthy_drive_gets_enough_commands_to_bound_a_rare_fault(self):
        result = self.result("hunt", DISK, "--probe=wrong-data")
        self.assertGreaterEqual(finding_of(result, "wrong-data")["figures"]["commands"], 3500)

    def test_uneven_waits_are_tried_again_with_larger_commands(self):
        drive = "sim:hdd,age_ms=0,jitter_us=400,queue_depth=32"
        results = [self.result("hunt", drive, "--probe=starvation", seed=seed, status=None)
                   for seed in (1001, *range(1, 8))]
        self.assertTrue(any(point["size"] > 65536 for result in results
                            for point in result["points"]))
        self.assertEqual([result["portrait"]["age_limit_ms"] for result in results], [None] * 8)

    def test_a_wait_that_grows_at_the_deepest_queue_is_no_age_limit(self):
        drive = ("sim:hdd,rpm=5400,bus=sata,queue_depth=32,gigabytes=8000,media_mb_s=259,"
                 "ahead_kib=8192,overhead_us=27,age_ms=0,jitter_us=131")
        for seed in range(12):
            result = self.result("hunt", drive, "--probe=starvation", seed=seed, status=1)
            self.assertEqual(finding_of(result, "starvation")["verdict"], "found")

    def test_a_probe_that_cannot_settle_leaves_time_for_the_others(self):
        drive = DISK + ",error_above=8,fault_rate=0.0004"
        result = self.result("hunt", drive, status=1)
        self.assertEqual(finding_of(result, "size-fault")["verdict"], "clear")

    def test_reads_of_a_disk_in_use_are_not_compared(self):
        result = self.result("hunt", DISK + ",mounted=1", "--probe=wrong-data")
        self.assertEqual(rounds(result, "reread"), [])

    def test_what_time_cut_short_is_never_clear(self):
        for time in 3, 6:
            result = self.result("hunt", DISK + ",queue_depth=128", f"--time={time}",
                                 "--probe=read-collapse,depth-ceiling", status=5)
            self.assertEqual({finding["cause"] for finding in result["findings"]}, {"out-of-time"})


class Soaks(Case):
    def test_the_first_episodes_ascend(self):
        for seed in range(3):
            result = self.result("soak", DISK + ",error_above=1,fault_rate=1", seed=seed, status=1)
            self.assertEqual(result["failure"]["depth"], 2)

    def test_a_disk_in_use_has_no_reads_compared(self):
        for drive, compared in (DISK, True), (DISK + ",mounted=1", False):
            [point] = self.result("soak", drive, "--time=200", "--allow-stalls")["points"]
            self.assertEqual("checked" in point, compared)
