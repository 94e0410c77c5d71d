"""A short form of long_watch*.py: `watch` under the real libata."""
from harness import BRISK, Case, Step, steps
from manual import missing_from
from watches import SHELL, disks_of, hanging, suspects_of


class Recorder(Case):
    disks = [hanging(0, **BRISK)]

    @steps(Step(SHELL + """short_timeouts 1; start_watch /dev/sda
                           for i in 1 2; do
                               read_block sda 0 600; read_smart sda; read_block sda 0 2
                           done
                           sleep 1.5; read_block sda 4096; stop_watch
                           echo left=$(leftovers)""", hang_after="smart", bad_block=4096))
    def test_a_time_out_is_told_from_a_bad_sector_and_laid_to_its_poller(self, done):
        disk = disks_of(done)["sda"]
        self.assertEqual([(each["kind"], each["bad_sector"]) for each in disk["incidents"]],
                         [("time-out", False), ("time-out", False), ("error", True)])
        self.assertEqual(suspects_of(disk), [("polling", "smartd")])
        self.assertEqual(disk["log_causes"][0]["cause"], "media")
        self.assertEqual((done.said["status"], done.said["left"]), ("1", ""))

    @steps(Step(SHELL + """replug 0; short_timeouts 1
                           tagdepth watch --output /run/saved 2>/run/said & watch=$!
                           await 'grep -qs "tagdepth: watching" /run/said'
                           for i in 1 2; do
                               read_block sda 0 600; read_smart sda; read_block sda 0 2
                           done
                           kill -INT $watch; wait $watch""", hang_after="smart", status=1))
    def test_the_summary_is_as_the_manual_shows_it(self, done):
        self.assertEqual(missing_from(done.stdout, "errors.md"), [], done.stdout)

    @steps(SHELL + """start_watch --try-settings --depths 2,4 --time 10
                      for i in {1..6}; do read_block sda ${i}000 300 & done
                      await '(( $(<$(sysfs 0)/queue_depth) < 32 ))'; echo during=$(leftovers)
                      kill -KILL $watch; wait; await_release 0; await '[ -z "$(leftovers)" ]'
                      say_depth depth 0""")
    def test_nothing_is_left_after_sigkill(self, done):
        self.assertIn("tagdepth", done.said["during"])
        self.assertEqual(done.said["depth"], "32")
        self.assertEqual(done.record["opcodes"], {"60": 6 * 300})
