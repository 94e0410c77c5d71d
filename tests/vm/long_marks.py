"""Priority and duration limits reach the drive through the real libata, and leave no setting on."""
import unittest

from harness import BRISK, KERNEL, Case, Drive, Step, steps

HAS_LIMITS = KERNEL != "linux-image-amd64"
RUN = "tagdepth run /dev/sg0 --workload bystander --depth 4 --time 0.3s --json"
SWITCHES = "echo switches=$(cat $(sysfs 0)/{ncq_prio,cdl}_enable 2>/dev/null)"


def marks(done):
    """The FUA read is the one that finds out whether libata is queuing."""
    return set(done.record["marks"]) - {"fua"}


def killed(option, switch):
    return f"""tagdepth run /dev/sg0 --via direct --time 20s {option} >/dev/null &
               await '(( $(<$(sysfs 0)/{switch}) ))'; kill -9 $!; await_release 0; {SWITCHES}"""


class Marks(Case):
    disks = [Drive("libata", cdl=1, cdl_ms=50, actuators=2, **BRISK)]

    def check_only_the_bystander_is_marked(self, done, mark):
        kinds = {" ".join(kind.split()[:2]) for kind in done.record["waits_ms"]}
        self.assertEqual(kinds & {f"{mark} 8", f"{mark} 128", "unmarked 8", "unmarked 128"},
                         {f"{mark} 8", "unmarked 128"})
        self.assertEqual(marks(done), {mark})

    @steps("tagdepth info /dev/sg0")
    def test_info(self, done):
        self.assertRegex(done.stdout, r"NCQ priority +claimed, carried by this path, and off")
        self.assertRegex(done.stdout, r"Access ranges +2 claimed, carried by this path")
        self.assertRegex(done.stdout, "Duration limits +claimed, " +
                         ("carried" if HAS_LIMITS else "but the kernel lacks"))
        self.assertIn("for reads, 1: 50 ms;", done.stdout)

    @steps(*(f"{RUN} --priority --via {via} && {SWITCHES}" for via in ("sg", "direct")),
           f"{RUN} --priority --via buffered && {SWITCHES}",
           killed("--priority", "ncq_prio_enable"))
    def test_priority(self, by_sg, direct, buffered, after_kill):
        for done in by_sg, direct:
            self.check_only_the_bystander_is_marked(done, "priority")
        self.assertGreater(buffered.record["marks"]["priority"], 0)
        for done in by_sg, direct, buffered, after_kill:
            self.assertEqual(set(done.said["switches"].split()), {"0"})

    @steps(f"""echo 1 >$(sysfs 0)/ncq_prio_enable; ionice -c1 {RUN} --via direct
               echo 0 >$(sysfs 0)/ncq_prio_enable""",
           Step(f"setpriv --bounding-set -sys_nice,-sys_admin {RUN} --priority --via direct", 2))
    def test_the_class_of_tagdepth_itself(self, real_time, unprivileged):
        self.assertEqual(marks(real_time), set())
        self.assertIn("CAP_SYS_NICE", unprivileged.stderr)

    @unittest.skipIf(HAS_LIMITS, "this kernel has duration limits")
    @steps(Step(f"{RUN} --duration-limit 1", 2))
    def test_a_kernel_without_limits(self, done):
        self.assertIn("Linux 6.5", done.stderr)

    @unittest.skipUnless(HAS_LIMITS, "Linux has duration limits from 6.5")
    @steps("echo 1 >$(sysfs 0)/ncq_prio_enable",
           *(f"{RUN} --duration-limit 1 --via {via} && {SWITCHES}" for via in ("sg", "direct")),
           killed("--duration-limit 1", "cdl_enable"),
           f"""echo 0 >$(sysfs 0)/ncq_prio_enable; echo 1 >$(sysfs 0)/cdl_enable
               {RUN} --priority --via direct && {SWITCHES}; echo 0 >$(sysfs 0)/cdl_enable""",
           Step(f"{RUN} --duration-limit 1", 2, cdl_policy=0xF))
    def test_limits_and_priority_take_turns(self, _, by_sg, direct, after_kill, other, failing):
        for done in by_sg, direct:
            self.check_only_the_bystander_is_marked(done, "limit")
        self.assertEqual([done.said["switches"] for done in (by_sg, direct, after_kill, other)],
                         ["1 0", "1 0", "1 0", "0 1"])
        self.check_only_the_bystander_is_marked(other, "priority")
        self.assertIn("cdladm", failing.stderr)
        self.assertEqual(marks(failing), set())
        for done in by_sg, direct, failing:
            self.assertFalse({"3f", "57"} & set(done.record["opcodes"]), "a log was written")
