# The order of FineWeb-2's filters, for `make corpus PRESET=fineweb2`. fineweb2.yaml has their settings.
define corpus.before-dedup
- use: filter
  steps:
  - each: input
    run: |
      jconvert "${convert[@]}" --skip-bad --dataset "$dataset" -- "${sources[@]}" |
        jextract "${extract[@]}" |
        jspam "${spam[@]}" |
        jlang "${language[@]}" |
        jshard "${shard[@]}" --compression "$compression" --dir "$out"
endef

define corpus.after-dedup
- use: postfilter
  steps:
  - each: shard
    run: |
      read_documents "$shard" |
        jrepeat "${repetition[@]}" |
        jquality "${line_quality[@]}" |
        jquality "${quality[@]}" |
        jclassify "${classifier[@]}" |
        run_filter "${custom_filter[@]}" |
        jnorm "${normalize[@]}" |
        jpii "${privacy[@]}" |
        write_documents "$output$suffix"
endef
