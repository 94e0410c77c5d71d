"""A setting that a disk does not bear is neither tried, advised nor exported."""
from harness import Case, remedies

STALLS = "--workload=randread", "--depths=1,2,32", "--max-latency=5ms"


class Restrictions(Case):
    def tried(self, drive):
        result = self.result("sweep", drive, *STALLS, status=5)
        return {name for point in result["remedy_points"] for name in point.get("settings", ())}

    def test_a_host_managed_disk_keeps_its_scheduler_and_command_size(self):
        self.assertLessEqual({"scheduler", "max_sectors_kb"}, self.tried("sim:hdd"))
        self.assertEqual(self.tried("sim:hdd,host_managed=1") - {"read_ahead_kb"}, {"queue_depth"})

    def test_its_size_fault_gets_no_command_and_no_rule(self):
        result = self.result("hunt", "sim:hdd,host_managed=1,size_kib=128",
                             "--probe=size-fault", "--output=a.json", status=1)
        self.assertEqual(remedies(result), {"max_sectors_kb": 128})
        self.assertEqual(result["recommendation"]["remedies"][0]["apply"],
                         "# set it before the disk is mounted")
        self.assertNotIn("remedy_points", result)
        rules = self.tagdepth("recommend", "a.json", "--format=udev").stdout
        self.assertIn("there is no rule", rules)
        self.assertNotIn("ACTION", rules)
