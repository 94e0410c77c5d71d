"""`tagdepth apply` as an administrator meets it: other rules, refusals, failures and kills."""
import json

from applying import BARE_UDEV, EVERYTHING, PREPARE, RECORD, RULE, depth, depths, result, script
from harness import Case, Drive, Step, steps
from long_udev_rules import LIST, LOOKALIKES, NAMES, accuse, plug
from made_results import STALLS, TOO_LARGE
from rules import DEPTHS, volumes

DISKS = ["scsi:null:product=SAME,serial=ONE", "scsi:null:product=SAME,serial=TWO",
         "scsi:null:product=OTHER,serial=THREE", "sata:null:model=Some Drive,serial=FOUR"]
RESULTS = (result("all", "ONE", EVERYTHING) + result("four", "ONE", depth(4))
           + result("eight", "ONE", depth(8)) + result("two", "ONE", depth(2))
           + result("other", "THREE", depth(5)) + result("ata", "FOUR", depth(3))
           + result("large", "ONE", TOO_LARGE) + result("stalls", "ONE", STALLS))
ALL = "$(values ONE TWO THREE FOUR)"
APPLIED = "2 128 [bfq] 64"
UNDO = "tagdepth apply --undo"


def checked(text):
    """Says the settings before and after `text`, and the files that it leaves."""
    return script(f"echo before={ALL}\n{text}\necho after={ALL}; echo files=$(files)")


class ApplyCase(Case):
    def assert_as_before(self, done, status=None):
        self.assertEqual((done.said["after"], done.said["files"]), (done.said["before"], ""))
        self.assertEqual(done.said.get("status"), status and str(status))

    def words(self, done):
        return " ".join((done.stdout + done.stderr).split())


