"""`tagdepth apply`, a replug and `apply --undo`, with udevd running. long_apply.py has the rest."""
from applying import BARE_UDEV, EVERYTHING, PREPARE, depth, result, script
from harness import Case, steps
from manual import missing_from


class ApplyReplugUndo(Case):
    disks = ["scsi:null:product=SAME,serial=ONE", "scsi:null:product=SAME,serial=TWO",
             "scsi:null:product=OTHER,serial=THREE", "sata:null:model=Some Drive,serial=FOUR"]
    prepare = PREPARE + result("scsi", "ONE", EVERYTHING) + result("ata", "FOUR", depth(1)) + """
        echo 17 >/sys/block/$(disk TWO)/device/queue_depth""" + BARE_UDEV
    prepare += "\n" + result("disk", "THREE", depth(2))
    ALL = "$(values ONE TWO THREE FOUR)"

    @steps(script(f"""echo before={ALL}
                      tagdepth apply scsi.json ata.json; echo applied={ALL}
                      plug_again FOUR TWO ONE; echo replugged={ALL}
                      echo names=$(disk ONE) $(disk FOUR); tagdepth list --json
                      tagdepth apply --undo; echo undone={ALL}; echo files=$(files)"""))
    def test_the_settings_are_right_after_each_step(self, done):
        one, two, other, ata = done.said["before"].split(",")
        self.assertEqual(done.said["applied"].split(","),
                         ["2 128 [bfq] 64"] * 2 + [other, "1 " + ata.split(" ", 1)[1]])
        self.assertEqual((done.said["names"], two.split()[0]), ("sdd sda", "17"))
        self.assertNotEqual(one, two)
        self.assertEqual(done.said["replugged"], done.said["applied"])
        self.assertEqual({each["path"]["block"]: each["rule"]["in_force"]
                          for each in done.results if "rule" in each},
                         {"sda": True, "sdb": True, "sdd": True})
        self.assertEqual((done.said["undone"], done.said["files"]), (done.said["before"], ""))
        self.assertNotIn("Warning", done.stdout)

    @steps(script(f"""echo before={ALL}
                      refused strace -o calls -y -e trace=write \\
                          -e inject=write:signal=KILL:when=7 tagdepth apply scsi.json
                      grep -c 'write(.*</sys/.* = [0-9]' calls | sed s/^/written=/
                      flock /var/lib/tagdepth-apply true; echo after={ALL}; echo files=$(files)"""))
    def test_killed_half_way(self, done):
        self.assertEqual((done.said["status"], done.said["after"], done.said["files"]),
                         ("137", done.said["before"], ""))
        self.assertIn(int(done.said["written"]), range(1, 8))

    @steps(script("tagdepth apply disk.json; tagdepth apply --undo"))
    def test_the_output_is_as_the_manual_shows_it(self, done):
        self.assertEqual(missing_from(done.stdout, "stalls.md"), [])
