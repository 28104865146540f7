# make corpus IN=crawl OUT=german CORPUS_LANG=de [TOKENIZER=tokenizer.json] [CONFIG=corpus.yaml]
#             [PRESET=fineweb|fineweb2|dclm] [CLASSIFIER=model.bin] [EVAL=test.jsonl] [FORMAT=parquet] [SLURM=1]
#
# Any input, in any language, to deduplicated and shuffled shards in OUT/data and
# tokens in OUT/tokens. docs/recipes.md describes the notation.
include $(dir $(lastword $(MAKEFILE_LIST)))common.mk

# The stages before and after deduplication. presets/NAME.mk replaces both, to give
# the filters another order, and presets/NAME.yaml has their settings.
define corpus.before-dedup
- use: filter
  steps:
  - each: input
    run: |
      jconvert "${convert[@]}" --skip-bad --dataset "$dataset" -- "${sources[@]}" |
        jextract "${extract[@]}" |
        jnorm "${normalize[@]}" |
        jlang "${language[@]}" |
        jspam "${spam[@]}" |
        jquality "${quality[@]}" |
        jrepeat "${repetition[@]}" |
        jclassify "${classifier[@]}" |
        run_filter "${custom_filter[@]}" |
        jpii "${privacy[@]}" |
        jshard "${shard[@]}" --compression "$compression" --dir "$out"
endef

corpus.after-dedup :=

define corpus.dedup
- {use: exact_dedup, name: url_dedup, replace: {exact_dedup: url_dedup}, folders: [01_url_dedup], private: [01_url_dedup]}
- {use: exact_dedup, folders: [02_exact_dedup], private: [02_exact_dedup]}
- {use: near_dedup, folders: [03_near_dedup], private: [03_near_dedup]}
- {use: sentence_dedup, folders: [04_sentence_dedup], private: [04_sentence_dedup]}
endef

define corpus.export
- name: decontamination
  folders: [05_2_decontamination]
  private: [05_2_decontamination]
  optional: true
  batch: true
  inputs: [eval]
  enabled_by: {decontamination: eval.inputs}
  steps:
  - name: index
    uncounted: true
    run: jconvert "${eval[@]}" | jdedup "${decontamination[@]}" --overlap --save-index "$shared/index" > /dev/null
  - name: filter
    each: shard
    run: jdedup "${decontamination[@]}" --overlap --against "$shared/index" "$shard" -o "$output$suffix"

- name: data
  folders: [data]
  corpus: true
  steps:
  - run: jshuf "${shuffle[@]}" -- "${inputs[@]}" | jshard "${data[@]}" --dir "$out" --name 'train-{n}-of-{total}'

# The last two stages read OUT/data through jconvert, as it may be Parquet.
# On standard input, each document keeps its dataset.
- name: tokens
  folders: [tokens, 06_token_statistics]
  private: [06_token_statistics]
  optional: true
  enabled_by: {tokens: tokens.tokenizer}
  steps:
  - uncounted: true
    run: |
      shopt -s nullglob
      for file in "$build"/data/train-*; do jconvert < "$file"; done |
        if [[ " ${tokens[*]}" == *" --pack="* ]]; then
          jtokens "${tokens[@]}" --quiet=false -o "$out/train.jsonl.zst"
        else
          jtokens "${tokens[@]}" --quiet=false --store "$out" |
            jstats "${stats[@]}" --partial "$to/06_token_statistics/0.stats" --sole-partial |
            cat > /dev/null # so that jstats can be disabled
        fi

- name: stats
  folders: [06_statistics]
  private: [06_statistics]
  optional: true
  steps:
  - uncounted: true
    run: |
      shopt -s nullglob
      if [ -e "$build/06_token_statistics/0.stats" ]; then
        jstats "${stats[@]}" --merge --dir "$out" "$build/06_token_statistics/0.stats"
      else
        for file in "$build"/data/train-*; do jconvert < "$file"; done | jstats "${stats[@]}" --dir "$out" > /dev/null
      fi
      write_report "$out"
endef

corpus.presets := fineweb fineweb2 dclm
corpus.preset := $(if $(filter status,$(MAKECMDGOALS)),,$(filter $(corpus.presets),$(firstword $(value PRESET))))
include $(corpus.preset:%=$(jsieve.scripts)presets/%.mk)

define corpus.newline


endef
corpus.stages := $(foreach part,before-dedup dedup after-dedup export,$(corpus.newline)$(value corpus.$(part))$(corpus.newline))

corpus.variables := PRESET BASE_URL CORPUS_LANG CLASSIFIER CLASSIFIER_LABEL CLASSIFIER_MIN_SCORE EVAL FORMAT TOKENIZER
$(call jsieve.text,$(corpus.variables))
corpus.flags = $(corpus.check-preset) $(corpus.warning) \
  $(corpus.preset:%=--set PRESET=%) $(corpus.preset:%=--defaults $(jsieve.scripts)presets/%.yaml) \
  --set "language.targets=$$(printf %s "$$JSIEVE_CORPUS_LANG" | tr -s ' ,' ,)" \
  --set "classifier.model=$$JSIEVE_CLASSIFIER" --set "classifier.label=$$JSIEVE_CLASSIFIER_LABEL" \
  --set "classifier.min_score=$$JSIEVE_CLASSIFIER_MIN_SCORE" --set "eval.inputs=$$JSIEVE_EVAL" \
  --set "convert.base_url=$$JSIEVE_BASE_URL" --set "data.format=$$JSIEVE_FORMAT" --set "tokens.tokenizer=$$JSIEVE_TOKENIZER"
corpus.check-preset = $(if $(filter-out $(corpus.presets),$(value PRESET))$(word 2,$(value PRESET)),\
  $(error PRESET is $(value PRESET), expected one of: $(corpus.presets)))

$(call jsieve.recipe,corpus,corpus)