class Applying(ApplyCase):
    disks = DISKS
    prepare = PREPARE + RESULTS + BARE_UDEV

    @steps(checked(f"""tagdepth apply all.json >said; cp {RULE} first; cp {RECORD} record
                       tagdepth apply all.json; cmp first {RULE}; cmp record {RECORD}
                       tagdepth recommend all.json --format udev | grep ^ACTION |
                           cmp - <(grep ^ACTION {RULE})
                       {UNDO}; {UNDO}"""), "cat said")
    def test_twice_is_as_once(self, done, said):
        self.assert_as_before(done)
        self.assertIn("sda, sdb: queue_depth is 2 already", done.stdout)
        self.assertIn("There is nothing to undo.", done.stdout)
        self.assertRegex(said.stdout, r"sda, sdb: queue_depth from \d+ to 2\n")
        self.assertLessEqual(len(said.stdout.splitlines()), 9)
        self.assertLessEqual(max(map(len, said.stdout.splitlines())), 100)

    @steps(checked(f"""tagdepth apply four.json; tagdepth apply other.json
                       tagdepth apply two.json; tagdepth apply eight.json; echo now={ALL}
                       plug_again ONE TWO THREE; echo replugged={ALL}; {UNDO}"""))
    def test_later_results_add_to_the_first_and_the_lowest_limit_holds(self, done):
        self.assertEqual(depths(done.said["now"])[:3], [2, 2, 5])
        self.assertEqual(done.said["replugged"], done.said["now"])
        self.assertIn("an earlier apply limits queue_depth to 2", done.stdout)
        self.assertEqual(done.stdout.count("also lifts the limits of earlier applies, for QEMU"), 3)
        self.assertRegex(done.stdout, r"Lifting the limits of QEMU SAME \S+, QEMU OTHER \S+\.\n")
        self.assert_as_before(done)

    @steps(checked(f"""tagdepth apply stalls.json; tagdepth apply large.json; echo now={ALL}
                       plug_again ONE TWO; echo replugged={ALL}; {UNDO}"""))
    def test_a_later_transfer_limit_does_not_reset_the_read_ahead(self, done):
        self.assertRegex(done.said["now"], r"^\d+ 64 \S+ 64,")
        self.assertEqual(done.said["replugged"], done.said["now"])
        self.assert_as_before(done)

    @steps(checked(f"""tagdepth apply all.json; sed s/bfq/none/g all.json >none.json
                       tagdepth apply none.json; plug_again ONE; echo now=$(values ONE TWO)
                       echo rules=$(grep -c 'scheduler}}=' {RULE}); {UNDO}"""))
    def test_a_later_scheduler_replaces_the_first(self, done):
        self.assertEqual((done.said["now"].count("[none]"), done.said["rules"]), (2, "1"))
        self.assert_as_before(done)

    TUNED = "$(cat $queue/{nr_requests,iosched/read_expire,read_ahead_kb})"

    @steps(script(f"""queue=/sys/block/$(disk ONE)/queue; echo mq-deadline >$queue/scheduler
                      echo 77 >$queue/nr_requests; echo 400 >$queue/iosched/read_expire
                      echo 3000 >$queue/read_ahead_kb
                      tagdepth apply large.json; echo kept={TUNED}; tagdepth apply all.json
                      plug_again ONE; {UNDO}; echo undone={TUNED}; plug_again ONE"""))
    def test_what_a_setting_resets_comes_back(self, done):
        self.assertEqual((done.said["kept"], done.said["undone"]), ("77 400 3000",) * 2)

    @steps(checked(f"""late=$(address TWO); gone=$(address ONE); unplug TWO
                       tagdepth apply all.json; plug $late; echo late=$(values TWO)
                       unplug ONE; {UNDO}; plug $gone; plug_again ONE"""),
           script("plug_again ONE TWO"))
    def test_one_disk_comes_and_another_goes(self, done, _):
        self.assertEqual(done.said["late"], APPLIED)
        self.assertIn("one is not attached", done.stdout)
        self.assert_as_before(done)

    @steps(script(f"""echo 1 >/sys/block/$(disk TWO)/device/queue_depth; tagdepth apply four.json
                      echo 9 >/sys/block/$(disk ONE)/device/queue_depth; tagdepth list
                      {UNDO}; echo after={ALL}; plug_again ONE TWO"""))
    def test_values_that_others_set_stay(self, done):
        self.assertEqual(depths(done.said["after"])[:2], [9, 1])
        self.assertIn("not in force: queue_depth is 9, not 4", done.stdout)
        self.assertIn("not in force on sda.", done.stdout)
        self.assertIn("queue_depth stays 9", done.stdout)

    @steps(checked(f"""own=/etc/udev/rules.d/99-tagdepth.rules
                       tagdepth recommend eight.json --format udev --output $own
                       tagdepth list --json
                       tagdepth apply four.json; plug_again ONE; echo both={ALL}
                       {UNDO}; echo undone={ALL}
                       rm $own; udevadm control --reload; plug_again ONE TWO"""))
    def test_beside_a_rule_from_recommend(self, done):
        self.assertEqual([each.get("rule", {}).get("in_force") for each in done.results],
                         [False, False, None, None])
        self.assertEqual((depths(done.said["both"])[:2], depths(done.said["undone"])[:2]),
                         ([4, 4], [8, 8]))
        self.assertNotIn("Warning", done.stdout)
        self.assert_as_before(done)

    @steps(checked(f"""later=/etc/udev/rules.d/99-zz.rules
                       echo 'KERNEL=="sd*", ATTR{{queue/scheduler}}="none"' >$later
                       tagdepth apply all.json; plug_again ONE; tagdepth list
                       rm $later; {UNDO}; plug_again ONE"""))
    def test_a_rule_that_overrides_ours(self, done):
        self.assertIn("99-zz.rules runs later, and may set scheduler", done.stdout)
        self.assertIn("not in force: scheduler is none, not bfq", done.stdout)
        self.assert_as_before(done)

    @steps(checked(f"""for name in four other ata two; do tagdepth apply $name.json & done; wait
                       plug_again ONE THREE; echo now={ALL}; {UNDO}"""))
    def test_several_at_once(self, done):
        self.assertEqual(depths(done.said["now"]), [2, 2, 5, 3])
        self.assert_as_before(done)

    @steps(checked(f"""cd /sys/block/$(disk ONE)/device/power
                       echo 0 >autosuspend_delay_ms; echo auto >control
                       await grep -q suspended runtime_status; sent=$(<../iorequest_cnt)
                       tagdepth apply $OLDPWD/all.json; echo now=$(values ONE)
                       tagdepth list >/dev/null; {UNDO}
                       echo woken=$(($(<../iorequest_cnt) - sent)) $(<runtime_status)
                       echo on >control"""))
    def test_a_sleeping_disk_is_not_woken(self, done):
        self.assertEqual((done.said["now"], done.said["woken"]), (APPLIED, "0 suspended"))
        self.assert_as_before(done)

    @steps(checked(f"""udevadm control --exit; rm -f /run/udev/control
                       tagdepth apply all.json; echo now=$(values ONE); {UNDO}"""))
    def test_without_udevd(self, done):
        self.assertEqual(done.said["now"], APPLIED)
        self.assertIn("udevd is not running", done.stdout)
        self.assert_as_before(done)


