/* Where blocks lie on a rotating disk, and how long it takes to reach them. */
#pragma once

#include "drive/sim/spec.h"

enum { ZONES = 16 };

struct platter {
	double turn; /* nanoseconds */
	double settle, stroke;
	double length; /* of the whole spiral, in turns */
	uint64_t zone_blocks;
	struct {
		uint64_t track_blocks;
		double start;
	} zones[ZONES];
};

void platter_init(struct platter *platter, const struct spec *spec, uint64_t blocks);
/* How far along the spiral a block starts, in turns. The fraction is its angle. */
double platter_position(const struct platter *platter, uint64_t lba);
uint64_t platter_block_at(const struct platter *platter, double position);
/* Nanoseconds from `now` until a head that is at one position can start at another. */
double platter_access(const struct platter *platter, double from, double to, uint64_t now);
