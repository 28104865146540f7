package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// job is a row of the table beside the peers. Commands find their input as $IN.
type job struct {
	name, command string
	in            *input
	// sample is the input of the peers that are too slow for in.
	sample *input
	// setup prepares a file in dataDir, and is not timed.
	setup peer
	peers []peer
}

// peer is another program that does a job. A peer that prints "timed: SECONDS
// KEPT" is charged only those seconds, which exclude its start-up.
type peer struct {
	name, command string
	needs         string // a variable or a program, without which it is skipped
	isSlow        bool   // it reads the job's sample
	in            *input // the job's text in the peer's own format, if not JSONL
}

// dataDir holds the results of the jobs' setup.
const dataDir = workDir + "/in"

func newPythonPeer(name, function string, arguments ...string) peer {
	command := `"$JSIEVE_PYTHON" scripts/bench/peers.py ` + function + " $IN $OUT " + strings.Join(arguments, " ")
	return peer{name: name, command: command, needs: "JSIEVE_PYTHON"}
}

func newDolmaPeer(function string) peer {
	return peer{name: "Dolma", command: `"$JSIEVE_DOLMA" scripts/bench/peers.py ` + function + " $IN $OUT", needs: "JSIEVE_DOLMA"}
}

func newDatamapPeer(arguments string) peer {
	command := `RAYON_NUM_THREADS=1 "$JSIEVE_DATAMAP" ` + arguments + ` --input-dir "$(dirname $IN)" --output-dir $OUT`
	return peer{name: "datamap-rs", command: command, needs: "JSIEVE_DATAMAP"}
}

func newProgramPeer(name, command string) peer {
	return peer{name: name, command: command + " >$OUT/kept", needs: strings.Fields(command)[0]}
}

func (p peer) onSample() peer {
	p.isSlow = true
	return p
}

func (p peer) onInput(in *input) peer {
	p.in = in
	return p
}

func (p peer) isAvailable() bool {
	_, err := exec.LookPath(p.needs)
	return p.needs == "" || err == nil || os.Getenv(p.needs) != ""
}

