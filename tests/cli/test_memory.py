"""A load whose buffers do not fit in memory is refused."""
import re

from harness import Case


class Memory(Case):
    def test_the_buffers_of_all_the_drives_count(self):
        drives = [f"sim:hdd,max_kib=32768,queue_depth=256,serial=S{n}" for n in range(256)]
        done = self.tagdepth("run", *drives, "--size=32M", "--depth=256", "--time=1ms",
                             "--trace=-", status=3)
        taken = int(re.search(r"buffers would take (\d+) GiB", done.stderr)[1])
        self.assertEqual((taken % 8, done.stdout), (0, ""))
