/* Asks zpool whether a pool is being scrubbed or resilvered. The kernel's files do not say. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "drive/linux/stack/readers.h"

/* zpool can hang for as long as a disk does. */
enum { LONGEST_SILENCE_MS = 2000 };

static pid_t start_zpool(char *pool, int output)
{
	char program[] = "zpool", action[] = "status", locale[] = "LC_ALL=C";
	posix_spawn_file_actions_t files;
	pid_t pid;

	xcheck_status(posix_spawn_file_actions_init(&files));
	xcheck_status(posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO));
	xcheck_status(posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO));
	int cause = posix_spawnp(&pid, program, &files, NULL,
				 (char *const[]){program, action, pool, NULL},
				 (char *const[]){locale, NULL});

	posix_spawn_file_actions_destroy(&files);
	return cause ? -1 : pid;
}

void zpool_read_scan(struct layer *pool)
{
	char text[4096] = ""; /* the line about the scan comes before the list of disks */
	bool answered = true;
	size_t length = 0;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return;
	pid_t pid = start_zpool(pool->name, ends[1]);

	close(ends[1]);
	for (ssize_t got = 1; pid > 0 && got > 0; length += MAX(got, 0)) {
		answered = poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, LONGEST_SILENCE_MS) > 0;
		got = answered ? read(ends[0], text + length, sizeof(text) - 1 - length) : 0;
	}
	close(ends[0]);
	if (pid > 0) {
		kill(pid, SIGKILL);
		waitpid(pid, NULL, answered ? 0 : WNOHANG);
	}
	const char *resilver = strstr(text, "scan: resilver ");

	pool->state.scrubbing = strstr(text, "scan: scrub in progress");
	pool->state.rebuilding =
		resilver && memmem(resilver, strcspn(resilver, "\n"), "in progress", 11);
}
