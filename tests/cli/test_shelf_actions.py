"""The closing table of several drives, and what it says to do with each."""
import json
import re

from harness import Case
from pages import unwrapped
from saved import CONSENT, SavedCase, sweep

QUICK = "--depths=1,2,4,8,16", "--workload=randread,read"
BAD_MEDIA = "bad_from=0.3,bad_to=0.35"


def drives(**keys):
    return [f"sim:hdd,serial={serial},{more}" for serial, more in keys.items()]


class ShelfCase(Case):
    def shelf(self, *words, status):
        """Returns the text, and each drive's action and reason by its serial number."""
        text = self.tagdepth(*words, status=status).stdout
        head, *rows = text.split("\n\n")[1].splitlines()
        cells = [(row[head.index("serial"):].split()[0], row[head.index("action"):].split()[0],
                  row[head.index("reason"):]) for row in rows]
        return unwrapped(text), {serial: (action, reason) for serial, action, reason in cells}


class Actions(ShelfCase):
    def test_each_drive_has_its_action_and_the_worst_come_first(self):
        _, table = self.shelf("hunt", *drives(
            A="", B="read_cliff=2", C="no_medium=1", D="failing=1", E="garble_above=2",
            F=BAD_MEDIA), "--depths=2,4", "--probe=wrong-data,read-collapse", status=4)
        self.assertEqual(list(table.items()), [
            ("D", ("return", "failing-drive")), ("F", ("return", "bad-media")),
            ("E", ("limit", "wrong-data")), ("B", ("limit", "read-collapse")),
            ("-", ("retest", "not opened")), ("A", ("keep", "no fault up to depth 4"))])

    def test_a_slow_twin_is_retested_in_every_output(self):
        words = "sweep", *drives(SLOW="media_mb_s=140", A="", B="", C=""), *QUICK
        for output in "folder/", "all.json":
            text, table = self.shelf(*words, "--output", output, "--keep-serials", status=0)
            self.assertEqual(table["SLOW"], ("retest", "30% slower than its twins"))
            self.assertEqual([table[serial][0] for serial in "ABC"], ["keep"] * 3)
            self.assertIn("140 MB/s, against 200 MB/s", text)
        saved = [json.loads(path.read_text()) for path in self.folder.glob("folder/*")]
        together = [json.loads(line) for line in
                    (self.folder / "all.json").read_text().splitlines()]
        for results in saved, together:
            self.assertEqual({each["serial"]: each["recommendation"]["action"] for each in results},
                             dict(SLOW="retest", A="keep", B="keep", C="keep"))
        [alone] = [path for path in self.folder.glob("folder/*") if "SLOW" in path.read_text()]
        self.assertIn("Action: retest", self.tagdepth("report", alone).stdout)

    def test_twins_are_compared_though_their_bridges_give_one_serial_number(self):
        results = self.results("sweep", "sim:hdd", "sim:hdd,media_mb_s=140", "sim:hdd", *QUICK)
        self.assertEqual([each["recommendation"]["action"] for each in results],
                         ["keep", "retest", "keep"])

    def test_a_drive_of_a_slower_model_is_kept(self):
        _, table = self.shelf("sweep", *drives(A="", B="", C="model=OTHER,media_mb_s=140"), *QUICK,
                              status=0)
        self.assertEqual({action for action, _ in table.values()}, {"keep"})

    def test_saved_results_get_the_same_table(self):
        for drive in drives(A="", B="", SLOW="media_mb_s=140", BAD=BAD_MEDIA):
            self.tagdepth("sweep", drive, *QUICK, "--keep-serials", "--output=all/", status=None)
        text = self.tagdepth("report", "all").stdout
        self.assertIn("4 drives of SIM HDD-7200 S001: 1 to return, 1 to retest, 2 to keep.", text)
        self.tagdepth("sweep", *drives(A=""), *QUICK, "--seed=99", "--output=again.json")
        self.assertIn("5 results for 4 drives", self.tagdepth("report", "all", "again.json").stdout)
        merged = self.tagdepth("recommend", "all").stdout
        self.assertRegex(merged, r"S001 +helps, 1 to return ")
        self.assertRegex(merged, r"Return .*\(BAD\)\n")

    def test_a_drive_to_return_shows_its_failing_blocks_and_their_sense_data(self):
        text, _ = self.shelf("sweep", *drives(A="", B=BAD_MEDIA), *QUICK, "--output=r.json",
                             status=1)
        [first, *_] = json.loads((self.folder / "r.json").read_text().splitlines()[1])["bad_reads"]
        self.assertRegex(text, rf"Failing blocks {first['lba']}, .*Unrecovered read error")
        self.assertIn("Sense data " + first["sense"], text)

    def test_a_fault_in_a_soak_stops_only_its_drive(self):
        words = "soak", "sim:hdd", "sim:hdd,error_above=4,serial=B", "--time=20"
        self.assertEqual(self.shelf(*words, status=1)[1]["B"][1], "patterns")
        self.assertEqual(len(list(self.folder.glob("tagdepth-soak-*-drive-2.csv"))), 1)
        healthy, faulty = self.results(*words, status=1)
        self.assertGreater(healthy["seconds"], 19)
        self.assertLess(faulty["points"][0]["trials"][0]["seconds"], 19)

    def test_a_second_fault_that_the_limit_does_not_cure_is_said_too(self):
        keys = "trim_fault=neighbours,trim_when=always,read_cliff=4"
        text, table = self.shelf("hunt", "sim:ssd," + keys, "sim:hdd,serial=B",
                                 "--probe=read-collapse,trim", CONSENT, "--destroy-data=B",
                                 status=1)
        self.assertEqual(table["SIM0001"], ("limit", "read-collapse, trim"))
        self.assertIn("Turn off fstrim.timer", text)

    def test_a_sick_unit_stands_out_though_its_whole_model_needs_a_limit(self):
        units = dict(A="", B="", C="", FREEZES="stall_every_s=2", WORN="bad_sectors=30",
                     SLOW="media_mb_s=100", GONE="vanish_s=22")
        text, table = self.shelf("sweep", *drives(**{
            serial: keys + ",task_set=8" for serial, keys in units.items()}), status=4)
        self.assertEqual({serial: action for serial, (action, _) in table.items()},
                         {serial: "retest" if keys else "limit" for serial, keys in units.items()})

    def test_a_keep_says_how_far_the_run_looked(self):
        _, table = self.shelf("sweep", *drives(A="error_above=8", B=""), "--depths=1,2,4", status=0)
        self.assertEqual(table["A"], ("keep", "no fault up to depth 4"))
        _, table = self.shelf("hunt", *drives(A="", B=""), "--time=40", status=None)
        self.assertNotEqual(table["A"][1], "no fault found")

    def test_a_drive_whose_ncq_libata_has_dropped_is_not_kept(self):
        _, table = self.shelf("sweep", "sim:sata,serial=A,ncq_dropped=1",
                              "sim:sata,serial=B,queue_depth=1", status=5)
        self.assertEqual(table, dict(A=("retest", "libata has turned NCQ off"),
                                     B=("keep", "no fault found")))

    def test_a_disk_that_others_keep_busy_is_not_called_slower_than_its_twins(self):
        text, _ = self.shelf("sweep", *drives(A="", B="", C="", D="foreign_iops=30"), status=None)
        self.assertNotIn("twins", text)

    def test_drives_of_one_group_keep_their_own_figures(self):
        text, _ = self.shelf("sweep", *drives(A="task_set=4", B="task_set=8", C="bad_sectors=3",
                                              D="self_test_failed=1"), *QUICK, status=1)
        self.assertEqual(re.findall(r"now: echo (\d+)", text), ["4", "8"])
        self.assertNotRegex(text, "Set the depth|grown defect")

    def test_verbose_adds_each_report(self):
        words = "sweep", *drives(A="", B=""), *QUICK
        brief, whole = (self.tagdepth(*words, *more).stdout for more in ([], ["--verbose"]))
        self.assertEqual((brief.count("Action:"), whole.count("Action:")), (0, 2))
        self.assertTrue(whole.endswith(brief))


