"""What libata does about a drive's errors must not change their cause."""
from harness import Case, finding_of

ERRORS = "--probe=queued-errors"


class Libata(Case):
    def test_a_hunt_confirms_aborts_without_losing_ncq(self):
        for seed in range(3):
            result = self.result("hunt", "sim:sata,error_above=8,ncq_errors=4", ERRORS, status=1,
                                 seed=seed)
            finding = finding_of(result, "queued-errors")
            self.assertEqual((finding["cause"], finding["depth"]), ("errors-when-queued", 8))
            self.assertIn("ATA PASS-THROUGH", " ".join(result["notes"]))

    def test_a_hunt_keeps_to_scsi_commands_unless_it_gains_and_may_change(self):
        for drive, words, status in (("sim:sata", (), 0),
                                     ("sim:sata,bad_from=0.5,bad_to=0.51", (), 1),
                                     ("sim:sata,link_error_rate=0.002", (), 1),
                                     ("sim:sata,error_above=8", ("--commands=scsi",), 1),
                                     ("sim:sata,error_above=8,bus=hba", (), 1),
                                     ("sim:sata,error_above=8,mounted=1", (), 4)):
            result = self.result("hunt", drive, ERRORS, *words, status=status)
            self.assertNotIn("ATA PASS-THROUGH", " ".join(result["notes"]), drive)

    def test_a_link_error_counts_once_and_leaves_ncq_on(self):
        result = self.result("run", "sim:sata,link_error_rate=0.005,ncq_errors=4", "--depth=32",
                             "--time=60", status=1)
        [point] = result["points"]
        self.assertEqual(result["recommendation"]["cause"], "bad-link")
        self.assertLessEqual(point["errors"], result["health_after"]["crc_errors"])
        self.assertGreater(point["aborted"], 20 * point["errors"])

    def test_a_link_error_in_the_second_try_is_no_bad_sector(self):
        for bus in "sata", "hba", "uas":
            result = self.result("run", f"sim:sata,bus={bus},link_error_rate=0.3", status=1)
            self.assertEqual(result["recommendation"]["alerts"], ["bad-link"])

    def test_a_hunt_through_the_block_layer(self):
        result = self.result("hunt", "sim:sata,error_above=8", "--via=direct", status=1)
        finding = finding_of(result, "queued-errors")
        self.assertEqual((finding["cause"], finding["depth"]), ("errors-when-queued", 8))
        self.assertEqual({point["via"] for point in result["points"]}, {"direct"})
        self.assertEqual(finding_of(result, "inert-queue")["cause"], "needs-pass-through")

    def test_slow_bad_sectors_are_no_freezes_and_no_fault_of_size(self):
        for seed in range(3):
            result = self.result("hunt", "sim:sata,bad_from=0.5,bad_to=0.52,bad_s=3", status=1,
                                 seed=seed)
            self.assertEqual(result["recommendation"]["alerts"], ["bad-media"])
            self.assertEqual([f["probe"] for f in result["findings"] if f["verdict"] == "found"],
                             [])
