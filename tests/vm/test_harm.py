"""A run harms neither the users of a disk nor the rest of the machine."""
from harness import BRISK, Case, Drive, Step, steps

WRITE = "tagdepth run --scratch /run/clients --workload randwrite --depth 8"


class InUse(Case):
    disks = [Drive(**BRISK, gigabytes=1, wce=0), "scsi:null:serial=SECRET1"]
    prepare = """modprobe ext4; mkdir /run/clients
                 mkfs.ext4 -q -m 0 -N 64 -O ^has_journal -E nodiscard /dev/sda 680M
                 mount -o noinit_itable /dev/sda /run/clients; sync"""

    @steps(Step(f"{WRITE} --time 60 --output damaged.json", status=1, lose_write=4, one_in=5),
           "cat damaged.json; tagdepth report damaged.json --format html")
    def test_wrong_data_stops_the_load_and_is_said_first(self, run, saved):
        self.assertRegex(run.stdout, "^Your files may be damaged")
        self.assertIn("Your files may be damaged", run.stderr)
        self.assertRegex(saved.stdout, r'class="verdict bad"><div>\s*<p[^>]*>Your files may be')
        self.assertFalse(saved.result["complete"])
        self.assertIn("wrong at depth 8", saved.result["ended"])
        self.assertLess(saved.result["points"][0]["trials"][0]["seconds"], 10)

    @steps(Step("""mkdir -p /dev/disk/by-id; cd /dev/disk/by-id
                   ln -s ../../sda scsi-SEXAMPLE_SN0001; ln -s ../../sdb scsi-SQEMU_SECRET1; cd -
                   tagdepth run /dev/disk/by-id/* --time 0.2 --raise-depth --output out/""", 3),
           "ls out; cat out/*; tagdepth recommend out --format html")
    def test_results_name_no_serial_number_or_mount_point(self, run, saved):
        self.assertIn("/run/clients", run.stderr)
        self.assertNotRegex(saved.stdout, "SN0001|SECRET|clients")
        self.assertEqual({each["path"]["node"] for each in saved.results}, {"/dev/sda", "/dev/sg1"})

    @steps(Step("""echo 128 >/sys/block/sdb/device/queue_depth
                   tagdepth run /dev/sg1 --via direct --size 32M --depth 128 --time 1""", 3),
           Step("""mkdir /run/groups; mount -t cgroup2 none /run/groups; cd /run/groups
                   echo +memory >cgroup.subtree_control; mkdir -p outer/inner
                   echo 100M >outer/memory.max; echo $$ >outer/inner/cgroup.procs
                   tagdepth run /dev/sg1 --size 1M --depth 128 --time 1""", 3))
    def test_buffers_must_fit_in_memory(self, machine, group):
        self.assertRegex(machine.stderr, "buffers would take 4 GiB.*the machine has")
        self.assertRegex(group.stderr, "buffers would take 128 MiB.*control group")
        self.assertNotIn("oom", machine.log + group.log)
