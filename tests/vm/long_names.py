"""The usb-storage.quirks remedy, btrfs on several disks, listing many, and what sysfs says."""
from harness import Case, steps

QUIRKS = "/sys/module/usb_storage/parameters/quirks"


class Names(Case):
    disks = ["uas:null"]

    @steps(f"""set -e; echo 1234:5678:t,46f4:0003:g >{QUIRKS}; tagdepth info /dev/sg0 --json
               tagdepth sweep sim:hdd,bus=uas,read_cliff=5 --workload read |
                   sed -n 's/ffff:0003/46f4:0003/g; s/^  now: //p' | sh
               device=$(dirname $(realpath /sys/bus/usb/drivers/uas/*:1.0))
               echo 0 >$device/authorized; echo 1 >$device/authorized; echo now=$(<{QUIRKS})""")
    def test_the_kernel_takes_the_usb_remedy(self, done):
        self.assertEqual(done.result["path"]["bridge_quirks"], "g")
        self.assertEqual(done.said["now"], "46f4:0003:ug,1234:5678:t,46f4:0003:g")
        self.assertIn("UAS is ignored for this device", done.log)

    @steps("""set -e; fresh_scsi_debug add_host=3 per_host_store=1 dev_size_mb=128 delay=0
              disks=(); for each in /sys/bus/pseudo/devices/*/host*/target*/*/block/*; do
                  disks+=(${each##*/})
              done
              modprobe btrfs; mkfs.btrfs -qK /dev/${disks[0]} /dev/${disks[2]}
              mount /dev/${disks[2]} /mnt; btrfs -q subvolume create /mnt/sub
              mount -o subvol=sub /dev/${disks[0]} /srv
              echo members=${disks[0]} ${disks[2]}; tagdepth info /mnt --json""",
           "tagdepth info /srv --json; status=$?; umount /mnt /srv; exit $status")
    def test_btrfs(self, top, subvolume):
        for done in top, subvolume:
            self.assertEqual([each["path"]["block"] for each in done.results],
                             top.said["members"].split())
            for each in done.results:
                self.assertIn("btrfs, clean", each["users"])

    @steps("""set -e; fresh_scsi_debug max_luns=1 delay=0 no_uld=1
              host=$(basename /sys/bus/pseudo/devices/adapter0/host*)
              for luns in 1 13 25; do
                  echo $luns >/sys/bus/pseudo/drivers/scsi_debug/max_luns
                  echo - - - >/sys/class/scsi_host/$host/scan
                  echo reads$luns=$(tagdepth list --json >/run/list; grep syscr /proc/$BASHPID/io)
              done
              echo listed=$(grep -c scsi_debug /run/list)""")
    def test_list_reads_no_more_for_each_further_disk(self, done):
        few, some, many = (int(done.said[f"reads{luns}"].split()[1]) for luns in (1, 13, 25))
        self.assertEqual(done.said["listed"], "25")
        self.assertLess(many - some, some - few + 100)


class FromSysfs(Case):
    disks = ["uas:null:serial=BRIDGED1"]
    qemu = " ".join(f"-blockdev node-name=n{n},driver=null-co,read-zeroes=on "
                    f"-device megasas-gen2,id=m{n},use_jbod={jbod} "
                    f"-device scsi-hd,bus=m{n}.0,drive=n{n}"
                    for n, jbod in enumerate(("off", "on")))

    @steps("""set -e; tagdepth info /dev/sg0 --json; modprobe dm-mod
              dmsetup --noudevsync create lv --table '0 4096 linear /dev/sda 0'
              before=$(<$(sysfs 0)/iorequest_cnt); tagdepth info /dev/sg0 --json
              echo sent=$(($(<$(sysfs 0)/iorequest_cnt) - before))""")
    def test_info_sends_nothing_to_a_usb_disk_in_use(self, done):
        idle, used = (each["device"] for each in done.results)
        self.assertEqual(done.said["sent"], "0")
        for key in "model", "serial", "id", "blocks", "write_cache", "supports_fua":
            self.assertEqual(used[key], idle[key], key)

    # QEMU's controller fails TEST UNIT READY, so its disks can only be listed.
    @steps("modprobe megaraid_sas; await test -e /dev/sdc; tagdepth list --json")
    def test_megaraid_sas_tells_a_volume_from_a_disk(self, done):
        said = [(each["path"]["logical_volume"], each["device"].get("raid_volume", False))
                for each in done.results if each["path"]["driver"] == "megaraid_sas"]
        self.assertEqual(sorted(said), [(False, False), (True, True)])
