"""Each fault ends in bounded time, in words, with settings restored and the result saved."""
from harness import BRISK, HERE, Case, Drive, Step, steps

KNOBS = "/sys/bus/pseudo/drivers/scsi_debug"
MEDIUM, TIME_OUT, RECOVERED, TRANSPORT, SHORT = 0x2, 0x80, 0x8, 0x10, 0x100
RUN = "tagdepth run /dev/sg3 --depth 16 --raise-depth --output /run/result"
SWEEP = ("tagdepth sweep /dev/sg3 --workload read --depths 1,2,128 --raise-depth "
         "--output /run/result")


def on_scsi_debug(script, status, opts=0, every_nth=0):
    """Runs with queue_depth at 8, then shows it and whatever result was saved."""
    return Step(f"""rm -f /run/result; echo 8 >$(sysfs 3)/queue_depth
                    echo {every_nth} >{KNOBS}/every_nth; echo {opts} >{KNOBS}/opts
                    ({script}); status=$?
                    echo 0 >{KNOBS}/opts; say_depth depth 3; cat /run/result; exit $status""",
                status)


def in_mid_run(deed, run=f"{RUN} --time 100"):
    return f"set -m; {run} & job=$!; await_load 3 1000; {deed}; wait $job"


def left_hanging(node):
    return f"""(echo 8 >$(sysfs {node})/queue_depth; SECONDS=0
                tagdepth run /dev/sg{node} --depth 16 --raise-depth --time 200 --json \\
                    --range {50 * node}%:100% || echo status=$?
                echo seconds=$SECONDS; say_depth depth {node}) &>/run/hanging{node} &"""


def once_it_gives_up(node):
    return Step(f"until grep -q ^depth= /run/hanging{node}; do sleep 1; done; "
                f"cat /run/hanging{node}")


