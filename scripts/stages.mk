# The stages that any recipe can take with `use: NAME`. docs/recipes.md describes the notation.
define jsieve.shared-stages
- name: convert
  folders: [00_convert]
  per_dataset: true
  batch: true
  only: {shard: [max_shard_bytes]}
  steps:
  - each: input
    run: |
      jconvert "${convert[@]}" --skip-bad --dataset "$dataset" -- "${sources[@]}" |
        jshard "${shard[@]}" --compression "$compression" --dir "$out"

- name: language
  folders: [01_language]
  per_dataset: true
  optional: true
  batch: true
  steps:
  - each: shard
    run: jlang "${language[@]}" "$shard" -o "$output$suffix"

- name: spam
  folders: [02_spam]
  per_dataset: true
  optional: true
  batch: true
  steps:
  - each: shard
    run: jspam "${spam[@]}" "$shard" -o "$output$suffix"

- name: quality
  folders: [03_quality]
  per_dataset: true
  optional: true
  batch: true
  steps:
  - each: shard
    run: jquality "${quality[@]}" "$shard" -o "$output$suffix"

- name: repetition
  folders: [04_repetition]
  per_dataset: true
  optional: true
  batch: true
  steps:
  - each: shard
    run: jrepeat "${repetition[@]}" "$shard" -o "$output$suffix"

- name: custom_filter
  folders: [04_repetition_custom]
  per_dataset: true
  optional: true
  steps:
  - each: shard
    run: read_documents "$shard" | run_filter "${custom_filter[@]}" | write_documents "$output$suffix"

- name: exact_dedup
  folders: [05_1_dedup]
  optional: true
  batch: true
  steps:
  - name: sign
    each: shard
    uncounted: true
    run: jdedup "${exact_dedup[@]}" --sign "$shared" --part "$part" "$shard"
  - name: find
    each: range
    uncounted: true
    run: jdedup "${exact_dedup[@]}" --find "$shared" --range "$range"
  - name: filter
    each: shard
    run: jdedup "${exact_dedup[@]}" --filter "$shared" --part "$part" "$shard" -o "$output$suffix"

- use: exact_dedup
  name: near_dedup
  folders: [05_1_near_dedup]
  replace: {exact_dedup: near_dedup}

- use: exact_dedup
  name: sentence_dedup
  folders: [05_2_dedup]
  replace: {exact_dedup: sentence_dedup, jdedup: jsentdedup}

- name: stats
  folders: [06_statistics]
  optional: true
  batch: true
  steps:
  - name: count
    each: shard
    run: jstats "${stats[@]}" --partial "$shared/$part.stats" --sole-partial=$((part_count == 1)) "$shard"
  - name: merge
    uncounted: true
    run: |
      jstats "${stats[@]}" --merge --dir "$out" "$shared"
      write_report "$out"

# The first stage of `make corpus`. That recipe and each of its presets give it their own pipe.
- name: filter
  folders: [00_filtered]
  private: [00_filtered]
  per_dataset: true
  batch: true
  only: {shard: [max_shard_bytes]}
  enabled_by: {classifier: classifier.model}

# For the presets that classify and mask after deduplication.
- name: postfilter
  folders: [05_1_postfiltered]
  private: [05_1_postfiltered]
  enabled_by: {classifier: classifier.model}
  steps:
  - each: shard
    run: |
      read_documents "$shard" |
        jclassify "${classifier[@]}" |
        run_filter "${custom_filter[@]}" |
        jpii "${privacy[@]}" |
        write_documents "$output$suffix"
endef
