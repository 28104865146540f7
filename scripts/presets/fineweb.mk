# The order of FineWeb's filters, for `make corpus PRESET=fineweb`. fineweb.yaml has their settings.
define corpus.before-dedup
- use: filter
  steps:
  - each: input
    run: |
      jconvert "${convert[@]}" --skip-bad --dataset "$dataset" -- "${sources[@]}" |
        jextract "${extract[@]}" |
        jnorm "${normalize[@]}" |
        jspam "${spam[@]}" |
        jlang "${language[@]}" |
        jrepeat "${repetition[@]}" |
        jquality "${quality[@]}" |
        jquality "${line_quality[@]}" |
        jshard "${shard[@]}" --compression "$compression" --dir "$out"
endef

corpus.after-dedup := - use: postfilter
