/* Takes the input for each file that `apply` and `list` read: a rule file, and the record. */
#include "apply/record.h"
#include "apply/rule_file.h"
#include "core/xalloc.h"
#include "tests/fuzz/fuzz.h"

static void check_rules(const char *text)
{
	struct rules rules = {0};

	rules_parse(&rules, text);
	struct rule_effect effect = rules_effect(&rules, "/nonexistent/sda");

	for_each_setting (setting) {
		unsigned value = effect.settings.of[setting];

		assert(!value ||
		       (setting_kinds[setting].exported && *setting_value(setting, value).text));
	}
	rules_free(&rules);
	char *joined = rule_file_join(text, text);

	assert(rule_file_is_intact(joined));
	free(joined);
}

static void check_record(const char *text)
{
	struct record record, again;
	struct error error;
	char *printed;
	size_t length;

	if (record_parse(&record, text, &error))
		return;
	assert(record.earlier <= record.count);
	for (size_t i = 0; i < record.count; i++)
		assert(is_printable(record.values[i].identity.model) &&
		       setting_of_file(record.values[i].file) != SETTING_COUNT);
	FILE *out = open_memstream(&printed, &length);

	record_print(out, &record);
	fclose(out);
	if (record_parse(&again, printed, &error))
		abort();
	assert(again.count == record.count && again.steps.count == record.steps.count);
	record_free(&again);
	record_free(&record);
	free(printed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xcheck(strndup((const char *)data, size));

	check_rules(text);
	check_record(text);
	free(text);
	return 0;
}
