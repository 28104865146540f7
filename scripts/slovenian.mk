# make slovenian IN=extracted OUT=pretrain [CONFIG=pretrain.yaml] [DATASETS="a b"]
#                [STAGE=quality] [FORCE=1] [SLURM=1 [WAIT=1]]
#
# A pretraining corpus in eight stage directories. A rerun redoes only what changed.
# The language comes from the config alone. stages.mk has the stages' pipelines.
include $(dir $(lastword $(MAKEFILE_LIST)))common.mk

define slovenian.stages
- {use: convert, private: [00_convert]}
- {use: language, private: [01_language]}
- {use: spam, private: [02_spam]}
- {use: quality, private: [03_quality]}
- {use: repetition, private: [04_repetition]}
- {use: custom_filter, private: [04_repetition_custom]}
- {use: exact_dedup, private: [05_1_dedup]}
- {use: near_dedup, private: [05_1_near_dedup]}
- {use: sentence_dedup, optional: false, compression: gzip, corpus: true}
- {use: stats, private: [06_statistics]}
endef

$(call jsieve.recipe,slovenian,slovenian)
