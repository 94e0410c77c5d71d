/* The order of the points in a file. */
#include "result/fields.h"
#include "workload/workload.h"

unsigned workload_place(const struct workload_kind *kind)
{
	unsigned place = 0;

	while (workload_kinds[place] && workload_kinds[place] != kind)
		place++;
	return place;
}

int compare_points(const void *a, const void *b)
{
	const struct setup *one = &(*(struct point *const *)a)->setup,
			   *other = &(*(struct point *const *)b)->setup;
	const unsigned keys[][2] = {
		{workload_place(one->kind), workload_place(other->kind)},
		{one->size, other->size},
		{one->streams, other->streams},
		{one->same_blocks, other->same_blocks},
		{one->fua, other->fua},
		{one->write_cache, other->write_cache},
		{setup_level(one), setup_level(other)},
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (keys[i][0] != keys[i][1])
			return keys[i][0] < keys[i][1] ? -1 : 1;
	return 0;
}
