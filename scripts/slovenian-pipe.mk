# make slovenian-pipe IN=extracted OUT=pretrain [CONFIG=pretrain.yaml] [DATASETS="a b"]
#
# The corpus of `make slovenian` from one pipe, with no directories between the
# stages. docs/recipes.md describes the notation.
include $(dir $(lastword $(MAKEFILE_LIST)))common.mk

define slovenian-pipe.stages
- name: corpus
  folders: [05_2_dedup, 06_statistics]
  private: [06_statistics]
  corpus: true
  batch: true
  only: {shard: [max_shard_bytes]}
  steps:
  - run: |
      while next_dataset; do
        jconvert "${convert[@]}" --skip-bad --dataset "$dataset" -- "${sources[@]}" |
          jlang "${language[@]}" |
          jspam "${spam[@]}" |
          jquality "${quality[@]}" |
          jrepeat "${repetition[@]}" |
          run_filter "${custom_filter[@]}"
      done |
        jdedup "${exact_dedup[@]}" |
        jdedup "${near_dedup[@]}" |
        jsentdedup "${sentence_dedup[@]}" |
        jstats "${stats[@]}" --dir "$to/06_statistics" |
        jshard "${shard[@]}" --by dataset --compression gzip --dir "$out"

      write_report "$to/06_statistics"
endef

$(call jsieve.recipe,slovenian-pipe,slovenian)
