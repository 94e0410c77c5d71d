tagdepth-result(5)

# NAME

tagdepth-result - the file in which tagdepth saves a measurement

# DESCRIPTION

*tagdepth* writes one JSON document a line, one for each drive. A document keeps
every trial, so that *tagdepth report* and *tagdepth recommend* can analyse it
again. It holds no serial number, WWN or host name, and so can be shared.

*format*
	1. Every later release opens a file that an earlier one saved.

*complete*
	False if the run was interrupted or the drive failed.

*device*
	Vendor, model, firmware, capacity and the queue_depth in force. A one-way *id*
	tells twin drives apart, and *simulated* marks a drive that does not exist.

*points*
	One for each workload, size and depth: throughput with its 95% interval, the
	depth achieved, latency, errors and the trials. *queuing* is false for the
	baseline with NCQ off.

*findings*
	Each probe's verdict (found, observed, clear, inconclusive or skipped), with
	its cause, depth and evidence.

*recommendation*
	The verdict (helps, no-effect, harms, meets-limit or inconclusive), the action
	(keep, limit, return or retest), the depth, whether to change it, the cause and
	the reason, and remedies with their undo.

# FILES

In share/doc/tagdepth under the installation's prefix, result-format.md describes
every field, causes.md lists the cause codes, and result.schema.json is the JSON Schema.

# SEE ALSO

*tagdepth*(8)
