/* Parses sim:NAME,KEY=VALUE, and holds the presets. */
#include "drive/sim/spec.h"

#include <math.h>
#include <string.h>

#include "core/quantity.h"
#include "core/setting.h"
#include "core/text.h"
#include "drive/sim/sim.h"

enum { LONGEST_SPEC = 1024 };

/* Every drive starts as this one. */
static const char defaults[] =
	"vendor=SIM,model=HDD-7200,firmware=S001,serial=" SIM_SERIAL
	",gigabytes=4000,block=512,rpm=7200,"
	"media_mb_s=200,settle_ms=2.5,stroke_ms=15,overhead_us=40,bus_mb_s=550,segments=16,"
	"ahead_kib=2048,stream_ahead_kib=6144,keep_kib=2048,cache_kib=16384,cache_segments=64,"
	"wce=1,window=256,"
	"age_ms=1500,channels=8,read_us=70,program_us=400,actuators=1,ncq=32,max_kib=1024,"
	"parallel=1,cdl_ms=50,"
	"host_us=30,cpu_us=2,task_set=256,cliff_ratio=0.57,fault_rate=0.02,stall_s=3,freeze_s=3,"
	"trim_rate=1,"
	"on=transfer,on_burst=1,"
	"mixed_rate=1,slc_ratio=0.2,disks=1,strip_kib=256,scheduler=mq-deadline,read_ahead_kb=128";

/* The last four are fitted to published figures: see docs/simulator.md. */
static const struct {
	const char *name, *settings;
} presets[] = {
	{"hdd", ""},
	{"sata", "bus=sata,model=Simulated SATA Disk 7200,firmware=SIM00001,physical=4096"},
	{"ssd", "model=SSD,gigabytes=960,rpm=0,media_mb_s=480,overhead_us=4,host_us=8,trim=queued"},
	{"raid", "vendor=AVAGO,model=MR9361-8i,firmware=4.68,gigabytes=32000,disks=8,nv_cache=1,"
		 "wce=0,queue_depth=256,overhead_us=20,bus_mb_s=3000,cache_kib=131072,"
		 "cache_segments=256"},
	{"dcas",
	 "vendor=IBM,model=DCAS-34330W,firmware=S65A,gigabytes=4.3352064,rpm=5400,"
	 "media_mb_s=7.6,settle_ms=2,stroke_ms=15,overhead_us=200,bus_mb_s=13.4,segments=7,"
	 "ahead_kib=128,keep_kib=64,cache_kib=384,cache_segments=7,host_us=150,write_cliff=2,"
	 "stream_ahead_kib=0"},
	{"s12",
	 "vendor=IBM,model=S12,gigabytes=2.2,rpm=5400,media_mb_s=4.05,settle_ms=1.5,"
	 "stroke_ms=15,overhead_us=500,bus_mb_s=10,segments=2,ahead_kib=256,min_ahead_kib=176,"
	 "keep_kib=64,cache_kib=256,cache_segments=4,host_us=200,queue_depth=8,elevator=1,"
	 "age_ms=200,stream_ahead_kib=0"},
	{"lps1080",
	 "vendor=QUANTUM,model=LPS1080S,gigabytes=1.08,rpm=5400,media_mb_s=1.36,"
	 "settle_ms=3,stroke_ms=21,overhead_us=640,bus_mb_s=1.9,segments=4,ahead_kib=128,"
	 "keep_kib=1024,cache_kib=128,cache_segments=4,host_us=340,queue_depth=8,"
	 "stream_ahead_kib=0"},
	{"ide", "bus=sata,ncq=0,model=IDE 516 MB,gigabytes=0.516,rpm=4000,media_mb_s=2.5,"
		"settle_ms=4,stroke_ms=26,overhead_us=700,bus_mb_s=4,segments=1,ahead_kib=64,"
		"keep_kib=4,shy=1,wce=0,host_us=220,window=1,max_kib=128,stream_ahead_kib=0"},
};

static const char *const buses[] = {"scsi", "sata", "hba", "uas", "usb", NULL};
static const char *const unqueued_names[] = {"none", "flush", "inquiry", "identify", "smart", NULL};
static const char *const effects[] = {"error", "stall", "loss", "hang", NULL};
static const char *const trims[] = {"none", "unqueued", "queued", NULL};
static const char *const trim_faults[] = {"none",	"error", "stall", "hang",
					  "neighbours", "start", NULL};
static const char *const trim_times[] = {"busy", "queued", "always", NULL};
static const char *const mark_names[] = {"none", "honoured", "ignored", NULL};
static const char *const class_names[] = {"none",  "transfer", "read",	"write", "fua",
					  "flush", "trim",     "query", NULL};
static const char *const address_names[] = {"any",    "unaligned",   "first",	"last", "next",
					    "before", "overlapping", "written", NULL};
static const char *const abort_names[] = {"none", "fail", "retry", NULL};

struct key {
	const char *name;
	size_t offset;
	size_t text_size;
	const char *const *choices;
	double least, most;
};

#define KEY(member) .name = #member, .offset = offsetof(struct spec, member)
#define TEXT(member) \
	{ \
		KEY(member), .text_size = sizeof(((struct spec *)NULL)->member) \
	}
#define NUMBER(member, low, high) {KEY(member), .least = (low), .most = (high)},

