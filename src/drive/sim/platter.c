/* The geometry and the seek times of a simulated rotating disk. */
#include "drive/sim/platter.h"

#include <math.h>

/* Each track starts this much of a turn after the last, to leave time for the switch. */
static const double skew = 0.11;
/* The innermost zone holds this share of the outermost one's blocks a track. */
static const double inner_share = 0.5;

void platter_init(struct platter *platter, const struct spec *spec, uint64_t blocks)
{
	double turn_seconds = 60 / spec->rpm;
	double outer = spec->media_mb_s * 1e6 * turn_seconds * (1 + skew) / spec->block;

	*platter = (struct platter){
		.turn = turn_seconds * 1e9,
		.settle = spec->settle_ms * 1e6,
		.stroke = fmax(spec->stroke_ms, spec->settle_ms) * 1e6,
		.zone_blocks = blocks / ZONES + 1,
	};
	for (int zone = 0; zone < ZONES; zone++) {
		double track = fmax(1, round(outer * (1 - (1 - inner_share) * zone / (ZONES - 1))));

		platter->zones[zone].track_blocks = (uint64_t)track;
		platter->zones[zone].start = platter->length;
		platter->length += ceil((double)platter->zone_blocks / track) * (1 + skew);
	}
}

double platter_position(const struct platter *platter, uint64_t lba)
{
	uint64_t zone = MIN(lba / platter->zone_blocks, ZONES - 1);
	uint64_t offset = lba - zone * platter->zone_blocks;
	uint64_t per_track = platter->zones[zone].track_blocks, track = offset / per_track;

	return platter->zones[zone].start + (double)track * (1 + skew) +
	       ratio_of(offset % per_track, per_track);
}

uint64_t platter_block_at(const struct platter *platter, double position)
{
	unsigned zone = 0;

	while (zone + 1 < ZONES && platter->zones[zone + 1].start <= position)
		zone++;
	double along = position - platter->zones[zone].start, track = floor(along / (1 + skew));
	double tracks = track + fmin(along - track * (1 + skew), 1);
	uint64_t offset = (uint64_t)(tracks * (double)platter->zones[zone].track_blocks);

	return zone * platter->zone_blocks + MIN(offset, platter->zone_blocks);
}

/* The arm accelerates through a short seek, and coasts through most of a long one. */
static double seek_time(const struct platter *platter, double turns_apart)
{
	double distance = turns_apart / platter->length;

	if (turns_apart < 1 + skew)
		return 0;
	return platter->settle +
	       (platter->stroke - platter->settle) * (0.55 * sqrt(distance) + 0.45 * distance);
}

double platter_access(const struct platter *platter, double from, double to, uint64_t now)
{
	double seek = seek_time(platter, fabs(to - from));
	double behind = to - ((double)now + seek) / platter->turn;

	return seek + (behind - floor(behind)) * platter->turn;
}
