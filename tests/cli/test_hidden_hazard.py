"""A drive that IDENTIFY can harm is asked nothing while in use behind a foreign translator."""
from harness import Case

FRAGILE = "sim:sata,model=SAMSUNG HD204UI"


class HiddenHazard(Case):
    def test_refused_while_in_use(self):
        for command in ("info", "run"):
            done = self.tagdepth(command, f"{FRAGILE},bus=hba,mounted=1", status=3)
            self.assertIn("known hazard", done.stderr)

    def test_allowed_when_idle_or_under_libata_or_for_other_models(self):
        for drive in (f"{FRAGILE},bus=hba", f"{FRAGILE},mounted=1", "sim:sata,bus=hba,mounted=1"):
            self.assertTrue(self.result("run", drive, "--time", 1)["complete"])
