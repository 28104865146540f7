# make bert IN="wiki.parquet books/" OUT=bert [CONFIG=bert.yaml] [FORMAT=parquet]
#           [KEEP_FILTERED=1] [TOKENIZER=tokenizer.json]
#
# English text as shuffled, normalised chunks, in OUT/data/train-*.
# docs/recipes.md describes the notation.
include $(dir $(lastword $(MAKEFILE_LIST)))common.mk

define bert.stages
- name: corpus
  folders: [data, 06_statistics]
  private: [06_statistics]
  corpus: true
  steps:
  - run: |
      jconvert "${convert[@]}" --skip-bad -- "${inputs[@]}" |
        jlang "${language[@]}" |
        jchunk "${chunk[@]}" |
        jnorm "${normalize[@]}" ${KEEP_FILTERED:+--tag} |
        jstats "${stats[@]}" --dir "$to/06_statistics" |
        jshuf "${shuffle[@]}" |
        jshard "${shard[@]}" --dir "$to" --name 'data/train-{n}-of-{total}' --fields text,is_filtered_out=has:rejected

      write_report "$to/06_statistics"
endef

$(call jsieve.text,FORMAT KEEP_FILTERED TOKENIZER)
bert.flags = --set "shard.format=$$JSIEVE_FORMAT" --set KEEP_FILTERED=$(if $(call jsieve.is-on,KEEP_FILTERED),1) \
  $(if $(value TOKENIZER),--set "chunk.tokenizer=$$JSIEVE_TOKENIZER" --defaults $(jsieve.scripts)bert-tokens.yaml)

$(call jsieve.recipe,bert,bert)