def refusal(text, status, words):
    @steps(checked(text))
    def test(self, done):
        self.assert_as_before(done, status)
        self.assertIn(words, self.words(done))

    return test


def not_ours(make, words):
    """The file is left as it is, by apply and by --undo."""
    return refusal(f"""{make}; sum=$(ls -li {RULE}; cat {RULE})
                       refused tagdepth apply two.json; [ $(refused {UNDO}) = status=3 ]
                       [ "$sum" = "$(ls -li {RULE}; cat {RULE})" ]; rm {RULE}; {UNDO}""", 3, words)


class Refusals(ApplyCase):
    disks = DISKS + ["uas:null:product=SAME,serial=FIVE"]
    prepare = PREPARE + RESULTS + "modprobe -a dm_mod dm_delay" + BARE_UDEV

    test_model_not_attached = refusal(
        "sed s/SAME/GONE/g two.json >gone.json; refused tagdepth apply other.json gone.json",
        3, "no disk of that model and firmware is attached")
    test_adapter_not_attached = refusal(
        result("link", "ONE", depth(2, "adapter"))
        + """sed -i 's/"adapter":"1af4/"adapter":"1000/' link.json
             refused tagdepth apply link.json""", 3, "attached to that adapter")
    test_not_root = refusal("""cp two.json /run; chmod a+r /run/two.json
        refused setpriv --reuid 65534 tagdepth apply /run/two.json""", 4, "needs root")
    test_users_file = not_ours(f"echo '# mine' >{RULE}", "did not write")
    test_edited_file = not_ours(f"""tagdepth apply four.json; sed -i 's/="4"/="3"/' {RULE}""",
                                "has been edited")
    test_link = not_ours(f"ln -s /dev/null {RULE}", "not a regular file")
    test_read_only_etc = refusal("""mount -o remount,ro /etc/udev/rules.d
        refused tagdepth apply all.json; mount -o remount,rw /etc/udev/rules.d""", 4, "Read-only")
    test_full_etc = refusal("""cat /dev/zero >/etc/udev/rules.d/filler || :
        refused tagdepth apply all.json; rm /etc/udev/rules.d/filler""", 4, "No space")
    test_full_var = refusal("""mount -t tmpfs -o size=4k none /var/lib; echo >/var/lib/filler
        refused tagdepth apply all.json; umount /var/lib""", 4, "No space")
    # In these two, depths have been set by the time of the failure.
    test_setting_that_the_kernel_refuses = refusal(
        """loader=$(</proc/sys/kernel/modprobe); echo /bin/false >/proc/sys/kernel/modprobe
           refused tagdepth apply other.json all.json; echo $loader >/proc/sys/kernel/modprobe""",
        4, "cannot set scheduler to bfq: Invalid argument. All is as it was")
    test_setting_that_reads_back_otherwise = refusal(
        """sed 's/"read_ahead_kb": 64/"read_ahead_kb": 66/' all.json >odd.json
           refused tagdepth apply odd.json""", 4, "read_ahead_kb is 64 after being set to 66")
    test_damaged_record = refusal(
        f"""tagdepth apply two.json; cp {RECORD} record
            sed -i s,device/queue_depth,device/delete, {RECORD}; refused {UNDO}
            cp record {RECORD}; {UNDO}""", 2, "is damaged")
    test_unknown_layer = refusal(
        """dmsetup create slow --noudevsync --table "0 1000 delay /dev/$(disk TWO) 0 1"
           refused tagdepth apply two.json; dmsetup remove --noudevsync slow""",
        3, "unknown target (delay)")
    test_pass_through_program = refusal(
        """sleep 60 </dev/sg1 & refused tagdepth apply large.json; kill $!; wait""",
        3, "refusing to change max_sectors_kb")
    test_disk_under_test = refusal(
        """files=$(echo /sys/block/sd[ab]/device/queue_depth); echo 1 | tee $files
           refused flock /dev/sg1 tagdepth apply two.json; echo 128 | tee $files""",
        3, "another tagdepth is using this drive")

    @steps(checked(f"tagdepth apply all.json; echo usb=$(values FIVE); {UNDO}"))
    def test_usb_twin_gets_all_but_the_depth(self, done):
        self.assertRegex(done.said["usb"], r"^(?!2 )\d+ 128 \[bfq] 64")
        self.assertIn("queue_depth is left alone", done.stdout)
        self.assert_as_before(done)