func findTokenizer(name string) string {
	path := filepath.Join(os.Getenv("JSIEVE_TOKENIZERS"), name+".json")
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// The stages of the datatrove flow that the Slovenian recipes replace.
var (
	datatroveQuality    = newPythonPeer("datatrove", "datatrove_quality").onSample()
	datatroveRepetition = newPythonPeer("datatrove", "datatrove_repetition").onSample()
	datatroveSentences  = newPythonPeer("datatrove", "datatrove_sentences").onSample()
)

func listFilterJobs(in *inputs) []job {
	languagePeers := []peer{
		peer{name: "lingua-go", command: "linguago -max-chars 1024 <$IN >/dev/null", needs: "linguago"}.onSample(),
		newPythonPeer("lingua (Rust)", "lingua").onSample(),
		newPythonPeer("langdetect", "langdetect").onSample(),
		newPythonPeer("fastText", "fasttext"),
		newPythonPeer("CLD2", "cld2"),
		newPythonPeer("ELDC", "eldc"),
	}
	return []job{
		{
			name: "main content of HTML", command: "jextract $IN", in: in.repeatedPages, sample: in.pages,
			peers: []peer{newPythonPeer("trafilatura", "trafilatura").onSample(), newPythonPeer("resiliparse", "resiliparse").onSample()},
		},
		// jlang caches words, so repeated text would overstate its speed.
		{name: "language", command: "jlang --max-chars 1024 $IN", in: in.sl, sample: in.slSample, peers: languagePeers},
		{name: "language, Chinese and Japanese", command: "jlang --max-chars 1024 $IN", in: in.cjk, peers: languagePeers[3:]},
		{name: "language, 200 bytes", command: "jlang --max-chars 1024 $IN", in: in.shortOnce, peers: languagePeers[3:]},
		{
			name: "Gopher quality rules", command: "jquality --lang sl $IN", in: in.slDistinct, sample: in.slSample,
			peers: []peer{datatroveQuality, newDatamapPeer("map --config scripts/bench/datamap-quality.yaml").onSample()},
		},
		{
			name: "Gopher repetition rules", command: "jrepeat $IN", in: in.slDistinct, sample: in.slSample,
			peers: []peer{datatroveRepetition, newDatamapPeer("map --config scripts/bench/datamap-repetition.yaml").onSample()},
		},
		{
			name: "both, as a pipe", command: "jquality -j 1 -q --lang sl $IN | jrepeat", in: in.slDistinct, sample: in.slSample,
			peers: []peer{newDolmaPeer("dolma_gopher").onSample()},
		},
		{
			name: "personal data", command: "jpii --mask $IN", in: in.slDistinct, sample: in.slSample,
			peers: []peer{newPythonPeer("datatrove", "datatrove_pii").onSample()},
		},
		{
			name: "BERT normalization", command: "jnorm --form bert $IN", in: in.slDistinct, sample: in.slSample,
			peers: []peer{newPythonPeer("Python", "unicodedata_bert").onSample()},
		},
	}
}

func listClassifierJobs(in *inputs) []job {
	const dclmModel, languageModel = dataDir + "/dclm.bin", dataDir + "/lid.176.ftz"
	const train = "jclassify --train --label-field source --held-out 0 --dim 100 --epochs 2 --memory 4GB $IN --model "
	newPredictor := func(model string) []peer {
		return []peer{newProgramPeer("fastText", "fasttext predict-prob "+model+" $IN").onInput(in.twoLabelsText)}
	}
	return []job{
		{
			name: "classifier of DCLM's shape", command: "jclassify --model " + dclmModel + " $IN", in: in.twoLabels,
			setup: peer{command: train + dclmModel}, peers: newPredictor(dclmModel),
		},
		{
			name: "classifier lid.176.ftz", command: "jclassify --model " + languageModel + " $IN", in: in.twoLabels,
			setup: newPythonPeer("", "copy_language_model", languageModel), peers: newPredictor(languageModel),
		},
		{
			name: "training, DCLM's shape", command: train + "$OUT/model.bin", in: in.twoLabels,
			peers: []peer{newProgramPeer("fastText",
				"fasttext supervised -input $IN -output $OUT/model -dim 100 -wordNgrams 2 -epoch 2 -lr 0.5 -thread 1 -verbose 0").onInput(in.twoLabelsText)},
		},
	}
}

func listDedupJobs(in *inputs) []job {
	return []job{
		{
			name: "exact dedup", command: "jdedup $IN", in: in.slDistinct,
			peers: []peer{newPythonPeer("datatrove", "datatrove_exact"), newDolmaPeer("dolma_exact")},
		},
		{
			name: "near dedup", command: "jdedup --near $IN", in: in.sl, sample: in.slSample,
			peers: []peer{
				newPythonPeer("datatrove", "datatrove_minhash").onSample(),
				newPythonPeer("rensa", "rensa").onSample(),
				newPythonPeer("FastSketchLSH, given the shingles", "fastsketch").onSample(),
			},
		},
		{name: "sentence dedup", command: "jsentdedup --lang sl $IN", in: in.sl, sample: in.slSample, peers: []peer{datatroveSentences}},
		{
			name: "substring dedup", command: "jsentdedup --unit substring $IN", in: in.pl,
			peers: []peer{newPythonPeer("libdivsufsort, the suffix array only", "suffix_array")},
		},
	}
}

func listFormatJobs(in *inputs) []job {
	newParquetJob := func(name, file string, source *input) job {
		path := dataDir + "/" + file
		return job{
			name: name, command: "jconvert " + path, in: source, setup: newPythonPeer("", "write_parquet", path),
			peers: []peer{newPythonPeer("DuckDB", "duckdb_parquet", path), newPythonPeer("pyarrow", "pyarrow_parquet", path)},
		}
	}
	newWordTableJob := func(name string, source *input) job {
		return job{
			name: name, command: "jstats --keep-stop-words --top-k-ngrams 0 --compute-keywords=false $IN", in: source,
			peers: []peer{newPythonPeer("DuckDB", "duckdb_words")},
		}
	}
	return []job{
		{name: "WARC to JSONL", command: "jconvert $IN", in: in.warc, peers: []peer{newPythonPeer("FastWARC", "fastwarc")}},
		newParquetJob("zstd Parquet to JSONL", "zstd.parquet", in.slDistinct),
		newParquetJob("Snappy Parquet to JSONL", "snappy.parquet", in.slDistinct),
		newParquetJob("Snappy Parquet, 200 bytes", "snappy.parquet", in.manyShort),
		{
			name: "JSONL to documents", command: "jconvert $IN", in: in.slDistinct,
			peers: []peer{newProgramPeer("jq", `jq -c '{text, id, metadata: {source}}' $IN`), newPythonPeer("DuckDB", "duckdb_jsonl")},
		},
		{
			name: "shuffle", command: "jshuf $IN", in: in.slDistinct,
			peers: []peer{newDatamapPeer("shuffle --num-outputs 4"), newProgramPeer("GNU shuf", "shuf $IN")},
		},
		{
			name: "zstd shards", command: "jshard --compression zstd --max-shard-bytes 30MB --dir $OUT/shards $IN", in: in.slDistinct,
			peers: []peer{
				newDatamapPeer("reshard --max-size 30000000"),
				{name: "split and zstd", command: `split -C 30000000 --filter 'zstd -1 --single-thread >$FILE.zst' $IN $OUT/`, needs: "zstd"},
			},
		},
		newWordTableJob("word table", in.sl),
		newWordTableJob("word table, growing vocabulary", in.growing),
		{
			name: "find a word", command: "jgrep Ljubljan $IN", in: in.slDistinct,
			peers: []peer{
				newProgramPeer("jq", `jq -c 'select(.text | contains("Ljubljan"))' $IN`),
				newProgramPeer("ripgrep, on raw lines", "rg -j 1 Ljubljan $IN"),
			},
		},
	}
}

func listTokenizerJobs(in *inputs) (jobs []job) {
	add := func(name, tokenizer string, source *input, libraries ...string) {
		if findTokenizer(tokenizer) == "" {
			return
		}
		path := "$JSIEVE_TOKENIZERS/" + tokenizer + ".json"
		j := job{name: "tokens, " + name, command: "jtokens --tokenizer " + path + " $IN", in: source}
		for _, library := range libraries {
			j.peers = append(j.peers, newPythonPeer(library, library, path))
		}
		jobs = append(jobs, j)
	}
	add("GPT-2", "gpt2", in.en, "tokenizers", "tokie", "gigatoken")
	add("GPT-2, 300 MB", "gpt2", in.enGrowing, "gigatoken")
	add("BERT", "bert-base-uncased", in.en, "tokenizers", "tokie")
	add("XLM-R", "xlm-roberta-base", in.en, "tokenizers", "tokie")
	add("XLM-R, Chinese and Japanese", "xlm-roberta-base", in.cjk, "tokie")
	return jobs
}
