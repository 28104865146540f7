package metrics

// The keys that explain a result in a document's metadata.
const (
	// RejectedKey holds the reason for a drop.
	RejectedKey = "rejected"
	// SignalsKey holds the values that --signals records.
	SignalsKey = "signals"
	// DuplicateOf is the member of a reason that names the original document.
	DuplicateOf = "duplicate_of"
	// AlsoFrom is the member of a cut's reason that lists further originals.
	AlsoFrom = "also_from"
)

// The rules that every command shares.
const (
	// BadLineRule marks a bad line in a rejects file.
	BadLineRule = "bad-line"
	// AlreadyRejectedRule counts what an earlier command in a --tag pipe rejected.
	AlreadyRejectedRule = "already-rejected"
)

// The subdirectories of a build's output directory that hold its reports and rejects.
const (
	LogsDir    = "_logs"
	RejectsDir = "_rejects"
)

// AggregateFile is the result that `jstats --dir` writes into its directory.
const AggregateFile = "aggregate.json"

// The values of Report.Tool that readers of reports treat specially.
const (
	ToolConvert = "jconvert"
	ToolDedup   = "jdedup"
	ToolExtract = "jextract"
	ToolPII     = "jpii"
	ToolShard   = "jshard"
	ToolStats   = "jstats"
)

// IsSink reports whether a tool only stores or summarizes its input, and so is
// not a step of a funnel.
func IsSink(tool string) bool { return tool == ToolShard || tool == ToolStats }
