/* Several drives in one table. */
#pragma once

#include "judge/result/result.h"
#include "output/report/page.h"

/* A row for each result, the worst first. The results must have been explained. */
void show_shelf(struct page *page, const struct result *const *results, unsigned count);
/* `odd` says of each result whether it is clearly worse than its twins. */
void show_shelf_with_odd(struct page *page, const struct result *const *results, const bool *odd,
			 unsigned count);
