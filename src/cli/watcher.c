/* One thread takes every signal, so that no system call on a drive is ever interrupted. */
#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/campaign.h"
#include "core/text.h"

#define WAKE_UP SIGUSR1

enum { BAR_WIDTH = 24 };

static pthread_t watcher;
static sigset_t watched;
static atomic_bool finished;

static double wall_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The bar follows the drive that has the most left to do. */
static void draw_bar(struct campaign *campaign, double elapsed)
{
	const char *activity = NULL;
	char bar[BAR_WIDTH + 1] = "", left[32] = "";
	double fraction = 0.99;

	for (unsigned i = 0; i < campaign->job_count; i++) {
		const char *own = atomic_load(&campaign->jobs[i].progress.activity);
		double done = atomic_load(&campaign->jobs[i].progress.fraction);

		if (own && (!activity || done < fraction)) {
			activity = own;
			fraction = fmin(fraction, done);
		}
	}
	if (!activity)
		return;
	memset(bar, '#', (size_t)(fraction * BAR_WIDTH));
	if (fraction > 0.02) {
		unsigned seconds = (unsigned)ceil(elapsed * (1 - fraction) / fraction);

		TEXT_SET(left, "%u:%02u left  ", seconds / 60, seconds % 60);
	}
	fprintf(stderr, ERASE_LINE "[%-*s] %2.0f%%  %s%s", BAR_WIDTH, bar, 100 * fraction, left,
		activity);
}

static void interrupt(struct control *control, int signal)
{
	static double first;

	if (!atomic_load(&control->stop_signal)) {
		first = wall_seconds();
		atomic_store(&control->stop_signal, signal);
		notice(NULL, "stopping once the drive is idle; interrupt again to leave at once");
	} else if (signal == SIGINT && wall_seconds() > first + 1) {
		/* Sooner, it is the same one passed on by sudo. The guardian does the restoring. */
		_exit(EXIT_SIGNALLED + signal);
	}
}

static void *watch(void *context)
{
	const struct timespec frame = {.tv_nsec = 250 * MILLISECOND};
	struct campaign *campaign = context;
	bool terminal = isatty(STDERR_FILENO);
	double start = wall_seconds();

	while (!atomic_load(&finished)) {
		int signal = sigtimedwait(&watched, NULL, terminal ? &frame : NULL);

		if (signal == SIGCONT)
			atomic_fetch_add(&campaign->control.resumes, 1);
		else if (signal > 0 && signal != WAKE_UP)
			interrupt(&campaign->control, signal);
		else if (terminal && !atomic_load(&campaign->control.stop_signal))
			draw_bar(campaign, wall_seconds() - start);
	}
	if (terminal)
		fputs(ERASE_LINE, stderr);
	return NULL;
}

int watcher_start(struct campaign *campaign, struct error *error)
{
	static const int signals[] = {SIGINT, SIGTERM, SIGQUIT, SIGCONT, WAKE_UP};
	struct sigaction hang_up;

	sigemptyset(&watched);
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		sigaddset(&watched, signals[i]);
	/* Under nohup, a soak outlives its terminal. */
	if (sigaction(SIGHUP, NULL, &hang_up) || hang_up.sa_handler != SIG_IGN)
		sigaddset(&watched, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &watched, NULL);
	int cause = pthread_create(&watcher, NULL, watch, campaign);

	return cause ? fail(error, ERROR_FAILED, "cannot start a thread: out of memory (%s)",
			    strerror(cause))
		     : 0;
}

void watcher_stop(void)
{
	atomic_store(&finished, true);
	pthread_kill(watcher, WAKE_UP);
	pthread_join(watcher, NULL);
}

void watcher_release_signals(void)
{
	pthread_sigmask(SIG_UNBLOCK, &watched, NULL);
}
