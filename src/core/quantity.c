/* Parses counts, sizes, durations and ranges from the command line. */
#include "core/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

enum { LONGEST_NUMBER = 32, LONGEST_RANGE = 96 };

static const char *const too_large = "it is too large";
static const char *const not_a_number = "it is not a number of zero or more";

/* A number and the word after it. */
struct term {
	char digits[LONGEST_NUMBER], unit[12];
};

static const char *skip_blanks(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* Takes one term off the front of *text. strtod alone would also take "nan", "-1" and "0x10". */
static const char *take_term(const char **text, struct term *term)
{
	const char *at = skip_blanks(*text);
	size_t digits = strspn(at, "0123456789."), letters = 0;

	if (digits >= sizeof(term->digits))
		return too_large;
	TEXT_SET(term->digits, "%.*s", (int)digits, at);
	if (!strpbrk(term->digits, "0123456789") ||
	    strchr(term->digits, '.') != strrchr(term->digits, '.'))
		return not_a_number;
	at = skip_blanks(at + digits);
	while (isalpha((unsigned char)at[letters]) || at[letters] == '%')
		letters++;
	TEXT_SET(term->unit, "%.*s", (int)letters, at);
	*text = skip_blanks(at + letters);
	return NULL;
}

static const char *only_term(const char *text, struct term *term)
{
	const char *problem = take_term(&text, term);

	return problem ? problem : *text ? "it has more after the number" : NULL;
}

static const char *scale(const char *digits, uint64_t factor, uint64_t *product)
{
	if (strchr(digits, '.')) {
		double value = round(strtod(digits, NULL) * (double)factor);

		if (value >= 0x1p63)
			return too_large;
		*product = (uint64_t)value;
		return NULL;
	}
	errno = 0;
	uint64_t whole = strtoull(digits, NULL, 10);

	if (errno || whole > INT64_MAX / factor)
		return too_large;
	*product = whole * factor;
	return NULL;
}

const char *read_count(const char *text, uint64_t *count)
{
	struct term term;
	const char *problem = only_term(text, &term);

	if (problem)
		return problem;
	if (*term.unit || strchr(term.digits, '.'))
		return "it is not a whole number";
	return scale(term.digits, 1, count);
}

const char *read_decimal(const char *text, double *value)
{
	struct term term;
	const char *problem = only_term(text, &term);

	if (problem || *term.unit)
		return problem ? problem : not_a_number;
	*value = strtod(term.digits, NULL);
	return NULL;
}

static const char *term_bytes(const struct term *term, uint64_t *bytes)
{
	static const char prefixes[] = "kmgtp";
	static const char *const plain[] = {"", "b", "byte", "bytes", NULL};
	static const char *const endings[] = {"", "b", "ib", NULL};
	const char *prefix = *term->unit ? strchr(prefixes, tolower(*term->unit)) : NULL;

	if (name_index(plain, term->unit) >= 0)
		return strchr(term->digits, '.') ? "it is not a whole number of bytes"
						 : scale(term->digits, 1, bytes);
	if (!prefix || name_index(endings, term->unit + 1) < 0)
		return "its unit is not one of K, M, G, T, KiB, MiB, GiB and TiB";
	return scale(term->digits, KIB << 10 * (prefix - prefixes), bytes);
}

const char *read_size(const char *text, uint64_t *bytes)
{
	struct term term;
	const char *problem = only_term(text, &term);

	return problem ? problem : term_bytes(&term, bytes);
}

static uint64_t time_unit(const char *name)
{
	static const struct {
		const char *names[7];
		uint64_t nanoseconds;
	} units[] = {
		{{"us", "usec"}, MICROSECOND},
		{{"ms", "msec"}, MILLISECOND},
		{{"", "s", "sec", "secs", "second", "seconds"}, SECOND},
		{{"m", "min", "mins", "minute", "minutes"}, 60 * SECOND},
		{{"h", "hr", "hrs", "hour", "hours"}, 3600 * SECOND},
		{{"d", "day", "days"}, 86400 * SECOND},
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (name_index(units[i].names, name) >= 0)
			return units[i].nanoseconds;
	return 0;
}

const char *read_duration(const char *text, bool unit_required, uint64_t *nanoseconds)
{
	*nanoseconds = 0;
	do {
		struct term term;
		uint64_t part;
		const char *problem = take_term(&text, &term);

		if (problem)
			return problem;
		if (!*term.unit && (unit_required || *text))
			return "it needs a unit, as in 250ms or 2s";
		uint64_t unit = time_unit(term.unit);

		if (!unit)
			return "its unit is not one of us, ms, s, m, h and d";
		if (scale(term.digits, unit, &part) || part > INT64_MAX - *nanoseconds)
			return too_large;
		*nanoseconds += part;
		unit_required = true;
	} while (*text);
	return NULL;
}

static const char *read_position(const char *text, double if_empty, struct position *position)
{
	struct term term;

	*position = (struct position){.in_percent = true, .percent = if_empty};
	if (!*skip_blanks(text))
		return NULL;
	const char *problem = only_term(text, &term);

	if (problem)
		return problem;
	if (!strcmp(term.unit, "%")) {
		position->percent = strtod(term.digits, NULL);
		return position->percent > 100 ? "it goes past 100%" : NULL;
	}
	/* The two readings of "500GB" lie 37 GB apart, and the range may be written to. */
	if (strlen(term.unit) == 2 && tolower(term.unit[1]) == 'b')
		return "units such as GB can mean powers of 1000 or of 1024; write GiB, or bytes";
	position->in_percent = false;
	return term_bytes(&term, &position->bytes);
}

/* Whether a bare start, as in 1:2GiB or 10:20%, could be meant in the unit of the end. */
static bool could_share_unit(const char *start, const char *end)
{
	struct term first, last;

	if (only_term(start, &first) || only_term(end, &last))
		return false;
	double number = strtod(first.digits, NULL);

	return !*first.unit && *last.unit && tolower(*last.unit) != 'b' && number > 0 &&
	       number < strtod(last.digits, NULL);
}

const char *read_range(const char *text, struct position *start, struct position *end)
{
	const char *colon = strchr(text, ':');
	char first[LONGEST_RANGE];

	if (!colon || strlen(text) >= sizeof(first))
		return "it is not START:END, as in 0:10% or 1GiB:2GiB";
	TEXT_SET(first, "%.*s", (int)(colon - text), text);
	if (could_share_unit(first, colon + 1))
		return "its start could be in bytes or in the unit of its end; give each a unit, "
		       "as "
		       "in 10%:20% or 1GiB:2GiB";
	const char *problem = read_position(first, 0, start);

	return problem ? problem : read_position(colon + 1, 100, end);
}
