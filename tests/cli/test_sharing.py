"""A result names nothing of the machine that made it."""
import json

from harness import Case


class Sharing(Case):
    def everything_saved(self):
        files = sorted(self.folder.glob("out/*"))
        page = self.tagdepth("recommend", "out", "--format=html").stdout
        return files, page + "".join(file.name + file.read_text() for file in files)

    def test_a_refused_drive_is_saved_without_its_users(self):
        done = self.tagdepth("run", "sim:hdd,degraded=1", "sim:hdd,serial=B", "--time=1",
                             "--output=out/", status=3)
        self.assertIn("md0", done.stderr)
        files, text = self.everything_saved()
        self.assertNotIn("md0", text)
        self.assertEqual(json.loads(files[-1].read_text())["ended"],
                         "refusing to load a member of a degraded or rebuilding array")

    def test_a_missing_drive_is_saved_without_the_name_of_its_link(self):
        (self.folder / "ata-EXAMPLE_SECRET1").symlink_to("/dev/sg4000")
        (self.folder / "wwn-0xSECRET2").symlink_to("gone")
        done = self.tagdepth("run", "sim:hdd", "ata-EXAMPLE_SECRET1", "wwn-0xSECRET2",
                             "/dev/sg4001", "--time=1", "--output=out/", status=4)
        self.assertIn("SECRET1", done.stderr)
        files, text = self.everything_saved()
        self.assertNotIn("SECRET", text)
        self.assertEqual(sorted(json.loads(file.read_text())["path"]["node"] for file in files),
                         ["/dev/sg4001", "drive 2", "drive 3", "sim:hdd"])
