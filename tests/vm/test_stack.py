"""What lies above a disk and beneath a folder decides what may be done to it."""
from harness import Case, steps
from stacks import PREPARE, RandomStack, check_random_stacks, on, sparse_disks

MIRROR = "addpart /dev/sda 1 $M $((800 * M)); array 0 1 /dev/sda1 /dev/sdb"
READ = "tagdepth run /dev/sg0 --time 0.1"
STACKS = [RandomStack(seed, plain=seed < 1) for seed in (0, 2, 7)]


class Stacks(Case):
    disks = sparse_disks(2)
    prepare = PREPARE

    @steps(*(stack.step() for stack in STACKS))
    def test_random_stacks(self, *finished):
        check_random_stacks(self, STACKS, finished)

    @steps(on("""for n in 1 2; do addpart /dev/sda $n $((n * 1024 * M)) $((400 * M)); done
                 addpart /dev/sdb 1 $M $((400 * M))
                 array 0 1 /dev/sda1 /dev/sda2; array 1 1 /dev/sdb1 missing
                 dm both "0 $((400 * M)) linear /dev/md0 0
                          $((400 * M)) $((400 * M)) linear /dev/md1 0"
                 mount_ext4 /dev/mapper/both; before=$(written)""",
              "scratch; status=$?; echo written=$(($(written) - before)); exit $status", 3))
    def test_scratch_checks_the_second_array(self, done):
        self.assertIn("md1 (raid1, degraded)", done.stderr)
        self.assertEqual(done.said["written"], "0")

    @steps(on(MIRROR, """tagdepth run /dev/sg0 --depth 4 --time 8 --json &
                         after_event 0 mdadm -q /dev/md0 --fail /dev/sdb""", 4))
    def test_an_array_that_degrades_ends_the_load(self, done):
        self.assertEqual(done.said["late"], "0")
        self.assertIn("md0 (raid1, degraded)", done.stderr)
        self.assertRegex(done.result["ended"], "an array became degraded.*during the run$")

    @steps(on(f"{MIRROR}; md=/sys/block/md0/md; echo 1000 >$md/sync_speed_max",
              f"""echo check >$md/sync_action; tagdepth list; tagdepth list --json
                  {READ} --allow-degraded 2>/run/said; echo refused=$?; cat /run/said >&2
                  eval "$(cut -d '"' -f 2 -s /run/said)"; await grep -q idle $md/sync_action
                  {READ} >&2"""))
    def test_a_check_is_named_with_the_way_to_pause_it(self, done):
        self.assertEqual(done.said["refused"], "3")
        self.assertIn("a check or scrub is running: md0", done.stderr)
        self.assertRegex(done.stdout, r"(?m)^/dev/sg0 .* md0, being checked")
        self.assertEqual([each["scrubbing"] for each in done.results], [True, True])

    @steps(on("array 0 1 /dev/sda /dev/sdb missing missing missing missing",
              f"{READ} --json && mdadm -q /dev/md0 --fail /dev/sdb && {READ}", 3))
    def test_a_mirror_with_unused_slots_is_not_degraded(self, done):
        self.assertTrue(done.result["complete"])
        self.assertRegex(done.stderr, r"(?s)md0 \(raid1, clean\).*md0 \(raid1, degraded\)")
