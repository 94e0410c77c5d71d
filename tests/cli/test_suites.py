"""The published experiments, on the drives that were fitted to them."""
from harness import Case

CONSENT = "--destroy-data=SIM0001"


def rates(result, workload, size=65536):
    return {point["depth"]: point["bytes_per_second"] for point in result["points"]
            if (point["workload"], point["size"], point["via"]) == (workload, size, "sg")}


class Suites(Case):
    def test_dcas_loses_writes_to_more_than_two_tags(self):
        for words in [], ["--suite=bonnie"]:
            result = self.result("sweep", "sim:dcas", *words, CONSENT, status=1)
            write = rates(result, "write")
            self.assertTrue(0.50 <= write[64] / write[1] <= 0.65, write)
            self.assertGreaterEqual(write[2] / write[1], 0.95)
            self.assertEqual(result["recommendation"]["depth"], 2)

    def test_striped_dcas_shows_the_same_order(self):
        write = rates(self.result("sweep", "sim:dcas", "sim:dcas", "--stripe=64", "--suite=bonnie",
                                  CONSENT, status=1), "write")
        self.assertGreaterEqual(write[2] / write[1], 0.95)
        self.assertLess(write[64] / write[1], 0.8)

    def test_s12_gains_from_tags_at_one_readers_expense(self):
        result = self.result("sweep", "sim:s12", "--suite=two-readers")
        readers = rates(result, "readers")
        self.assertTrue(1.15 <= readers[8] / readers[1] <= 1.40, readers)
        for point in result["points"]:
            if point["workload"] == "readers":
                greater = max(stream["share"] for stream in point["streams"])
                self.assertEqual(greater > 0.55, point["depth"] == 8)

    def test_second_reader_helps_scsi_and_ruins_ide(self):
        ide, scsi = self.results("sweep", "sim:ide", "sim:lps1080", "--suite=lmdd", status=5)
        self.assertLess(rates(ide, "readers", 8192)[1] / rates(ide, "read", 8192)[1], 0.3)
        for depth, rate in rates(scsi, "readers", 8192).items():
            self.assertGreater(rate / rates(scsi, "read", 8192)[depth], 1.1)

    def test_suites_that_write_need_consent(self):
        for suite, workloads in ("iozone", {"read", "write"}), ("dbench", {"clients"}):
            self.tagdepth("sweep", "sim:hdd", "--suite", suite, status=3)
            result = self.result("sweep", "sim:hdd", "--suite", suite, CONSENT)
            self.assertEqual({point["workload"] for point in result["points"]}, workloads)
