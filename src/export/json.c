/* The rows as one JSON document. It is printed a row at a time, to bound its memory. */
#include "export/export.h"
#include "export/facts.h"
#include "result/builder.h"
#include "result/result.h"
#include "workload/workload.h"

struct row {
	struct builder builder;
	json_object *object;
};

static json_object *add_list(struct row *row, const char *key)
{
	return build(&row->builder, row->object, key, json_object_new_array());
}

static json_object *add_item(struct row *row, json_object *list)
{
	return build(&row->builder, list, NULL, json_object_new_object());
}

static void add_workloads(struct row *row, const struct model *model)
{
	json_object *list = add_list(row, "workloads");

	for (unsigned i = 0; i < MAX_KINDS && workload_kinds[i]; i++)
		if (model->workloads & 1U << i)
			build_text(&row->builder, list, NULL, workload_kinds[i]->name);
}

static void add_limits(struct row *row, const struct model *model)
{
	json_object *list = add_list(row, "limits");

	for (unsigned i = 0; i < model->limit_count; i++) {
		const struct limit *limit = &model->limits[i];
		json_object *item = add_item(row, list);

		build_count(&row->builder, item,
			    limit->setting == SETTING_DEPTH ? "depth" : "max_sectors_kb",
			    limit->value);
		build_text(&row->builder, item, "scope", scope_names[limit->scope]);
		if (limit->scope != SCOPE_MODEL)
			build_text(&row->builder, item, scope_names[limit->scope],
				   limit->evidence->link.id);
	}
}

static void add_quirks(struct row *row, const struct model *model)
{
	json_object *list = add_list(row, "quirks");

	for (unsigned i = 0; i < model->quirk_count; i++) {
		const struct quirk *quirk = &model->quirks[i];
		json_object *item = add_item(row, list);

		build_text(&row->builder, item, "probe", quirk->probe);
		build_count(&row->builder, item, "drives", quirk->drives);
		build_count(&row->builder, item, "runs", quirk->runs);
		build_bool(&row->builder, item, "confirmed", quirk->confirmed);
		build_bool(&row->builder, item, "not_queuing", quirk->not_queuing);
	}
}

static void add_warning(void *context, const char *label, const char *text)
{
	struct row *row = context;

	(void)label;
	build_text(&row->builder, json_object_object_get(row->object, "warnings"), NULL, text);
}

static void add_remarks(struct row *row, const struct model *model)
{
	static const char *const parties[] = {
		[REMARK_TWINS] = "twins",
		[REMARK_ADAPTERS] = "adapters",
		[REMARK_FIRMWARES] = "firmwares",
		[REMARK_RUNS] = "runs",
	};
	json_object *disagreements = add_list(row, "disagreements"),
		    *notes = add_list(row, "notes");
	struct listener listener = {add_warning, row};

	add_list(row, "warnings");
	for (unsigned i = 0; i < model->remark_count; i++) {
		const struct remark *remark = &model->remarks[i];

		if (remark->kind == REMARK_NOTE) {
			build_text(&row->builder, notes, NULL, remark->text);
		} else if (remark->kind == REMARK_FAULT) {
			add_warning(row, NULL, remark->text);
		} else if (is_disagreement(remark)) {
			json_object *item = add_item(row, disagreements);

			build_text(&row->builder, item, "between", parties[remark->kind]);
			build_text(&row->builder, item, "summary", remark->text);
		}
	}
	tell_fixed_depth(model, listener);
	if (model->limit_count)
		tell_cut_names(model, listener);
}

static json_object *model_json(const struct model *model)
{
	struct row row = {.object = json_object_new_object()};
	struct builder *builder = &row.builder;

	build_text(builder, row.object, "vendor", model->drive.vendor);
	build_text(builder, row.object, "model", model->drive.model);
	build_text(builder, row.object, "firmware", model->drive.firmware);
	build_bool(builder, row.object, "simulated", model->drive.simulated);
	build_text(builder, row.object, "verdict", verdict_names[model->verdict]);
	build_figure(builder, row.object, "depth", model_depth(model));
	build_bool(builder, row.object, "lower_bound", model->lead && model->lead->at_least);
	build_bool(builder, row.object, "change", model->limit_count > 0);
	build_figure(builder, row.object, "gain", model->gain);
	if (model->gain > 0)
		build_real(builder, row.object, "price", model->price);
	else
		build_null(builder, row.object, "price");
	build_text(builder, row.object, "reason", model_reason(model));
	build_count(builder, row.object, "drives", model->drive_count);
	build_count(builder, row.object, "runs", model->run_count);
	add_workloads(&row, model);
	add_limits(&row, model);
	add_quirks(&row, model);
	build_known_quirks(builder, row.object, &model->drive);
	add_remarks(&row, model);
	return build_finish(builder, row.object);
}

int export_json(FILE *out, const struct merge *merge)
{
	fprintf(out, "{\"results\":%zu,\"duplicates\":%zu,\"models\":[", merge->results,
		merge->duplicates);
	for (size_t i = 0; i < merge->model_count; i++) {
		json_object *row = model_json(merge->models[i]);
		const char *line = json_line(row);

		if (line)
			fprintf(out, "%s%s", i ? "," : "", line);
		json_object_put(row);
		if (!line)
			return -1;
	}
	fputs("]}\n", out);
	return 0;
}
