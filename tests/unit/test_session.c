/* What the sequencer makes of counters and failures that the simulator does not produce. */
#include "tests/unit/unit.h"

#include "load/sequencer/internal.h"
#include "tests/unit/rig.h"

static struct measurement run;
static struct session *session;
static atomic_int stop_signal;

static unsigned never_resumed(void)
{
	return 0;
}

static void start(const char *drive, bool writes)
{
	static struct progress progress;
	struct session_options options = {
		.stop_signal = &stop_signal, .times_resumed = never_resumed, .progress = &progress};

	rig_open(drive, "0:100%", writes, 1);
	run = (struct measurement){.device = rig.device->drive,
				   .path = rig.device->path,
				   .conditions = {.writes = writes, .verify = writes}};
	stop_signal = 0;
	session = session_new(&rig.volume, &run, &options);
}

static void finish(void)
{
	session_free(session);
	measurement_free(&run);
	rig_close();
}

TEST(a_depth_counts_as_refused_if_half_its_trials_had_retries)
{
	start("sim:hdd", false);
	struct setup setup = setup_of(&workload_read, 8);

	for (int i = 0; i < 4; i++) {
		record_trial(session, &setup,
			     &(struct trial){.sent = 100, .faults.retries = i < 2 ? 0 : 50}, NULL,
			     false);
		assert_int_equal(run.points[0]->flags, i < 3 ? 0 : FLAG_TASK_SET_FULL);
	}
	finish();
}

TEST(writes_that_no_flush_followed_are_cached_if_the_cache_is_on)
{
	for (int on = 0; on < 2; on++) {
		start(on ? "sim:hdd" : "sim:hdd,wce=0", true);
		struct setup setup = setup_of(&workload_write, 8);
		struct point_totals totals = {.stats = &(struct io_stats){0}, .unflushed = true};

		record_trial(session, &setup, &(struct trial){.sent = 100}, &totals, false);
		assert_int_equal(run.points[0]->flags, on ? FLAG_CACHED : 0);
		finish();
	}
}

TEST(a_failed_write_is_bad_media_if_its_sense_data_says_so)
{
	struct io_stats stats = {
		.errors = 3,
		.last_failure = {.status = 2, .sense_length = 18, .sense = {0x70, 0, 3}}};
	struct faults faults = {0};

	start("sim:hdd", false);
	count_errors(session, &stats, &faults);
	assert_int_equal(faults.media_errors, 3);
	finish();
}

TEST(a_drive_that_gives_no_rpm_rotates_if_its_reads_are_slow)
{
	for (int rotating = 0; rotating < 2; rotating++) {
		start(rotating ? "sim:hdd" : "sim:ssd", false);
		run.device.rpm = RPM_UNKNOWN;
		run.rotating = false;
		session_sample_medium(session);
		assert_int_equal(run.rotating, rotating);
		finish();
	}
}

static uint64_t foreign_commands(unsigned in_flight, uint64_t errors)
{
	struct io_stats stats = {.errors = errors};
	struct attempt attempt = {.setup.depth = 7, .totals.stats = &stats};
	struct error error;

	assert_false(volume_read_counts(&rig.volume, &attempt.counts_at_start, &error));
	attempt.counts_at_start.extra_done -= 20;
	session->engine.tags.in_flight = in_flight;
	check_foreign_io(session, &attempt);
	session->engine.tags.in_flight = 0;
	return attempt.trial.faults.foreign;
}

TEST(our_uncollected_and_reissued_commands_are_not_another_users)
{
	start("sim:sata", false);
	assert_int_equal(foreign_commands(0, 0), 20);
	assert_int_equal(foreign_commands(7, 0), 13);
	assert_int_equal(foreign_commands(0, 2), 4);
	finish();
}

TEST(the_cache_is_flushed_even_after_an_interrupt)
{
	start("sim:hdd", true);
	stop_signal = 2;
	flush_cache(session, &(struct faults){0});
	assert_int_equal(session->engine.untimed_stats->unqueued, 1);
	finish();
}

TEST(a_reset_in_a_read_back_has_the_depth_of_the_read_back)
{
	struct error error;

	start("sim:hdd", false);
	session->engine.setup = setup_of(&workload_write, 2);
	session->engine.tags.fatal = OUTCOME_RESET;
	session->engine.tags.depth = 32;
	session_finish(session, &error);
	assert_int_equal(run.failure.setup.depth, 32);
	finish();
}

TEST(a_small_read_that_fails_again_behind_a_translator_is_bad_media)
{
	for (int translated = 0; translated < 2; translated++) {
		struct io_stats stats = {
			.errors = 1, .failed_read_count = 1, .failed_reads = {{.blocks = 8}}};
		struct faults faults = {0};

		start("sim:hdd,size_kib=1,fault_rate=1", false);
		run.path.bus = translated ? BUS_SATA : BUS_SCSI;
		count_errors(session, &stats, &faults);
		assert_int_equal(faults.media_errors, translated);
		finish();
	}
}
