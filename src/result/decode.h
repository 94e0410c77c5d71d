/* From one parsed document to a result. */
#pragma once

#include <json-c/json.h>

#include "result/fields.h"

/* decode.c. Fills in `record` from the keys that the table names, checking each value. */
int decode_fields(json_object *object, const struct field *fields, void *record,
		  struct error *error);

/* stored.c. Without trials, the stored advice stands, unless a fault calls for a lower depth. */
int keep_stored_advice(struct result *result, struct error *error);

/* load.c. Decodes, fills in what is absent, and analyses again. */
struct result *load_result(json_object *document, struct error *error);