class Stacks(ApplyCase):
    disks = DISKS
    prepare = PREPARE + RESULTS + volumes(other="sdc") + BARE_UDEV
    VOLUMES = "$(cat /sys/block/{md0,dm-?}/queue/read_ahead_kb)"

    @steps(checked(f"""tagdepth apply all.json; echo now={ALL}; echo volumes={VOLUMES}
                       echo 4096 | tee /sys/block/{{md0,dm-?}}/queue/read_ahead_kb; tagdepth list
                       udevadm trigger --settle --subsystem-match=block
                       echo by_udev={ALL} {VOLUMES}; {UNDO}; echo undone={VOLUMES}"""))
    def test_volumes_and_multipath_get_what_udev_gives_them(self, done):
        said = done.said
        _, size, scheduler, _ = said["before"].split(",")[1].split()
        self.assertEqual(said["now"].split(",")[:2], [APPLIED, f"2 {size} {scheduler} 64"])
        self.assertEqual(said["volumes"], "64 64 4096 64")
        self.assertEqual(said["by_udev"], f"{said['now']} {said['volumes']}")
        self.assertIn("read_ahead_kb of md0 is 4096, not 64", done.stdout)
        self.assertIn("sdb: max_sectors_kb is left alone", done.stdout)
        self.assertEqual(said["undone"], "4096 4096 4096 4096")
        self.assert_as_before(done)

    @steps(script(f"""export DM_DISABLE_UDEV=1; sed s/SAME/OTHER/g stalls.json >third.json
                      udevadm trigger --settle /sys/block/sdc; tagdepth apply third.json
                      dmsetup create late --noudevsync --table "0 900 linear /dev/sdc 1000"
                      udevadm settle; echo 4096 >/sys/block/dm-3/queue/read_ahead_kb
                      udevadm trigger --settle /sys/block/dm-3
                      echo late=$(</sys/block/dm-3/queue/read_ahead_kb); {UNDO}
                      echo left=$(ls /run | grep tagdepth)"""))
    def test_a_volume_that_is_made_afterwards(self, done):
        self.assertEqual((done.said["late"], done.said["left"]), ("64", ""))
        self.assertIn("dm-3: read_ahead_kb stays 64", done.stdout)

    @steps(script(f"""modprobe scsi_debug dev_size_mb=128 inq_vendor=QEMU inq_product=OTHER \\
                          inq_rev=$(</sys/block/sda/device/rev)
                      mkfs.btrfs -q /dev/sde; mount /dev/sde /mnt
                      file=$(echo /sys/class/bdi/btrfs-*/read_ahead_kb); echo before=$(<$file)
                      sed s/SAME/OTHER/g stalls.json >third.json; tagdepth apply third.json
                      echo now=$(<$file); umount /mnt; mount /dev/sde /mnt; udevadm settle
                      file=$(echo /sys/class/bdi/btrfs-*/read_ahead_kb); echo again=$(<$file)
                      {UNDO}; echo after=$(<$file)"""))
    def test_btrfs_is_known_again_under_its_new_name(self, done):
        self.assertEqual([done.said[name] for name in ("now", "again", "after")],
                         ["64", "64", done.said["before"]])