class Faults(Case):
    disks = [Drive(serial="QUEUED", hang_from=0.5, hang_to=0.505, **BRISK),
             Drive(serial="SINGLE", hang_from=0.49, hang_to=0.51, **BRISK),
             Drive(**BRISK)]
    # virtio-scsi never times a command out. The long waits pass while the other tests run.
    prepare = f"{left_hanging(0)} {left_hanging(1)} fresh_scsi_debug medium_error_count=100"

    def check(self, done, words, complete):
        result = done.result
        self.assertIn(words, done.stderr + "\n".join(result["notes"]))
        self.assertEqual((result["complete"], done.said["depth"]), (complete, "8"))
        self.assertGreater(result["points"][0]["iops"], 0)
        return result["points"][0]

    @steps(on_scsi_debug(f"{RUN} --time 2", 1, MEDIUM))
    def test_medium_errors(self, done):
        self.assertGreater(self.check(done, "Unrecovered read error", True)["errors"], 0)
        self.assertEqual(done.result["recommendation"]["cause"], "bad-media")

    # scsi_debug's recovered error has ASC 5Dh, with which a drive predicts its own failure.
    @steps(on_scsi_debug(f"{RUN} --time 2", 1, RECOVERED, 100))
    def test_recovered_errors(self, done):
        self.assertEqual(self.check(done, "recovered error", True)["errors"], 0)
        self.assertIn("predicts its own failure", str(done.result["kernel_events"]))

    # scsi_debug keeps an injection that an earlier test left unused, and `info` takes it.
    @steps(on_scsi_debug(f"tagdepth info /dev/sg3 &>/dev/null; {RUN} --time 2", 1, TRANSPORT, 100))
    def test_transport_errors(self, done):
        self.assertGreater(self.check(done, "Aborted Command", True)["errors"], 0)

    @steps(on_scsi_debug(f"{RUN} --time 2", 1, SHORT, 100))
    def test_short_transfers(self, done):
        self.assertGreater(self.check(done, "short transfer", True)["errors"], 0)

    @steps(on_scsi_debug(f"ulimit -n 40; {SWEEP}", 4))
    def test_few_descriptors(self, done):
        self.check(done, "ulimit -n", False)

    @steps(on_scsi_debug(f"ulimit -v 50000; {SWEEP} --size 512k", 4))
    def test_little_memory(self, done):
        self.check(done, "out of memory", False)

    @steps(f"cc -D_GNU_SOURCE -shared -fPIC -o /run/limit.so {HERE}/mapping_limit.c",
           on_scsi_debug(f"LD_PRELOAD=/run/limit.so {SWEEP}", 4),
           on_scsi_debug("LD_PRELOAD=/run/limit.so tagdepth run /dev/sg2 /dev/sg3 "
                         "--stripe 32 --depth 4 --output /run/result", 4))
    def test_buffer_that_fills_the_address_space(self, _, sweep, stripe):
        self.check(sweep, "out of memory", False)
        self.assertIn("out of memory", stripe.stderr)
        self.assertFalse(stripe.result["complete"])

    @steps(on_scsi_debug(
        """mkdir /run/small /run/spare; mount -t tmpfs -o size=64k none /run/small
           echo earlier=whole >/run/small/result
           trap 'cat /run/small/result /run/spare/*; echo left=$(ls -A /run/small)' EXIT
        """ + in_mid_run("cat /dev/zero >/run/small/filler",
                         f"TMPDIR=/run/spare {RUN.replace('/run/', '/run/small/')} --time 4"), 4),
           Step("tagdepth sweep /dev/sg2 --output /run/small/result", status=2, drive=2))
    def test_full_disk(self, filled, full):
        self.check(filled, "cannot write /run/small/result: No space left", True)
        self.assertEqual((filled.said["earlier"], filled.said["left"]), ("whole", "filler result"))
        self.assertIn("No space left", full.stderr)
        self.assertEqual(full.record["opcodes"], {})

    @steps(on_scsi_debug(f"{RUN} --time 100 --trace - | head -n 900 >/dev/null; "
                         "exit $PIPESTATUS", 141))
    def test_closed_pipe(self, done):
        self.check(done, "Broken pipe", False)
        self.assertLess(done.result["seconds"], 50)

    @steps(on_scsi_debug(in_mid_run("tagdepth run /dev/sdd; echo second=$?; kill -INT $job"), 130))
    def test_second_tagdepth(self, done):
        self.check(done, "another tagdepth", False)
        self.assertEqual(done.said["second"], "3")

    @steps(on_scsi_debug(in_mid_run("echo 3 >$(sysfs 3)/queue_depth", f"{RUN} --time 6"), 4,
                         RECOVERED, 50))
    def test_depth_that_someone_else_lowered_stays(self, done):
        self.assertIn("queue_depth was changed from 16 to 3", done.stderr)
        self.assertEqual(done.said["depth"], "3")

    @steps(on_scsi_debug(in_mid_run("kill -STOP $job; sleep 4; kill -CONT $job",
                                    f"{RUN} --time 3").replace("set -m", "set +m"), 0))
    def test_being_stopped_is_no_stall_of_the_drive(self, done):
        point = self.check(done, "stopped and resumed", True)
        self.assertNotIn("stalls", point)
        self.assertLess(point["latency_us"]["max"], 2e6)

    @steps(on_scsi_debug(in_mid_run(
        "dd if=/dev/urandom of=/dev/sdd bs=512k count=2 oflag=direct",
        "tagdepth run /dev/sg3 --depth 1 --time 8 --workload randwrite --output /run/result "
        "--destroy-data $(tagdepth info /dev/sg3 | awk '/^Serial/ { print $2 }')"), 0))
    def test_another_programs_writes_are_no_wrong_data(self, done):
        [point], [finding] = done.result["points"], done.result["findings"]
        self.assertGreater(point["overwritten"], 0)
        self.assertNotIn("wrong", point)
        self.assertEqual(finding["cause"], "written-by-another-user")

    @steps(on_scsi_debug(in_mid_run("echo offline >$(sysfs 3)/state"), 4),
           Step("tagdepth run /dev/sg3", status=4), "echo running >$(sysfs 3)/state")
    def test_set_offline(self, during, before, _):
        self.check(during, "offline", False)
        self.assertIn("offline", before.stderr)

    @steps(on_scsi_debug(f"{RUN} --time 200", 4, TIME_OUT, 1000))
    def test_time_out(self, done):
        self.check(done, "timed out", False)
        [finding] = done.result["findings"]
        self.assertEqual((finding["verdict"], finding["reset_depth"]), ("inconclusive", 16))
        self.assertLess(done.result["seconds"], 100)

    @steps(on_scsi_debug(in_mid_run("echo 1 >$(sysfs 3)/delete"), 4))
    def test_removed(self, done):
        self.assertIn("removed", done.stderr)
        self.assertFalse(done.result["complete"])
        self.assertGreater(done.result["points"][0]["iops"], 0)

    @steps(Step("tagdepth sweep /dev/sg2", status=4, drive=2, no_medium=1))
    def test_no_medium(self, done):
        self.assertIn("no medium", done.stderr)

    @steps(*(Step("tagdepth run /dev/sg2 --depth 4 --time 2 --json", status, drive=2,
                  attention=code, attention_at=at)
             for code, at, status in ((0x2900, 0, 0), (0x2A01, 50, 0), (0x2900, 50, 4))))
    def test_unit_attention(self, power_on, news, reset):
        for done in (power_on, news):
            self.assertEqual(done.record["events"]["attentions"], 1)
            self.assertEqual((done.result["complete"], done.result["points"][0]["errors"]),
                             (True, 0))
        self.assertIn("reset", reset.stderr)

    @steps(Step("tagdepth info /dev/sg2", drive=2, stopped=1),
           *(Step("tagdepth run /dev/sg2 --time 0.5 --json", drive=2, stopped=stopped,
                  spin_up_ms=3000) for stopped in (0, 1)))
    def test_sleeping_drive(self, info, standby, stopped):
        self.assertFalse({"1b", "28"} & set(info.record["opcodes"]))
        self.assertEqual(stopped.record["opcodes"]["1b"], 1)
        for done in (standby, stopped):
            self.assertGreater(done.seconds - done.result["seconds"], 3, "spin-up was timed")

    @steps(once_it_gives_up(0), once_it_gives_up(1))
    def test_command_that_never_completes(self, queued, single):
        for done in (queued, single):
            self.assertIn("never completed", done.stdout)
            self.assertEqual((done.said["status"], done.said["depth"]), ("4", "8"))
            self.assertLess(int(done.said["seconds"]), 200)
        self.assertFalse(queued.result["complete"])
