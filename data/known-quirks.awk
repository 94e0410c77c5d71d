# Turns known-quirks.tsv into C initialisers, and stops the build at a row that is malformed.
BEGIN {
	FS = "\t"
	columns = "source vendor model firmware effect min_tags max_tags adapter avoid reason"
	avoid["-"] = "AVOID_NOTHING"
	avoid["read-log"] = "AVOID_READ_LOG"
	avoid["ata"] = "AVOID_ATA"
}

function refuse(why) {
	printf "%s:%d: %s\n", FILENAME, FNR, why >"/dev/stderr"
	refused = 1
	exit 1
}

function quoted(text) {
	gsub(/[\\"?]/, "\\\\&", text)
	return "\"" text "\""
}

function tags(text) {
	if (text !~ /^(-|0|[1-9][0-9]*)$/)
		refuse("a number of tags must be a whole number or -")
	return text == "-" ? -1 : text
}

{
	sub(/\r$/, "")
	if (FNR == 1)
		sub(/^[^ -~]+/, "") # a byte-order mark
}

/^#/ || /^[ \t]*$/ { next }

!header_seen++ {
	names = tolower($0)
	gsub(/[ \t]+/, " ", names)
	gsub(/^ | $/, "", names)
	if (names != columns)
		refuse("the first row must name the columns, unquoted and separated by tabs: " columns)
	next
}

{
	if (NF != 10)
		refuse("a row needs 10 columns, separated by tabs; this one has " NF)
	if ($0 ~ /[^\t -~]/)
		refuse("a row must be printable ASCII")
	for (i = 1; i <= NF; i++) {
		gsub(/^ +| +$/, "", $i)
		if ($i == "")
			refuse("column " i " is empty")
	}
	rows++
	if (!($9 in avoid))
		refuse("avoid must be -, read-log or ata")
	if ($5 ~ /=/ && $5 !~ /^max-transfer=[1-9][0-9]?[0-9]?[0-9]?[0-9]?$/)
		refuse("only max-transfer takes a value: 512-byte sectors, from 1 to 99999")
	split($5, effect, "=")
	printf "{%s, %s, %s, %s, %s, %s, %s, %s, %s, %d, %s},\n", quoted($1), quoted($2), quoted($3),
	    quoted($4), quoted(effect[1]), tags($6), tags($7), quoted($8), avoid[$9],
	    effect[2] * 512, quoted($10)
}

# An empty table would build, and would know no hazard.
END {
	if (!refused && !rows)
		refuse("there are no rows; lines must end in LF or CRLF")
}
