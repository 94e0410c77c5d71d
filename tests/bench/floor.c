/* The cheapest loop found that keeps N random 4 KiB READ(10)s outstanding on an sg node with
 * 512-byte blocks: one descriptor and one mapped buffer for each tag. It records nothing, so it is
 * the limit that the engine is held against. Prints commands per second.
 *
 *     floor /dev/sgN DEPTH SECONDS BLOCKS */
#include <fcntl.h>
#include <scsi/sg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MAX_DEPTH = 256, TRANSFER = 4096, FLAG_MMAP_IO = 0x04, FLAG_Q_AT_TAIL = 0x10 };

static void require(bool holds, const char *what)
{
	if (!holds) {
		perror(what);
		exit(1);
	}
}

static double now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}

static void submit(int fd, long blocks)
{
	unsigned lba = random() % (blocks / 8) * 8;
	unsigned char cdb[10] = {0x28, 0, lba >> 24, lba >> 16, lba >> 8, lba, 0, 0, 8, 0};
	sg_io_hdr_t io = {
		.interface_id = 'S',
		.dxfer_direction = SG_DXFER_FROM_DEV,
		.cmd_len = sizeof(cdb),
		.cmdp = cdb,
		.dxfer_len = TRANSFER,
		.timeout = 60000,
		.flags = FLAG_MMAP_IO | FLAG_Q_AT_TAIL,
	};

	require(write(fd, &io, sizeof(io)) > 0, "write");
}

static int open_tag(const char *node, int poller)
{
	int fd = open(node, O_RDWR);

	require(fd >= 0, node);
	require(mmap(NULL, TRANSFER, PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED, "mmap");
	require(!epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = fd}}),
		"epoll_ctl");
	return fd;
}

int main(int argc, char **argv)
{
	long depth = argc == 5 ? strtol(argv[2], NULL, 10) : 0;

	if (depth < 1 || depth > MAX_DEPTH) {
		fputs("usage: floor /dev/sgN DEPTH SECONDS BLOCKS\n", stderr);
		return 2;
	}
	int poller = epoll_create1(0), fds[MAX_DEPTH];
	double seconds = strtod(argv[3], NULL);
	long blocks = strtol(argv[4], NULL, 10), done = 0;

	for (int tag = 0; tag < depth; tag++)
		fds[tag] = open_tag(argv[1], poller);
	double start = now();

	for (int tag = 0; tag < depth; tag++)
		submit(fds[tag], blocks);
	for (long live = depth; live > 0;) {
		struct epoll_event events[MAX_DEPTH];
		int ready = epoll_wait(poller, events, MAX_DEPTH, -1);
		bool refill = now() - start < seconds;

		for (int i = 0; i < ready; i++) {
			sg_io_hdr_t io = {.interface_id = 'S', .pack_id = -1};

			require(read(events[i].data.fd, &io, sizeof(io)) > 0 && !io.status, "read");
			if (refill) {
				done++;
				submit(events[i].data.fd, blocks);
			} else {
				live--;
			}
		}
	}
	printf("%.0f\n", done / seconds);
	return 0;
}