class HostileNames(Case):
    prepare = ("mkdir results; modprobe scsi_debug add_host=0 delay=0 max_queue=64\n"
               + "".join(plug(*name) for name in NAMES) + LIST)

    @steps(DEPTHS, "set -e\n" + "".join(map(accuse, range(0, len(NAMES), 2)))
           + "tagdepth apply results >&2" + DEPTHS, f"{UNDO} >&2" + DEPTHS)
    def test_apply_matches_the_names_that_udev_matches(self, before, applied, undone):
        [usual] = set(before.stdout.split())
        self.assertEqual(applied.stdout.split(), ["2", usual] * len(LOOKALIKES))
        self.assertNotIn("\x1b", applied.stderr)
        self.assertEqual(undone.stdout, before.stdout)


class Libata(ApplyCase):
    disks = [Drive("libata", serial="ONE")]
    READ = "sg_raw -r 512 -o /dev/null /dev/sg0 28 0 0 0 0 0 0 0 1 0"
    # libata refuses a FUA read exactly while NCQ is off.
    NCQ = READ.replace("28 0", "28 8") + " 2>/dev/null && echo ncq=on || echo ncq=off"
    prepare = (PREPARE + result("three", "ONE", depth(3)) + result("one", "ONE", depth(1))
               + BARE_UDEV)

    @steps(script(f"""echo before=$(values ONE); tagdepth apply one.json; {NCQ}
                      replug 0; udevadm settle; echo replugged=$(values ONE)"""),
           script(f"{UNDO}; echo after=$(values ONE); {NCQ}"))
    def test_ncq_goes_off_and_comes_back(self, applied, undone):
        self.assertEqual((applied.said["ncq"], depths(applied.said["replugged"])), ("off", [1]))
        self.assertEqual((undone.said["ncq"], undone.said["after"]), ("on", applied.said["before"]))

    STANDBY = "sg_raw /dev/sg0 85 06 20 0 0 0 0 0 0 0 0 0 0 40 e0 0 || :"

    @steps(STANDBY, script(f"tagdepth apply three.json; echo now=$(values ONE); {UNDO}"))
    def test_a_drive_in_standby_is_sent_nothing(self, _, done):
        self.assertEqual((depths(done.said["now"]), done.record["opcodes"]), ([3], {}))

    @steps(Step(f"{READ}; sleep 2", abort_one_in=1),
           script(f"tagdepth apply three.json; echo now=$(values ONE); {UNDO}"),
           Step(f"for try in 1 2 3 4; do {READ}; done; sleep 2", abort_one_in=1),
           script(f"tagdepth apply three.json; {UNDO}; {NCQ}"),
           script(f"""mount --bind /dev/null $(sysfs 0)/iotmo_cnt
                      tagdepth apply three.json; {UNDO}; {NCQ}"""))
    def test_ncq_that_libata_turned_off_stays_off(self, _, one_error, dropped, done, uncounted):
        """Before Linux 6.1 there is no count of libata's recoveries."""
        self.assertEqual(uncounted.said["ncq"], "off")
        self.assertEqual(depths(one_error.said["now"]), [3])
        self.assertIn("NCQ disabled", dropped.log)
        self.assertIn("libata has turned NCQ off", done.stdout)
        self.assertEqual(done.said["ncq"], "off")


class Switches(Case):
    disks = [Drive("libata", model="M", firmware="F", cdl=1)]
    prepare = PREPARE
    SWITCHES = "$(cat $(sysfs 0)/{ncq_prio,cdl}_enable 2>/dev/null)"

    @steps(script(f"""
        tagdepth sweep sim:sata,priority=honoured,cdl=honoured,cdl_enable=1,model=M,firmware=F \
            --max-latency=250ms --workload=randread --seed 1 --json |
            sed 's/"simulated":true/"simulated":false/' >marked.json
        [ ! -e $(sysfs 0)/cdl_enable ] || echo 1 >$(sysfs 0)/cdl_enable; echo before={SWITCHES}
        tagdepth apply marked.json --with priority; echo now={SWITCHES}
        {UNDO}; echo after={SWITCHES}"""), script("""
        cd $(sysfs 0); [ -e cdl_enable ] || exit 0
        echo 0 >power/autosuspend_delay_ms; echo auto >power/control
        await grep -q suspended power/runtime_status
        refused tagdepth apply $OLDPWD/marked.json --with priority
        echo state=$(<power/runtime_status); echo on >power/control"""))
    def test_priority_takes_the_place_of_duration_limits(self, done, asleep):
        """Linux 6.1 has no duration limits."""
        self.assertIn((done.said["before"], done.said["now"], asleep.said),
                      [("0", "1", {}), ("0 1", "1 0", {"status": "3", "state": "suspended"})])
        self.assertEqual(done.said["after"], done.said["before"])


