"""The check for data, on a large disk whose partition table is lost."""
from harness import Case, Drive, Step, steps

WRITE = "tagdepth run /dev/sg0 --workload write --time 0.1 --destroy-data SN0001"


class LostPartition(Case):
    disks = [Drive(gigabytes=3726)]

    @steps(f"{WRITE} --allow-nonblank", WRITE,
           "mkfs.ext4 -qF -O ^has_journal -N 64 -E nodiscard,offset=$((20 << 30)) /dev/sda 200M",
           Step(WRITE, status=3))
    def test_a_file_system_at_20_gib_is_found(self, unchecked, blank, _, refused):
        print(f"\nthe check takes {blank.seconds - unchecked.seconds:.1f} s")
        self.assertRegex(refused.stderr, f"ext4 .*at byte {20 << 30}")
        self.assertEqual(refused.record["writes"], 0)
