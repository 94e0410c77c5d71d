/* Splits the bytes of a file into JSON documents, and goes on after a bad one. */

#include "core/paste.h"
#include "core/text.h"
#include "core/xalloc.h"
#include "judge/result/read.h"

/* A file with more bad documents than this is given up. */
enum { MOST_ERRORS = 10, SOURCE_SIZE = 4200 };

struct parser {
	const char *name, *at, *end;
	unsigned line, documents, errors;
	int status;
	const struct result_sink *sink;
};

static bool starts_with(const char *at, const char *end, const char *prefix, size_t length)
{
	return (size_t)(end - at) >= length && !memcmp(at, prefix, length);
}

#define STARTS_WITH(at, end, literal) starts_with(at, end, literal, sizeof(literal) - 1)

static void advance(struct parser *parser, const char *to)
{
	for (; parser->at < to; parser->at++)
		parser->line += *parser->at == '\n';
}

/* Files that were joined with cat have byte-order marks in the middle. */
static const char *past_blanks(const char *at, const char *end)
{
	while (at < end && *at && strchr(" \t\r\n\xef\xbb\xbf", *at))
		at++;
	return at;
}

/* The text goes to json-c in pieces, so that a costly document is refused early. A piece also ends
 * before a line that may start a document, which spares parse_json its second pass. */
static int piece_length(const char *at, const char *end)
{
	size_t most = MIN(end - at, 4096);
	const char *line_end = memmem(at, most, "\n{", 2);

	return (int)(line_end ? (size_t)(line_end - at) + 1 : most);
}

static json_object *parse_pieces(struct parser *parser, const char *end, struct error *error)
{
	json_tokener *tokener = xcheck(json_tokener_new_ex(MAX_NESTING + 1));
	enum json_tokener_error status = json_tokener_continue;
	size_t objects = 0, values = 0;
	json_object *document = NULL;

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	while (status == json_tokener_continue && parser->at < end && objects <= MAX_OBJECTS &&
	       values <= MAX_VALUES) {
		document =
			json_tokener_parse_ex(tokener, parser->at, piece_length(parser->at, end));
		status = json_tokener_get_error(tokener);
		for (size_t i = 0; i < json_tokener_get_parse_end(tokener); i++) {
			objects += parser->at[i] == '{' || parser->at[i] == '[';
			values += parser->at[i] == ',';
		}
		advance(parser, parser->at + json_tokener_get_parse_end(tokener));
	}
	json_tokener_free(tokener);
	if (status == json_tokener_error_depth)
		error_set(error, ERROR_USAGE, "it nests more than %d deep", MAX_NESTING);
	else if (status != json_tokener_continue)
		error_set(error, ERROR_USAGE, "bad JSON on line %u: %s", parser->line,
			  json_tokener_error_desc(status));
	else if (parser->at == end)
		error_set(error, ERROR_USAGE, "truncated: the JSON stops before its end");
	else
		error_set(error, ERROR_USAGE,
			  "too large: a result has at most %d objects and lists, and %d values; if "
			  "this is a list of results, split it with jq -c '.[]'",
			  MAX_OBJECTS, MAX_VALUES);
	return document;
}

/* Text after a document is an error to a strict parser, and json-c 0.14 has no flag to allow it. So
 * after an error, the text before it is tried as a whole document. */
static json_object *parse_json(struct parser *parser, const char *end, struct error *error)
{
	struct parser again = *parser;
	json_object *document = parse_pieces(parser, end, error);
	struct error ignored;

	if (document || parser->at == end)
		return document;
	return parse_pieces(&again, parser->at, &ignored);
}

static void reject(struct parser *parser, const char *source, const struct error *error)
{
	parser->errors++;
	parser->status = MAX(parser->status, (int)error->kind);
	parser->sink->reject(parser->sink->context, source, error);
}

static void load_document(struct parser *parser, const char *source, json_object *document)
{
	struct error error;
	struct result *result = load_result(document, &error);

	if (result)
		parser->sink->take(parser->sink->context, source, result);
	else
		reject(parser, source, &error);
}

/* A list of results is what `jq -s` makes of several. */
static void load_documents(struct parser *parser, const char *source, json_object *document)
{
	size_t count = json_object_is_type(document, json_type_array)
			       ? json_object_array_length(document)
			       : 0;
	char item[SOURCE_SIZE];

	if (!count || !json_object_object_get(json_object_array_get_idx(document, 0), "format")) {
		load_document(parser, source, document);
		return;
	}
	for (size_t i = 0; i < count && parser->errors < MOST_ERRORS; i++) {
		TEXT_SET(item, "%s[%zu]", source, i);
		load_document(parser, item, json_object_array_get_idx(document, i));
	}
}

/* A document is known by its first key, or by a brace in the first column that is not one of many
 * in unindented text. The items of a list are not documents. */
static const char *next_document(const char *start, const char *end)
{
	bool in_list = *start == '[' && STARTS_WITH(past_blanks(start + 1, end), end, "{");

	for (const char *at = start + 1; (at = memchr(at, '{', end - at)); at++) {
		const char *key = past_blanks(at + 1, end);

		if ((!in_list && STARTS_WITH(key, end, "\"format\"")) ||
		    (at[-1] == '\n' && key[-1] != '\n' && STARTS_WITH(key, end, "\"")))
			return at;
	}
	return end;
}

/* After a failure the parser is at the next document. */
static json_object *parse_document(struct parser *parser, struct error *error)
{
	struct parser start = *parser;
	bool is_json = *start.at == '{' || *start.at == '[';
	json_object *document = is_json ? parse_json(parser, parser->end, error) : NULL;

	if (document)
		return document;
	const char *next = next_document(start.at, start.end);

	*parser = start;
	/* A truncated document runs on into the next, which hides the cause. */
	if (is_json)
		json_object_put(parse_json(&start, next, error));
	else
		error_set(error, ERROR_USAGE, "not a tagdepth result: %s",
			  STARTS_WITH(start.at, start.end, "\x1f\x8b")
				  ? "it is compressed; unpack it first"
				  : "it is not JSON, as --json and --output write");
	advance(parser, next);
	return NULL;
}

static void parse_all(struct parser *parser)
{
	char source[SOURCE_SIZE];
	struct error error;

	while (parser->errors < MOST_ERRORS && past_blanks(parser->at, parser->end) < parser->end) {
		advance(parser, past_blanks(parser->at, parser->end));
		TEXT_SET(source, parser->documents++ ? "%s:%u" : "%s", parser->name, parser->line);
		json_object *document = parse_document(parser, &error);

		if (document)
			load_documents(parser, source, document);
		else
			reject(parser, source, &error);
		json_object_put(document);
	}
	if (parser->errors >= MOST_ERRORS)
		error_set(&error, ERROR_USAGE, "given up after %d bad documents", MOST_ERRORS);
	else if (!parser->documents)
		error_set(&error, ERROR_USAGE, "it is empty");
	else
		return;
	reject(parser, parser->name, &error);
}

int parse_results(const char *source, const char *bytes, size_t length,
		  const struct result_sink *sink)
{
	struct decoded_text wide = decode_wide_text(bytes, length);
	const char *text = wide.bytes ? wide.bytes : bytes;
	struct parser parser = {source, text, text + (wide.bytes ? wide.length : length), .line = 1,
				.sink = sink};
	struct error error;

	if (wide.bytes && !wide.whole) {
		error_set(&error, ERROR_USAGE, "it is %s, and truncated or damaged", wide.encoding);
		reject(&parser, source, &error);
	} else {
		parse_all(&parser);
	}
	free(wide.bytes);
	return parser.status;
}
