/* Finds the documents in a file's bytes. */
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "result/decode.h"
#include "result/read.h"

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
	while ((parser->at = memchr(parser->at, '\n', to - parser->at))) {
		parser->at++;
		parser->line++;
	}
	parser->at = to;
}

/* Files that were joined with cat have byte-order marks in the middle. */
static bool skip_blanks(struct parser *parser)
{
	const char *at = parser->at;

	for (; at < parser->end; at++) {
		if (STARTS_WITH(at, parser->end, "\xef\xbb\xbf"))
			at += 2;
		else if (*at != ' ' && *at != '\t' && *at != '\r' && *at != '\n')
			break;
	}
	advance(parser, at);
	return at < parser->end;
}

static const char *end_of_string(const char *at, const char *end)
{
	for (at++; at < end && *at != '"' && *at != '\n'; at++)
		at += *at == '\\' && at + 1 < end;
	return at;
}

/* Finds where a document ends, and refuses a costly one before any memory is spent on it. */
static int measure(const char *start, const char *end, size_t *length, struct error *error)
{
	unsigned nesting = 0, objects = 0, values = 0;

	for (const char *at = start; at < end; at++) {
		if (*at == '"') {
			at = end_of_string(at, end);
			if (at == end)
				break;
		}
		if (*at == '{' || *at == '[') {
			if (++nesting > MAX_NESTING)
				return fail(error, ERROR_USAGE, "it nests more than %d deep",
					    MAX_NESTING);
			objects++;
		}
		values += *at == ',';
		if (objects > MAX_OBJECTS || values > MAX_VALUES)
			return fail(error, ERROR_USAGE,
				    "too large: a result has at most %d objects and lists, and %d "
				    "values%s",
				    MAX_OBJECTS, MAX_VALUES,
				    *start == '[' ? "; split a list of results with jq -c '.[]'"
						  : "");
		if ((*at == '}' || *at == ']') && !--nesting) {
			*length = at + 1 - start;
			return 0;
		}
	}
	return fail(error, ERROR_USAGE, "truncated: the JSON stops before its end");
}

static json_object *parse_document(struct parser *parser, struct error *error)
{
	size_t length;

	if (*parser->at != '{' && *parser->at != '[') {
		error_set(error, ERROR_USAGE, "not a tagdepth result: %s",
			  STARTS_WITH(parser->at, parser->end, "\x1f\x8b")
				  ? "it is compressed; unpack it first"
				  : "it is not JSON, as --json and --output write");
		return NULL;
	}
	if (measure(parser->at, parser->end, &length, error))
		return NULL;
	json_tokener *tokener = json_tokener_new_ex(MAX_NESTING + 1);

	if (!tokener) {
		(void)fail_no_memory(error);
		return NULL;
	}
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	json_object *document = json_tokener_parse_ex(tokener, parser->at, (int)length);

	advance(parser, parser->at + (document ? length : json_tokener_get_parse_end(tokener)));
	if (!document)
		error_set(error, ERROR_USAGE, "bad JSON on line %u: %s", parser->line,
			  json_tokener_error_desc(json_tokener_get_error(tokener)));
	json_tokener_free(tokener);
	return document;
}

static void reject(struct parser *parser, const char *source, const struct error *error)
{
	parser->errors++;
	parser->status = MAX(parser->status, (int)error->kind);
	parser->sink->reject(parser->sink->context, source, error);
}

static void deliver(struct parser *parser, const char *source, json_object *document)
{
	struct error error;
	struct result *result = load_result(document, &error);

	if (result)
		parser->sink->take(parser->sink->context, source, result);
	else
		reject(parser, source, &error);
}

/* A list of results is what `jq -s` makes of several. */
static void deliver_all(struct parser *parser, const char *source, json_object *document)
{
	size_t count = json_object_is_type(document, json_type_array)
			       ? json_object_array_length(document)
			       : 0;
	char item[SOURCE_SIZE];

	if (!count || !json_object_object_get(json_object_array_get_idx(document, 0), "format")) {
		deliver(parser, source, document);
		return;
	}
	for (size_t i = 0; i < count && parser->errors < MOST_ERRORS; i++) {
		TEXT_SET(item, "%s[%zu]", source, i);
		deliver(parser, item, json_object_array_get_idx(document, i));
	}
}

static const char *past_blanks(const char *at, const char *end)
{
	while (at < end && *at && strchr(" \t\r\n", *at))
		at++;
	return at;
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

/* A truncated document runs on into the next, which hides the cause; so it is measured again. */
static void skip_bad_document(struct parser *parser, const struct parser *before,
			      struct error *error)
{
	const char *start = before->at, *next = next_document(start, parser->end);
	size_t length;

	if (*start == '{' || *start == '[')
		measure(start, next, &length, error);
	*parser = *before;
	advance(parser, next);
}

static void parse_all(struct parser *parser)
{
	char source[SOURCE_SIZE];
	struct error error;

	while (parser->errors < MOST_ERRORS && skip_blanks(parser)) {
		TEXT_SET(source, "%s", parser->name);
		if (parser->documents++)
			TEXT_ADD(source, ":%u", parser->line);
		struct parser before = *parser;
		json_object *document = parse_document(parser, &error);

		if (document) {
			deliver_all(parser, source, document);
			json_object_put(document);
		} else {
			skip_bad_document(parser, &before, &error);
			reject(parser, source, &error);
		}
	}
	if (parser->errors >= MOST_ERRORS)
		error_set(&error, ERROR_USAGE, "given up after %d bad documents", MOST_ERRORS);
	else if (!parser->documents)
		error_set(&error, ERROR_USAGE, "it is empty");
	else
		return;
	reject(parser, parser->name, &error);
}

/* Windows PowerShell saves a command's output as UTF-16. */
static const char *wide_encoding(const char *bytes, const char *end)
{
	if (STARTS_WITH(bytes, end, "\xff\xfe\0\0") || STARTS_WITH(bytes, end, "\0\0\xfe\xff"))
		return "UTF-32";
	if (STARTS_WITH(bytes, end, "\xff\xfe") || STARTS_WITH(bytes, end, "\xfe\xff"))
		return "UTF-16";
	if (STARTS_WITH(bytes, end, "{\0"))
		return "UTF-16LE";
	return STARTS_WITH(bytes, end, "\0{") ? "UTF-16BE" : NULL;
}

/* Returns the buffer that the parser then points into. */
static char *convert(struct parser *parser, const char *encoding)
{
	size_t left = parser->end - parser->at, room = 2 * left;
	char *buffer = malloc(room), *out = buffer, *in;
	iconv_t converter = iconv_open("UTF-8", encoding);
	bool opened = (intptr_t)converter != -1;

	memcpy(&in, &parser->at, sizeof(in)); /* iconv's prototype lacks the const */
	if (!buffer || !opened || iconv(converter, &in, &left, &out, &room) == (size_t)-1) {
		free(buffer);
		buffer = out = NULL;
	}
	if (opened)
		iconv_close(converter);
	parser->at = buffer;
	parser->end = out;
	return buffer;
}

int parse_results(const char *source, const char *bytes, size_t length,
		  const struct result_sink *sink)
{
	struct parser parser = {source, bytes, bytes + length, .line = 1, .sink = sink};
	const char *encoding = wide_encoding(bytes, parser.end);
	char *converted = encoding ? convert(&parser, encoding) : NULL;
	struct error error;

	if (encoding && !converted) {
		error_set(&error, ERROR_USAGE, "it is %s, and truncated or damaged", encoding);
		reject(&parser, source, &error);
	} else {
		parse_all(&parser);
	}
	free(converted);
	return parser.status;
}