class CommonFactor(ShelfCase):
    OLD = "firmware=SN02,read_cliff=4"

    def text(self, **keys):
        return self.shelf("sweep", *drives(**keys), *QUICK, status=1)[0]

    def test_a_finding_is_said_once_and_its_firmware_is_named(self):
        text = self.text(A=self.OLD, B=self.OLD, C=self.OLD, D="firmware=SN04", E="firmware=SN04")
        self.assertEqual(text.count("Queuing harms"), 1)
        self.assertIn("Limit 3 drives of SIM HDD-7200:", text)
        self.assertIn("Firmware SN02 has the fault and SN04 does not: install SN04.", text)

    def test_one_drive_is_weaker_evidence_against_its_firmware(self):
        self.assertIn("does not: try SN04.", self.text(A=self.OLD, D="firmware=SN04"))

    def test_a_firmware_is_not_named_unless_it_parts_the_drives(self):
        for others in (dict(C="firmware=SN02"), dict(C="firmware=SN04,read_cliff=4"),
                       dict(C="firmware=SN04,read_cliff=4,bad_sectors=5")):
            self.assertNotIn("Firmware", self.text(A=self.OLD, B=self.OLD, D="firmware=SN04",
                                                   **others))

    def test_a_firmware_is_not_cleared_by_a_drive_that_could_not_show_the_fault(self):
        for other in "queue_depth=4", "model=OTHER", "bus=uas":
            self.assertNotIn("Firmware",
                             self.text(A=self.OLD, B=self.OLD, D="firmware=SN04," + other))

    def test_a_fault_that_twins_lack_may_be_the_unit_s(self):
        self.assertIn("absent from 2 twins", self.text(A="read_cliff=4", B="", C=""))

    def test_a_firmware_is_named_for_a_fault_that_no_depth_cures(self):
        old = "firmware=SN02,mixed=inquiry"
        text, table = self.shelf("hunt", *drives(A=old, B=old, C="firmware=SN04"),
                                 "--probe=mixed-commands", status=1)
        self.assertEqual(table["A"], ("retest", "mixed-commands"))
        self.assertEqual(len(re.findall("Firmware SN02 has the fault and SN04 does not", text)), 1)


class OfferOfApply(SavedCase):
    def text(self, *results):
        (self.folder / "my shelf").write_text("\n".join(map(json.dumps, results)))
        return self.tagdepth("report", "my shelf").stdout.split(" drives")[-1]

    def test_it_takes_the_place_of_the_commands_if_the_whole_model_needs_the_limit(self):
        text = self.text(sweep("read_cliff=4", *QUICK, id="a"),
                         sweep("read_cliff=4", *QUICK, id="b"),
                         sweep("", *QUICK, id="c", firmware="S002"))
        self.assertIn("  apply: tagdepth apply 'my shelf'\n", text)
        self.assertNotIn("echo", text)

    def test_it_is_not_offered_if_its_rule_would_limit_a_drive_that_is_kept(self):
        text = self.text(sweep("read_cliff=4", *QUICK, id="a"), sweep("", *QUICK, id="b"))
        self.assertNotIn("  apply:", text)
        self.assertIn("  now:   echo 4 > ", text)
        self.assertIn("last until a reboot", text)
