"""Each way to a disk is described truly, and whatever is not a disk is refused in words."""
from harness import Case, Step, steps

LONG_MODEL = "Example Spindle 9000 Plus"
COUNT_COMMANDS = "echo $1=$(cat /sys/class/scsi_generic/*/device/iorequest_cnt)"


def limit_of(document):
    return document["path"]["depth_limit"], document["path"]["limited_by"]


class Paths(Case):
    disks = [
        "scsi:null:serial=S512E,physical_block_size=4096,rotation_rate=10000",
        "scsi:null:serial=S4KN,logical_block_size=4096,physical_block_size=4096",
        f"sata:null:model={LONG_MODEL},ver=FW123456,serial=A1,rotation_rate=7200",
        "uas:null",
        "usb:null",
    ]
    qemu = "-blockdev node-name=n,driver=null-co,read-zeroes=on -device nvme,serial=N,drive=n"
    prepare = "fresh_scsi_debug num_parts=1"

    def check_all(self, documents):
        """The USB disks come in either order. Returns the six in the order of `disks`."""
        scsi, native, sata, *usb, debug = documents
        uas, bulk = sorted(usb, key=lambda each: each["path"]["bus"])
        ordered = [scsi, native, sata, uas, bulk, debug]
        self.assertEqual([(d["path"]["bus"], d["path"]["driver"], *limit_of(d)) for d in ordered], [
            ("scsi", "virtio_scsi", 128, "queue_depth"),
            ("scsi", "virtio_scsi", 128, "queue_depth"),
            ("sata", "ahci", 32, "the drive's NCQ"),
            ("uas", "uas", 14, "the uas bridge"),
            ("usb", "usb-storage", 1, "usb-storage"),
            ("scsi", "scsi_debug", 192, "the adapter"),
        ])
        self.assertEqual([d["path"]["depth_writable"] for d in ordered],
                         [True, True, True, False, False, True])
        self.assertEqual([d["device"]["blocks"] * d["device"]["block_size"] for d in ordered],
                         [64 << 30] * 5 + [8 << 20])
        self.assertEqual([d["device"]["ata"] for d in ordered], [False] * 2 + [True] + [False] * 3)
        self.assertEqual([d["in_use"] for d in ordered], [False] * 6)
        names = ("model", "firmware", "inquiry_model", "inquiry_firmware")
        self.assertEqual([sata["device"][name] for name in names],
                         [LONG_MODEL, "FW123456", LONG_MODEL[:16].strip(), "3456"])
        self.assertEqual((sata["path"]["adapter"], bulk["path"]["bridge"]),
                         ("8086:2922", "46f4:0001"))
        self.assertEqual([(d["serial"], d["block_size"], d["physical_block_size"], d["rpm"])
                          for d in (each["device"] for each in (scsi, native, sata))],
                         [("S512E", 512, 4096, 10000), ("S4KN", 4096, 4096, None),
                          ("A1", 512, 512, 7200)])
        return ordered

    @steps(f"""count() {{ {COUNT_COMMANDS}; }}
               count before; tagdepth list --json && tagdepth list; count after""")
    def test_list_sends_no_command(self, done):
        self.check_all(done.results)
        self.assertEqual(done.said["before"], done.said["after"])
        self.assertRegex(done.stdout, f"(?m)^/dev/sg2 .*{LONG_MODEL}")

    @steps("for n in {0..5}; do tagdepth info /dev/sg$n --json || exit; done")
    def test_info(self, done):
        ordered = self.check_all(done.results)
        self.assertNotEqual(ordered[3]["device"]["token"], ordered[4]["device"]["token"])
        self.assertTrue(ordered[2]["path"]["ncq"])
        self.assertEqual(ordered[2]["health"]["overall"], "GOOD")
        self.assertEqual(ordered[5]["health"]["celsius"], 38)

    @steps("ln -s /dev/sdc /run/link; tagdepth info /run/link --json")
    def test_link_to_a_block_node(self, done):
        self.assertEqual(done.result["path"]["node"], "/dev/sg2")

    @steps("tagdepth run /dev/sg{0..5} --depth 64 --time 1 --json")
    def test_no_depth_beyond_the_path_is_claimed(self, done):
        self.assertCountEqual([(r["path"]["bus"], p["depth"], p["errors"])
                               for r in done.results for p in r["points"]],
                              [("scsi", 64, 0)] * 3 + [("sata", 32, 0), ("uas", 14, 0),
                                                       ("usb", 1, 0)])
        self.assertIn("the limit is 1, set by usb-storage", done.stderr)

    @steps(Step("""bulk=$(tagdepth list --json | grep usb-storage | grep -o '/dev/sg[0-9]')
                   tagdepth sweep $bulk --workload randread --time 3 --json""", status=5))
    def test_sweep_through_usb_storage(self, done):
        self.assertEqual({point["depth"] for point in done.result["points"]}, {1})
        self.assertEqual(done.result["recommendation"]["verdict"], "inconclusive")
        self.assertIn("usb-storage", done.result["recommendation"]["reason"])

    @steps("tagdepth run /dev/sg0 --depth 256 --raise-depth --time 0.5 --json; say_depth after 0")
    def test_driver_that_clamps_the_depth(self, done):
        self.assertEqual((done.result["points"][0]["depth"], done.said["after"]), (128, "128"))

    @steps("""for n in {0..5}; do
                  most=$(tagdepth info /dev/sg$n --json | grep -oP '"max_transfer":\\K\\d+')
                  tagdepth run /dev/sg$n --size $most --depth 2 --time 0.2 --json || exit
              done""")
    def test_largest_transfer(self, done):
        for result in done.results:
            [point] = result["points"]
            self.assertEqual((point["size"], point["errors"]), (result["path"]["max_transfer"], 0))

    @steps(Step("tagdepth run /dev/sg1 --size 512", status=2),
           Step("tagdepth run /dev/sg3 --commands ata", status=2))
    def test_what_the_disk_cannot_take(self, small, ata):
        self.assertIn("4096", small.stderr)
        self.assertIn("--commands scsi", ata.stderr)

    @steps(Step("setpriv --reuid 65534 tagdepth sweep /dev/sg0", status=4),
           "setpriv --reuid 65534 tagdepth list --json")
    def test_not_root(self, sweep, listing):
        self.assertIn("needs root", sweep.stderr)
        self.check_all(listing.results)

    @steps(Step("tagdepth sweep /dev/sg9", status=4))
    def test_no_such_node(self, done):
        self.assertIn("/dev/sg9: no such node", done.stderr)

    @steps(Step("tagdepth sweep /dev/sdf1", status=2))
    def test_partition(self, done):
        self.assertIn("is a partition; name the whole disk, /dev/sdf", done.stderr)

    @steps(Step("modprobe nvme; await test -e /dev/nvme0n1; tagdepth sweep /dev/nvme0n1", status=2),
           Step("tagdepth sweep /dev/nvme0", status=2))
    def test_nvme(self, namespace, controller):
        self.assertIn("is an NVMe device", namespace.stderr)
        self.assertIn("is an NVMe device", controller.stderr)

    @steps(Step("fresh_scsi_debug ptype=5; tagdepth sweep /dev/sg5", status=2),
           Step("fresh_scsi_debug ptype=1; tagdepth sweep /dev/sg5", status=2))
    def test_cd_and_tape(self, cd, tape):
        self.assertIn("a CD or DVD drive", cd.stderr)
        self.assertIn("a tape drive", tape.stderr)

    @steps(Step("rmmod sg; tagdepth sweep /dev/sg0", status=4),
           Step("tagdepth sweep /dev/sda", status=4), "tagdepth list")
    def test_sg_not_loaded(self, generic, block, listing):
        self.assertIn("modprobe sg", generic.stderr)
        self.assertIn("modprobe sg", block.stderr)
        self.assertIn(LONG_MODEL, listing.stdout)