static const struct key keys[] = {TEXT(vendor),
				  TEXT(model),
				  TEXT(firmware),
				  TEXT(serial),
				  {KEY(bus), .choices = buses},
				  {KEY(mixed), .choices = unqueued_names},
				  {KEY(effect), .choices = effects},
				  {KEY(on), .choices = class_names},
				  {KEY(on_after), .choices = class_names},
				  {KEY(on_beside), .choices = class_names},
				  {KEY(on_address), .choices = address_names},
				  {KEY(aborts), .choices = abort_names},
				  {KEY(priority), .choices = mark_names},
				  {KEY(cdl), .choices = mark_names},
				  {KEY(trim), .choices = trims},
				  {KEY(trim_fault), .choices = trim_faults},
				  {KEY(trim_when), .choices = trim_times},
				  {KEY(scheduler), .choices = scheduler_names + SCHEDULER_NONE},
				  SPEC_NUMBERS(NUMBER)};

static int set_key(struct spec *spec, const struct key *key, const char *value, struct error *error)
{
	void *member = (char *)spec + key->offset;
	char choices[80] = "";
	double number;

	if (key->text_size) {
		if (strlen(value) >= key->text_size)
			return fail(error, ERROR_USAGE, "%s has room for %zu characters", key->name,
				    key->text_size - 1);
		text_set(member, key->text_size, "%s", value);
	} else if (key->choices) {
		*(int *)member = name_index(key->choices, value);
		for (int i = 0; key->choices[i]; i++)
			TEXT_LIST(choices, "%s", key->choices[i]);
		if (*(int *)member < 0)
			return fail(error, ERROR_USAGE, "%s must be one of %s", key->name, choices);
	} else {
		if (read_decimal(value, &number) || number < key->least || number > key->most)
			return fail(error, ERROR_USAGE,
				    "%s must be a number from %.15g to %.15g, with no exponent",
				    key->name, key->least, key->most);
		*(double *)member = number;
	}
	return 0;
}

static int set(struct spec *spec, char *setting, struct error *error)
{
	const char *name = strsep(&setting, "=");

	for (const struct key *key = keys; setting && key < keys + COUNT_OF(keys); key++)
		if (!strcmp(key->name, name))
			return set_key(spec, key, setting, error);
	return fail(error, ERROR_USAGE,
		    "'%s' is not a simulator KEY=VALUE; docs/simulator.md lists the keys", name);
}

static int set_all(struct spec *spec, const char *settings, bool named, struct error *error)
{
	char copy[LONGEST_SPEC], *rest = copy;

	TEXT_SET(copy, "%s", settings);
	for (char *setting; (setting = strsep(&rest, ","));) {
		setting += strspn(setting, " ");
		if (!*setting)
			continue;
		if (named && strncmp(setting, "serial=", strlen("serial=")) != 0)
			TEXT_ADD(spec->name, ",%s", setting);
		if (set(spec, setting, error))
			return -1;
	}
	return 0;
}

/* Fills in what follows from the other settings. */
static int complete(struct spec *spec, struct error *error)
{
	static const struct {
		double queue_depth, can_queue;
	} hosts[] = {[SIM_SCSI] = {64, 1024},
		     [SIM_SATA] = {32, 32},
		     [SIM_HBA] = {32, 1024},
		     [SIM_UAS] = {30, 30},
		     [SIM_USB] = {1, 1}};

	/* Only SATA has NCQ priority. */
	if (spec->priority && spec->bus == SIM_SCSI)
		spec->bus = SIM_SATA;
	if (spec->can_queue < 1)
		spec->can_queue = hosts[spec->bus].can_queue;
	if (spec->queue_depth < 1)
		spec->queue_depth = hosts[spec->bus].queue_depth;
	if (spec->bus == SIM_SATA)
		spec->queue_depth = fmin(spec->queue_depth, fmax(spec->ncq, 1));
	spec->physical = fmax(spec->physical, spec->block);
	if (spec->rpm > 0 && spec->rpm < 2000)
		return fail(error, ERROR_USAGE, "rpm must be 0, for an SSD, or at least 2000");
	if (spec->disks >= 2 && (spec->rpm <= 0 || spec->actuators >= 2))
		return fail(error, ERROR_USAGE,
			    "disks needs rotating disks with one actuator each");
	if (fmod(spec->block, 8) != 0)
		return fail(error, ERROR_USAGE, "block must be a multiple of 8");
	return 0;
}

int spec_parse(const char *text, struct spec *spec, struct error *error)
{
	size_t name_length = strcspn(text, ",");
	char names[80] = "";

	if (strlen(text) >= LONGEST_SPEC)
		return fail(error, ERROR_USAGE, "the name is over %d characters", LONGEST_SPEC - 1);
	*spec = (struct spec){0};
	for (size_t i = 0; i < COUNT_OF(presets); i++) {
		TEXT_LIST(names, "%s", presets[i].name);
		if (strlen(presets[i].name) != name_length ||
		    strncmp(presets[i].name, text, name_length) != 0)
			continue;
		TEXT_SET(spec->name, "sim:%s", presets[i].name);
		if (set_all(spec, defaults, false, error) ||
		    set_all(spec, presets[i].settings, false, error) ||
		    set_all(spec, text + name_length, true, error))
			return -1;
		return complete(spec, error);
	}
	return fail(error, ERROR_USAGE, "no such simulated drive; there are %s", names);
}
