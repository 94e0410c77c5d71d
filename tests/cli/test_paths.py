"""Depth limits, SATA, health, and several drives at once."""
from harness import Case, point_of

QUICK = ["--workload=randread", "--depths=1,32"]


def levels(result):
    return {(point["depth"], point["queuing"]) for point in result["points"]}


def notes(result):
    return " ".join(result["notes"])


class Limits(Case):
    def test_depth_stops_at_the_limit_and_names_it(self):
        for drive, limit, layer in [("hdd,bus=usb", 1, "usb-storage"), ("sata", 32, "NCQ"),
                                    ("hdd,can_queue=20", 20, "adapter"),
                                    ("hdd,queue_depth=4", 4, "--raise-depth"),
                                    ("sata,ncq_dropped=1", 1, "turned NCQ off")]:
            result = self.result("run", "sim:" + drive, "--depth=64", "--time=2")
            [point] = result["points"]
            self.assertEqual(point["depth"], limit)
            self.assertAlmostEqual(point["achieved_depth"], limit, delta=0.1)
            self.assertIn(layer, notes(result))

    def test_raise_depth(self):
        run = ["run", "--depth=32", "--time=1", "--raise-depth"]
        self.assertEqual(levels(self.result(*run, "sim:hdd,queue_depth=4")), {(32, True)})
        self.assertEqual(levels(self.result(*run, "sim:sata,ncq_dropped=1")), {(1, False)})
        self.tagdepth(*run, "sim:hdd,queue_depth=4,mounted=1", status=3)

    def test_a_sleeping_drive_is_not_timed_while_it_wakes(self):
        [point] = self.result("run", "sim:hdd,asleep=1", "--time=2")["points"]
        self.assertLess(point["latency_us"]["max"], 50000)


class Sata(Case):
    def test_both_command_sets_give_one_curve_with_a_baseline(self):
        scsi, ata = (self.result("sweep", "sim:sata", *QUICK, "--commands", commands)
                     for commands in ("scsi", "ata"))
        for result in scsi, ata:
            self.assertEqual(levels(result), {(1, False), (1, True), (32, True)})
        self.assertAlmostEqual(point_of(ata, "randread", 32)["iops"] /
                               point_of(scsi, "randread", 32)["iops"], 1, delta=0.1)

    def test_a_translator_that_serialises_is_not_called_deep(self):
        result = self.result("run", "sim:sata,bus=hba", "--commands=ata", "--depth=32", "--time=1")
        self.assertEqual(levels(result), {(1, False)})
        self.assertIn("singly", notes(result))

    def test_a_disk_in_use_is_only_read(self):
        drive = "sim:sata,mounted=1"
        self.assertEqual(levels(self.result("sweep", drive, *QUICK)), {(1, True), (32, True)})
        self.assertIn("in use", self.tagdepth("run", drive, "--time=1").stderr)
        self.tagdepth("run", drive, "--commands=ata", status=3)
        self.assertIn("--allow-stalls", self.tagdepth("soak", drive, status=3).stderr)
        self.tagdepth("soak", drive, "--allow-stalls", "--time=10")


class Health(Case):
    def test_warnings(self):
        for drive in "sim:hdd", "sim:sata":
            run = ["run", "--time=10"]
            self.assertEqual(notes(self.result(*run, drive)), "")
            self.assertIn("FAILING", notes(self.result(*run, drive + ",failing=1", status=1)))
            self.assertIn("cable", notes(self.result(*run, drive + ",link_error_rate=0.01",
                                                     status=1)))


class Several(Case):
    def test_one_failure_does_not_stop_the_others(self):
        drives = [f"sim:hdd,serial=S{number}" for number in range(8)]
        drives[2] += ",vanish_s=5"
        unopened, *results = self.results("sweep", "sim:hdd,no_medium=1", *drives, status=4)
        self.assertIn("no medium", unopened["ended"])
        self.assertEqual(len({result["device"]["id"] for result in results}), 8)
        self.assertEqual([result["recommendation"]["verdict"] for result in results],
                         ["helps"] * 2 + ["inconclusive"] + ["helps"] * 5)
        self.assertFalse(results[2]["complete"])
        self.assertTrue(results[2]["points"])

    def test_a_stripe_is_one_faster_volume_with_no_advice(self):
        sweep = ["sweep", "--workload=read", "--depths=1,8"]
        stripe = self.result(*sweep, "sim:hdd", "sim:hdd,serial=B", "--stripe=64")
        single = self.result(*sweep, "sim:hdd")
        self.assertGreater(point_of(stripe, "read", 8)["iops"],
                           1.8 * point_of(single, "read", 8)["iops"])
        self.assertIsNone(stripe["recommendation"]["depth"])
