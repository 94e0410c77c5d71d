"""The options for the block layer."""
from harness import Case


class Options(Case):
    def test_a_simulated_drive_has_no_file_system(self):
        for command in "sweep", "hunt":
            done = self.tagdepth(command, "--scratch=.", "sim:hdd", status=2)
            self.assertIn("a simulated drive has no file system", done.stderr)

    def test_conflicts_are_named(self):
        for words, cause in [(["run", "--via=sg,direct"], "run takes one"),
                             (["hunt", "--via=sg,direct"], "hunt takes --via sg or"),
                             (["hunt", "--via=buffered"], "hunt takes --via sg or"),
                             (["run", "--via=nvme"], "sg, direct, buffered"),
                             (["sweep", "--scratch=.", "--destroy-data=SIM0001"], "give one"),
                             (["sweep", "--scratch=.", "--write-cache=off"], "raw disk")]:
            self.assertIn(cause, self.tagdepth(*words, "sim:hdd", status=2).stderr)


class Plans(Case):
    def test_depth_off_where_the_table_has_that_row(self):
        [point] = self.result("run", "sim:sata", "--depth=off", "--time=1")["points"]
        self.assertEqual((point["depth"], point["queuing"]), (1, False))
        result = self.result("sweep", "sim:sata", "--depths=OFF,32", "--workload=randread")
        self.assertEqual([(point["depth"], point["queuing"]) for point in result["points"]],
                         [(1, False), (32, True)])
        self.assertIn("use --depth 1",
                      self.tagdepth("run", "sim:hdd", "--depth=off", status=2).stderr)

    def test_write_takes_streams(self):
        [point] = self.result("run", "sim:hdd", "--workload=write", "--streams=3", "--depth=6",
                              "--time=1", "--destroy-data=SIM0001")["points"]
        self.assertEqual(len(point["streams"]), 3)
        self.assertGreater(min(stream["share"] for stream in point["streams"]), 0.1)
        self.assertGreater(point["checked"], 0)

    def test_default_workloads_keep_one_writer(self):
        result = self.result("sweep", "sim:hdd,media_mb_s=20", "--streams=3", "--depths=1,8",
                             "--destroy-data=SIM0001")
        counts = {point["workload"]: point["stream_count"] for point in result["points"]}
        self.assertEqual((counts["readers"], counts["write"]), (3, 1))
