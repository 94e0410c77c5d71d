/* Breaks the calling thread out of a system call that has no time limit of its own. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "drive/linux/internal.h"

static void ignore(int signal)
{
	(void)signal;
}

int alarm_set(timer_t *timer, uint64_t delay)
{
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
	struct itimerspec once = {.it_value = {delay / SECOND, delay % SECOND}};

	/* glibc has no public name for this field. */
	event._sigev_un._tid = gettid();
	/* Without SA_RESTART, which would send the command again. */
	if (sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = ignore}, NULL) ||
	    timer_create(CLOCK_MONOTONIC, &event, timer))
		return -1;
	return timer_settime(*timer, 0, &once, NULL);
}

void alarm_clear(timer_t timer)
{
	int cause = errno;

	timer_delete(timer);
	errno = cause;
}
