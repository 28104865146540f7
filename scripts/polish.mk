# make polish IN=dynaword OUT=mix [CONFIG=polish.yaml] [TOKENIZER=tokenizer.json]
# make verify OUT=mix
#
# Raw records to a curriculum mix: the documents in OUT/data, the stages'
# sequences in OUT/mixtures, and a dataset card. Quarantined records and
# duplicates are in OUT/_rejects. docs/recipes.md describes the notation.
include $(dir $(lastword $(MAKEFILE_LIST)))common.mk

define polish.stages
- name: prepare
  folders: [01_prepared]
  private: [01_prepared]
  required: [tier]
  steps:
  - run: |
      jconvert "${convert[@]}" --skip-bad --provenance --no-row-ids -- "${inputs[@]}" |
        jnorm "${normalize[@]}" |
        jpii "${privacy[@]}" --status |
        jtier "${tier[@]}" --identify |
        jdedup "${near_dedup[@]}" |
        jdedup "${exact_dedup[@]}" -o "$out/documents$suffix"

      # jsplit --copies needs the duplicates, even after _rejects is deleted.
      shopt -s nullglob
      cat /dev/null "$to"/_rejects/*_dedup/* > "$out/duplicates"

- name: export
  folders: [data, tokens, 06_statistics]
  private: [06_statistics]
  required: [tokens]
  corpus: true
  steps:
  - run: |
      jsplit "${split[@]}" --copies "$build/01_prepared/duplicates" -- "${inputs[@]}" |
        jtokens "${tokens[@]}" --store "$to/tokens" |
        jstats "${stats[@]}" --dir "$to/06_statistics" |
        jshard "${shard[@]}" --dir "$out" --by split --groups train,validation,test --format parquet --manifest

      write_report "$to/06_statistics"

- name: mix
  folders: [mixtures]
  steps:
  - uncounted: true
    run: |
      jmix "${mix[@]}" --quiet=false --pool "$build" --summary "$out/summary.json" |
        jshard -q --dir "$out" --by stage,split --format parquet --manifest \
          --fields sequence_index,doc_id,offset_in_document,token_count,target_count

      jmix "${mix[@]}" --pool "$build" --card "$out" -o "$to/README.md"
endef

$(call jsieve.text,TOKENIZER)
polish.flags = --set "tokens.tokenizer=$$JSIEVE_TOKENIZER"

$(call jsieve.recipe,polish,polish)

# Checks the mix in OUT from its files alone. Not every shell expands OUT=~/mix.
.PHONY: verify
verify: commands
	$(if $(value CONFIG),$(if $(value OUT),,$(error make verify reads no CONFIG; name the mix with OUT)))
	@out=$${JSIEVE_OUT:-out/polish}; case $$out in \~/*) out=$$HOME/$${out#??};; esac; "$$JSIEVE_BIN/jmix" --verify "$$out"
