#include "tests/unit/pages.h"

#include <string.h>

void set_checksum(struct page *page)
{
	unsigned sum = 0;

	for (size_t i = 0; i < ATA_PAGE - 1; i++)
		sum += page->bytes[i];
	page->bytes[ATA_PAGE - 1] = -sum;
}

void set_word(struct page *page, size_t index, uint16_t value)
{
	page->bytes[2 * index] = value;
	page->bytes[2 * index + 1] = value >> 8;
	set_checksum(page);
}

void set_string(struct page *page, size_t first_word, size_t length, const char *text)
{
	for (size_t i = 0; i < length; i++)
		page->bytes[2 * first_word + (i % 2 ? i - 1 : i + 1)] =
			i < strlen(text) ? text[i] : ' ';
	set_checksum(page);
}

struct page identify_page(void)
{
	static const uint16_t words[][2] = {
		{0, 0x0040},   {60, 0xffff},  {61, 0x0fff},  {75, 31},	   {76, 0x050e},
		{82, 0x346b},  {83, 0x7d01},  {84, 0x4123},  {85, 0x3469}, {87, 0x4123},
		{100, 0x88b0}, {101, 0xe8e0}, {106, 0x6003}, {217, 7200},  {255, 0x00a5}};
	struct page page = {{0}};

	for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++)
		set_word(&page, words[i][0], words[i][1]);
	set_string(&page, 10, 20, "     EX-0042");
	set_string(&page, 23, 8, "FW01.A02");
	set_string(&page, 27, 40, "Example EX2000-11ABCD0");
	return page;
}
