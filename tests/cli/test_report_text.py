"""The text that each command prints agrees with its result."""
import json
import os
import pty
import subprocess

from harness import PROGRAM, point_of
from pages import ReportCase, measures, row, unwrapped


class Text(ReportCase):
    def both(self, *words, status=0):
        text = self.save("r.json", *words, status=status)
        self.assert_fits(text)
        return text, json.loads((self.folder / "r.json").read_text())

    def assert_near(self, shown, true):
        self.assertAlmostEqual(shown / true, 1, delta=0.006)

    def test_the_table_holds_each_point_and_never_narrows_an_interval(self):
        text, result = self.both("sweep", "sim:hdd")
        self.assertIn("HDD-7200 S001 (simulated)", text.splitlines()[0])
        for depth in (1, 64):
            line = row(text, depth)
            points = [point_of(result, name, depth) for name in ("randread", "read", "readers")]
            self.assertEqual(len(measures(line)), 3)
            for point, (figure, percent) in zip(points, measures(line)):
                scattered = point["workload"] == "randread"
                self.assert_near(figure,
                                 point["iops"] if scattered else point["bytes_per_second"] / 1e6)
                margin = 100 * (point["iops_high"] / point["iops"] - 1)
                self.assertTrue(margin - 0.01 <= percent <= margin + 1.01, line)
            self.assertIn(":".join(f"{100 * s['share']:.0f}" for s in points[2]["streams"]), line)

    def test_a_saved_result_reads_as_it_did_when_measured(self):
        for command in ("run", "sweep", "hunt"):
            text, _ = self.both(command, "sim:hdd")
            self.assertEqual(self.text("r.json"), text)

    def test_harm_has_its_row_its_known_quirk_and_its_remedy(self):
        text, result = self.both("sweep", "sim:dcas", self.consent("sim:dcas"), status=1)
        self.assertIn("<- recommended", row(text, 2))
        self.assertIn("<- in force", row(text, 64))
        self.assertIn("freebsd:sys/cam/scsi/scsi_xpt.c", text)
        self.assertIn(result["recommendation"]["reason"], unwrapped(text))
        [remedy] = result["recommendation"]["remedies"]
        self.assertEqual(text.splitlines()[-2:],
                         ["  now:   " + remedy["apply"], "  undo:  " + remedy["undo"]])

    def test_a_depth_that_is_only_enough_is_not_called_recommended(self):
        text, result = self.both("sweep", "sim:hdd,window=4")
        self.assertFalse(result["recommendation"]["change"])
        self.assertIn("<- enough", row(text, result["recommendation"]["depth"]))
        self.assertNotIn("<- recommended", text)

    def test_a_refused_depth_shows_no_speed(self):
        text, _ = self.both("sweep", "sim:hdd,task_set=8", status=1)
        self.assertIn("queue full", row(text, 16))
        self.assertEqual(measures(row(text, 16)), [])
        self.assertIn("queue full: the drive refused", text)

    def test_flagged_points_are_marked_and_explained(self):
        text, _ = self.both("sweep", "sim:hdd", "--range", "0:1MiB", "--workload", "randread",
                            status=5)
        self.assertIn("*", row(text, 1))
        self.assertRegex(unwrapped(text), r"\* Not evidence .*random read 4 KiB.* from the cache")

    def test_queuing_off_and_the_bystander(self):
        text, result = self.both("sweep", "sim:sata", "--workload", "randread,bystander")
        self.assert_near(measures(row(text, "NCQ off"))[0][0],
                         point_of(result, "randread", 1, queuing=False)["iops"])
        wait = point_of(result, "bystander", 32)["streams"][1]["latency_us"]["max"]
        self.assertIn(f" {wait / 1e6:.1f} s", row(text, 32))
        self.assertIn(result["recommendation"]["trade"], unwrapped(text))

    def test_a_wide_table_is_split_and_loses_nothing(self):
        text, result = self.both("sweep", "sim:hdd", "--size", "4k,16k,64k,256k", "--depths", "1,8")
        self.assertGreater(text.count("\ndepth "), 1)
        self.assertEqual(len(measures(text)), len(result["points"]))

    def test_columns_line_up_in_either_character_set(self):
        self.save("r.json", "sweep", "sim:hdd")
        for locale, sign in (("C", "+-"), ("C.UTF-8", "±")):
            text = self.tagdepth("report", "r.json", env={**os.environ, "LC_ALL": locale},
                                 encoding="utf-8").stdout
            self.assertIn(sign, text)
            head = next(line for line in text.splitlines() if "p99" in line)
            self.assertEqual(len(row(text, 1)), len(head))

    def test_only_a_terminal_gets_the_plot(self):
        self.assertNotIn("####", self.save("r.json", "sweep", "sim:hdd"))
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen([PROGRAM, "report", "r.json"], cwd=self.folder, stdout=theirs):
            os.close(theirs)
            shown = b""
            while b"rests on" not in shown:
                shown += os.read(ours, 65536)
        bars = [line.count(b"#") for line in shown.splitlines() if b"#" in line]
        self.assertEqual(len(bars), 7)
        self.assertGreater(bars[-1], 1.4 * bars[0])

    def test_wrong_data_is_named(self):
        drive = "sim:hdd,lose_write=8"
        text, result = self.both("sweep", drive, self.consent(drive), status=1)
        first = result["mismatches"][0]
        self.assertRegex(text, rf"block {first['lba']} is stale.* at depth {first['depth']}\)")
        self.assertRegex(text, r"(?m)^! .* had wrong data")

    def test_run_and_soak_show_their_point_and_no_advice(self):
        for words in (("run", "--workload", "readers", "--depth", 4), ("soak", "--time", 20)):
            text, result = self.both(words[0], "sim:hdd", *words[1:])
            [point] = result["points"]
            self.assertIn(f"{point['iops']:.0f} IOPS (95% interval", text)
            self.assertIn(f"{point['achieved_depth']:.2f}", row(text, "Achieved depth"))
            self.assertIn("max", row(text, "Latency"))
            self.assertIn("0 errors", text)
            self.assertEqual("reader 2" in text, words[0] == "run")
            self.assertNotIn("recommend", text.lower())

    def test_a_hunt_shows_every_probe_and_the_scheduler(self):
        text, result = self.both("hunt", "sim:hdd,read_cliff=5", status=1)
        self.assertEqual(len(result["findings"]), 16)
        for finding in result["findings"]:
            verdict = finding["verdict"].replace("found", "FOUND")
            self.assertIn(f"{finding['probe']} {verdict}: {finding['summary']}", unwrapped(text))
        self.assertIn("Layer: the drive or its path.", text)
        self.assertIn("8.33 ms a turn", text)

    def test_an_early_end_is_explained(self):
        text, result = self.both("sweep", "sim:hdd,vanish_s=10", status=4)
        self.assertIn("Ended early: " + result["ended"], unwrapped(text))

    def test_bonnie_counts_as_the_original_does(self):
        text, result = self.both("sweep", "sim:dcas", "--suite", "bonnie",
                                 self.consent("sim:dcas"), status=1)
        self.assertRegex(text, "tags +block write +rewrite +block read +seeks")
        write, rewrite, _, seeks = (figure for figure, _ in measures(row(text, "all (64)")))
        self.assert_near(write, point_of(result, "write", 64)["bytes_per_second"] / 1024)
        self.assert_near(rewrite,
                         point_of(result, "rewrite", 64)["streams"][0]["bytes_per_second"] / 1024)
        self.assert_near(seeks, point_of(result, "seeks", 64)["streams"][0]["iops"])

    def test_lmdd_gives_each_reader_s_rate(self):
        text, result = self.both("sweep", "sim:lps1080", "--suite=lmdd", "--size=8k", "--via=sg")
        self.assert_near(measures(row(text, 2))[1][0],
                         point_of(result, "readers", 2)["bytes_per_second"] / 2048)

    def test_two_readers_end_when_their_rates_say(self):
        text, result = self.both("sweep", "sim:s12", "--suite", "two-readers", "--size", "64k")
        first, _, second = row(text, "all (8)").split()[2:5]
        fastest = max(s["bytes_per_second"] for s in point_of(result, "readers", 8)["streams"])
        self.assert_near(float(first), 32 * 2**20 / fastest)
        self.assertGreater(float(second), float(first))

    def test_every_suite_has_rows_for_off_two_and_all(self):
        for suite in ("two-readers", "bonnie", "iozone", "lmdd", "dbench"):
            text, _ = self.both("sweep", "sim:sata", "--suite", suite, self.consent("sim:sata"))
            for label in ("NCQ off", 2, "all (32)"):
                self.assertTrue(measures(row(text, label)), text)

    def test_info_names_the_binding_layer_the_token_and_the_quirk(self):
        drive = "sim:sata,model=ST31500341AS,firmware=SD15,serial=,queue_depth=8"
        text = self.tagdepth("info", drive).stdout
        self.assert_fits(text)
        self.assertRegex(text, r"32  the drive's NCQ\n(.*\n)* +8  queue_depth  <- binds")
        self.assertRegex(row(text, "Token"), "token-[0-9a-f]{8}")
        self.assertIn("linux:drivers/ata/libata-core.c", text)
        self.assertIn("512 bytes logical, 4096 physical", text)
        self.assertNotIn("Token", self.tagdepth("info", "sim:sata").stdout)