# Runs a command once for each system call that changes something, and kills it on entering that.
KILL_AT_EACH = r"""
    state() { echo $(values ONE FOUR) $(cat /etc/udev/rules.d/*.rules 2>/dev/null | cksum); }
    kill_at_each() { # START NEXT STRACE_OPTIONS WORDS...
        local start=$1 next=$2 options=$3 call count status; shift 3
        for call in mkdir clone fchmod write fsync rename unlink kill; do
            for ((count = 1; ; count++)); do
                eval "$start" >/dev/null; status=0
                { strace -o /dev/null -e trace=$call,setsid $options \
                         -e inject=$call:signal=KILL:when=$count tagdepth "$@"
                } >/dev/null 2>&1 || status=$?
                flock /var/lib/tagdepth-apply true; killed=$(state)
                eval "$next" >/dev/null; then=$(state); tagdepth apply --undo >/dev/null
                echo "{\"at\": \"$call $count\", \"status\": $status, \"killed\": \"$killed\"," \
                     "\"then\": \"$then\", \"undone\": \"$(state)\", \"files\": \"$(files)\"}"
                [ $status = 137 ] || break
            done
        done
    }
"""
APPLY = "tagdepth apply all.json ata.json"
# The guardian dies at its first step.
NO_GUARDIAN = "-f -b execve -e inject=setsid:signal=KILL"


def killed(start, words, options, then):
    return Step(script(KILL_AT_EACH + f"""
        echo old=$(state); {start} >/dev/null; echo start=$(state)
        {APPLY} >/dev/null; echo new=$(state); {UNDO} >/dev/null
        kill_at_each '{start}' '{then}' '{options}' {words}"""), limit=900)


class Killed(Case):
    disks = [DISKS[0], DISKS[3]]
    prepare = (PREPARE + result("all", "ONE", EVERYTHING) + result("ata", "FOUR", depth(3))
               + result("four", "ONE", depth(4)) + BARE_UDEV)

    def check(self, done, then, whole):
        """Each kill leaves one of the states in `whole`, or else some leave another."""
        said, runs = done.said, done.results
        states = {run["killed"] for run in runs}
        self.assertGreaterEqual(sum(run["status"] == 137 for run in runs), 15)
        if whole:
            self.assertEqual(states, {said[name] for name in whole})
        else:
            self.assertGreater(len(states), 4)
        for run in runs:
            self.assertEqual((run["then"], run["undone"], run["files"]),
                             (said[then], said["old"], ""), json.dumps(run))

    @steps(killed(":", "apply all.json ata.json", "", UNDO))
    def test_apply_is_whole_or_not_at_all(self, done):
        self.check(done, "old", ["old", "new"])

    @steps(killed(APPLY, "apply --undo", "", UNDO))
    def test_undo_is_whole_or_not_at_all(self, done):
        self.check(done, "old", ["old", "new"])

    @steps(killed(":", "apply all.json ata.json", NO_GUARDIAN, UNDO))
    def test_undo_after_the_guardian_was_killed_too(self, done):
        self.check(done, "old", None)

    @steps(killed("tagdepth apply four.json", "apply all.json ata.json", NO_GUARDIAN, APPLY))
    def test_apply_after_a_second_apply_and_its_guardian_were_killed(self, done):
        self.check(done, "new", None)

    @steps(killed(APPLY, "apply --undo", NO_GUARDIAN, APPLY))
    def test_apply_after_an_undo_and_its_guardian_were_killed(self, done):
        self.check(done, "new", None)
