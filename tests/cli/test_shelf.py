"""Several drives in one command: turns at the adapter, and saving."""
import json
import os
import pathlib
import subprocess

from harness import PROGRAM, Case, found, point_of

SHARED = "sim:sata,bus=hba,shared=1"
CONSENT = "--destroy-data=SIM0001"


def advice_of(result):
    return result["recommendation"]["verdict"], result["recommendation"]["depth"]


class Turns(Case):
    def test_drives_get_their_own_verdicts_in_half_the_time(self):
        drives = [SHARED] * 3 + [SHARED + ",write_cliff=2"]
        words = "--workload=randread,write", "--depths=1,2,4", CONSENT
        alone = self.result("sweep", SHARED, *words)
        results = self.results("sweep", *drives, *words, status=1)
        self.assertEqual([advice_of(each) for each in results],
                         [advice_of(alone)] * 3 + [("harms", 2)])
        self.assertEqual(list(found(results[3])), ["write-collapse"])
        self.assertLess(results[0]["seconds"], 4 * alone["seconds"] * 0.6)

    def test_as_many_disks_stream_as_the_bus_carries(self):
        words = "--workload=read", "--depths=1,8"
        for bus, streams in (300, "1 stream"), (550, "2 streams"), (900, "4 streams"):
            drive = f"{SHARED},bus_mb_s={bus}"
            alone = point_of(self.result("sweep", drive, *words), "read", 8)["iops"]
            for result in self.results("sweep", *[drive] * 6, *words):
                self.assertIn(f"ran {streams} at a time", " ".join(result["notes"]))
                self.assertAlmostEqual(point_of(result, "read", 8)["iops"] / alone, 1, delta=0.03)

    def test_random_reads_of_disks_wait_for_nothing(self):
        words = "--workload=randread", "--depths=1,4,16"
        alone = self.result("sweep", SHARED, *words)["seconds"]
        for result in self.results("sweep", *[SHARED] * 8, *words):
            self.assertLess(result["seconds"], alone + 6)

    def test_ssds_run_one_at_a_time(self):
        words = "--workload=randread", "--depths=1,16"
        alone = point_of(self.result("sweep", "sim:ssd", *words), "randread", 16)["iops"]
        for result in self.results("sweep", *["sim:ssd,shared=1"] * 3, *words):
            self.assertAlmostEqual(point_of(result, "randread", 16)["iops"] / alone, 1, delta=0.03)

    def test_run_loads_them_at_once_and_flags_those_that_were_slowed(self):
        for workload, flags in ("read", ["sibling-bound"]), ("randread", []):
            for result in self.results("run", *[SHARED] * 5, "--workload", workload, "--time=1"):
                self.assertEqual(result["points"][0]["flags"], flags)
                self.assertEqual(len(result["siblings"]), 4)

    def test_waiting_counts_against_a_time_limit(self):
        results = self.results("sweep", *[SHARED] * 14, "--workload=read", "--depths=1,8",
                               "--time=30")
        self.assertLess(max(each["seconds"] for each in results), 30)

    def test_a_drive_that_is_removed_holds_up_no_other(self):
        for when in 0.5, 1.2, 4:
            results = self.results("sweep", SHARED, f"{SHARED},vanish_s={when}", SHARED,
                                   "--workload=randread,read", "--depths=1,8", status=4)
            self.assertEqual([each["complete"] for each in results], [True, False, True])

    def test_a_seed_repeats_the_whole_run(self):
        words = "sweep", SHARED, "sim:hdd", SHARED + ",read_cliff=2", SHARED, "--depths=1,4"
        first, second = (self.tagdepth(*words, "--trace=-", status=1) for _ in range(2))
        self.assertTrue((first.stdout, first.stderr) == (second.stdout, second.stderr))


class Saving(Case):
    def test_each_result_is_saved_when_its_drive_ends(self):
        """The trace blocks the second drive for as long as nobody reads it."""
        for output in "results/", "all.json":
            words = ["run", "sim:hdd,serial=A", "sim:ssd,serial=B", "--time=2", "--trace=-"]
            with subprocess.Popen([PROGRAM, *words, "--output", output], cwd=self.folder,
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
                next(line for line in process.stdout if line.startswith(b"2,"))
                process.kill()
            path = self.folder / output
            [path] = path.iterdir() if path.is_dir() else [path]
            self.assertTrue(json.loads(path.read_text())["complete"])

    def test_serial_numbers_are_saved_only_on_request(self):
        words = "run", "sim:hdd,serial=WX123", "--time=1"
        self.assertNotIn("WX123", json.dumps(self.result(*words)))
        self.assertEqual(self.result(*words, "--keep-serials")["serial"], "WX123")

    def test_a_drive_that_was_not_opened_has_a_result(self):
        self.tagdepth("run", "sim:hdd,no_medium=1", "sim:hdd", "--time=1", "--output=out/",
                      status=4)
        [path] = self.folder.glob("out/unopened-*")
        self.assertEqual(json.loads(path.read_text())["ended"], "there is no medium in the drive")
        self.assertIn("no medium", self.tagdepth("report", path).stdout)

    def test_no_opened_drive_leaves_earlier_results_alone(self):
        (self.folder / "r.json").write_text("earlier")
        self.tagdepth("run", "sim:hdd,locked=1", "sim:sata,locked=1", "--output=r.json", status=4)
        self.assertEqual((self.folder / "r.json").read_text(), "earlier")

    def test_a_refused_drive_stops_the_others_only_if_they_would_be_written(self):
        drives = "sim:hdd", "sim:hdd,reserved=2"
        results = self.results("run", *drives, "--time=1", status=3)
        self.assertEqual([result["complete"] for result in results], [True, False])
        self.assertEqual(self.results("run", *drives, "--destroy-data=SIM0001", status=3), [])

    def test_a_hundred_drives_fit_in_256_mb(self):
        words = ["sweep", *[SHARED] * 100, "--depths=1,4", "--workload=read", "--output=out/"]
        process = subprocess.Popen([PROGRAM, *words], cwd=self.folder, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        self.assertEqual(len(list(self.folder.glob("out/*"))), 100)
        if b"__asan_init" not in pathlib.Path(PROGRAM).read_bytes():
            self.assertLess(usage.ru_maxrss * 1024, 256e6)


class CutSizes(Case):
    def test_a_size_that_was_cut_is_stated(self):
        for words, note in (
                (["run", "sim:hdd,max_kib=16", "--workload=read"], "16 KiB, which is the path's"),
                (["run", "sim:hdd", "--workload=read", "--range=0:32KiB"], "32 KiB, which is all"),
                (["sweep", "sim:hdd,max_kib=512", "--suite=lmdd", "--time=1h"], "512 KiB")):
            notes = self.result(words[0], "--time=5", *words[1:])["notes"]
            self.assertIn("cut to " + note, " ".join(notes))

    def test_a_size_that_fits_is_not_remarked_on(self):
        for words in ["--workload=randread"], ["--workload=read", "--size=8K"]:
            result = self.result("run", "sim:hdd,max_kib=16", "--time=1", *words)
            self.assertEqual(result["notes"], [])
