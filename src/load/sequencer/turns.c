/* Makes the drives of one adapter take turns at the loads that would slow each other. */
#include "load/sequencer/turns.h"

#include "core/text.h"
#include "core/xalloc.h"
#include "drive/device/waiting.h"

/* Random commands up to this size move a few MB/s on a disk, which no adapter notices. */
#define LARGEST_LIGHT_COMMAND (16 * KIB)

/* Standby timers are usually set in minutes. */
#define MAY_SLEEP_AFTER (20 * SECOND)

/* More drives under way would only wait longer for their turns, hold more memory, and put off the
 * first results. */
enum { FEWEST_UNDER_WAY = 12, UNDER_WAY_FOR_A_STREAM = 4 };

struct adapter *adapter_new(unsigned drives)
{
	struct adapter *adapter = xcalloc(1, sizeof(*adapter) + drives * sizeof(*adapter->rates));

	pthread_mutex_init(&adapter->lock, NULL);
	adapter->drives = drives;
	adapter->streams.size = 1;
	return adapter;
}

void adapter_free(struct adapter *adapter)
{
	if (adapter)
		pthread_mutex_destroy(&adapter->lock);
	free(adapter);
}

struct waiter {
	struct adapter *adapter;
	struct turn_queue *queue;
	unsigned ticket, amount;
};

static bool try_to_take(void *context)
{
	const struct waiter *waiter = context;
	struct turn_queue *queue = waiter->queue;

	pthread_mutex_lock(&waiter->adapter->lock);
	bool taken =
		queue->serving == waiter->ticket && queue->taken + waiter->amount <= queue->size;

	if (taken) {
		queue->serving++;
		queue->taken += waiter->amount;
	}
	pthread_mutex_unlock(&waiter->adapter->lock);
	return taken;
}

static bool all_have_arrived(void *context)
{
	const struct waiter *waiter = context;

	pthread_mutex_lock(&waiter->adapter->lock);
	bool all = waiter->adapter->arrivals >= waiter->amount;

	pthread_mutex_unlock(&waiter->adapter->lock);
	return all;
}

/* A signal needs no check here: it ends the others' trials, and with them the wait. */
static void wait_until(struct session *session, bool (*ready)(void *), struct waiter *waiter)
{
	uint64_t start = volume_now(session->volume);

	device_wait(session->volume->members[0], ready, waiter);
	uint64_t waited = volume_now(session->volume) - start;

	session->sharing.waited += waited;
	leave_out_of_budget(session, waited);
}

static void take(struct session *session, struct turn_queue *queue, unsigned amount)
{
	struct waiter waiter = {session->sharing.adapter, queue, .amount = amount};

	pthread_mutex_lock(&waiter.adapter->lock);
	waiter.ticket = queue->next_ticket++;
	pthread_mutex_unlock(&waiter.adapter->lock);
	uint64_t waited = session->sharing.waited;

	wait_until(session, try_to_take, &waiter);
	if (session->run->rotating && session->sharing.waited - waited > MAY_SLEEP_AFTER)
		wake_medium(session);
}

static void give_back(struct adapter *adapter, struct turn_queue *queue, unsigned amount)
{
	pthread_mutex_lock(&adapter->lock);
	queue->taken -= amount;
	pthread_mutex_unlock(&adapter->lock);
}

void wait_for_siblings(struct session *session)
{
	struct waiter waiter = {.adapter = session->sharing.adapter};

	pthread_mutex_lock(&waiter.adapter->lock);
	waiter.adapter->arrivals++;
	waiter.amount = roundup(waiter.adapter->arrivals, waiter.adapter->drives);
	pthread_mutex_unlock(&waiter.adapter->lock);
	wait_until(session, all_have_arrived, &waiter);
}

void session_share_adapter(struct session *session, struct adapter *adapter, unsigned index)
{
	session->sharing = (struct sharing){.adapter = adapter, .index = index};
}

void start_taking_turns(struct session *session, unsigned streams)
{
	struct sharing *sharing = &session->sharing;
	struct adapter *adapter = sharing->adapter;

	pthread_mutex_lock(&adapter->lock);
	if (!adapter->under_way.size) {
		adapter->streams.size = streams;
		adapter->under_way.size = MAX(FEWEST_UNDER_WAY, UNDER_WAY_FOR_A_STREAM * streams);
	}
	pthread_mutex_unlock(&adapter->lock);
	sharing->takes_turns = true;
	/* Under --time, a drive that began late would not be measured at all. */
	sharing->under_way = !session->options.time_limit;
	if (!sharing->under_way)
		return;
	volume_release(session->volume);
	atomic_store(&session->options.progress->activity, NULL);
	take(session, &adapter->under_way, 1);
}

void session_leave_adapter(struct session *session)
{
	struct sharing *sharing = &session->sharing;

	if (sharing->takes_turns && sharing->waited >= SECOND)
		add_detail(
			session->run,
			"The drive waited %.0f s for its turns at the adapter, which ran %s at a "
			"time.",
			to_seconds(sharing->waited),
			counted(sharing->adapter->streams.size, "stream").text);
	if (sharing->under_way)
		give_back(sharing->adapter, &sharing->adapter->under_way, 1);
	*sharing = (struct sharing){0};
}

/* A turn inside another is part of that one. */
static void take_streams(struct session *session, bool all)
{
	struct sharing *sharing = &session->sharing;

	if (!sharing->adapter || sharing->nested_turns++)
		return;
	pthread_mutex_lock(&sharing->adapter->lock);
	sharing->streams_held = all ? sharing->adapter->streams.size : 1;
	pthread_mutex_unlock(&sharing->adapter->lock);
	take(session, &sharing->adapter->streams, sharing->streams_held);
}

void session_take_adapter(struct session *session)
{
	take_streams(session, true);
}

void session_release_adapter(struct session *session)
{
	struct sharing *sharing = &session->sharing;

	if (sharing->adapter && !--sharing->nested_turns)
		give_back(sharing->adapter, &sharing->adapter->streams, sharing->streams_held);
}

bool is_paced_by_platter(const struct session *session)
{
	return session->run->rotating && !session->drive.read_flags;
}

/* Flash, or a disk's cache, can use up an adapter's bandwidth or its command rate at any size. */
bool take_turn(struct session *session, const struct setup *setup)
{
	const struct sharing *sharing = &session->sharing;

	if (!sharing->takes_turns ||
	    (is_paced_by_platter(session) && has_trait(setup, TRAIT_RANDOM) &&
	     setup->size <= LARGEST_LIGHT_COMMAND))
		return false;
	take_streams(session, !sharing->streams_beside_others);
	return true;
}
