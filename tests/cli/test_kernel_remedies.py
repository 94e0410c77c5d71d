"""Remedies that the kernel would misread or ignore."""
import re
import subprocess

from saved import SavedCase, active, sweep

PARAMETERS = "/sys/module/usb_storage/parameters/"


def behind(**path):
    result = sweep("bus=uas,read_cliff=5")
    result["path"].update(path)
    return result


class UsbQuirks(SavedCase):
    def remedy(self, result):
        text = self.tagdepth("report", *self.save(result)).stdout
        return dict(re.findall(r"(?m)^  (now|undo): +(.*)", text))

    def test_every_output_keeps_the_flags(self):
        for path, entry in [(dict(bridge="2109:0711"), "2109:0711:tu"),
                            (dict(bridge="4971:8024", bridge_quirks="g"), "4971:8024:guy")]:
            self.assertIn(f'echo "{entry}$(', self.remedy(behind(**path))["now"])
            for form in "udev", "linux":
                text = self.export(form, behind(**path))
                self.assertRegex(text, f"usb-storage.quirks={entry}\\s")

    def test_the_command_keeps_an_entry_that_the_run_did_not_see(self):
        remedy, quirks = self.remedy(behind(bridge="154b:f00d")), self.folder / "quirks"
        for before, after in [("", "154b:f00d:tu,"),
                              ("0bc2:2320:u,154B:F00D:gm,154b:f00d:y",
                               "154b:f00d:tugm,0bc2:2320:u,154B:F00D:gm,154b:f00d:y")]:
            quirks.write_text(before + "\n")
            for command, expected in (remedy["now"], after), (remedy["undo"], before):
                subprocess.run(command.replace(PARAMETERS, ""), shell=True, cwd=self.folder,
                               check=True)
                self.assertEqual(quirks.read_text(), expected + "\n")


class NoTags(SavedCase):
    def test_no_row_for_a_driver_that_ignores_it(self):
        for driver in "mpt3sas", "hpsa", "megaraid_sas", "smartpqi", "virtio_scsi":
            with self.subTest(driver):
                result = sweep("read_cliff=1")
                result["path"]["driver"] = driver
                text = self.export("linux", result)
                self.assertEqual(("BLIST_NOTQ" in text, "dev_flags" in text),
                                 (driver == "mpt3sas",) * 2)
                self.assertRegex(text, r"--format[\s*]+udev")
                self.assertTrue(active(self.export("udev", result)))
