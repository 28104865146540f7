# What every recipe shares: finding the commands, and calling jstage.
# docs/recipes.md describes the notation of a recipe.

ifndef jsieve.scripts
jsieve.scripts := $(dir $(lastword $(MAKEFILE_LIST)))

ifneq ($(filter 3.%,$(MAKE_VERSION)),)
$(error the recipes need GNU Make 4.0 or later, and this is $(MAKE_VERSION); on macOS, brew install make and run gmake)
endif

MAKEFLAGS += --no-builtin-rules --no-print-directory

include $(jsieve.scripts)stages.mk
export JSIEVE_SHARED_STAGES := $(value jsieve.shared-stages)

# What users type reaches jstage through the environment, unexpanded, so that
# no path or name is ever read as Make or shell code.
MAKEOVERRIDES :=
define jsieve.export-text
unexport $1
export JSIEVE_$1 := $$(value $1)
endef
jsieve.text = $(foreach name,$1,$(eval $(call jsieve.export-text,$(name))))
jsieve.is-on = $(filter-out 0 no false off,$(value $1))
$(call jsieve.text,IN OUT CONFIG DATASETS STAGE FORCE SLURM WAIT)

# In a checkout the commands are built when a source is newer than they are.
# Installed, they are in PREFIX/bin. JSIEVE_BIN names others.
.PHONY: commands
ifneq ($(JSIEVE_BIN),)
commands: ;
else ifeq ($(wildcard $(jsieve.scripts)../go.mod),)
JSIEVE_BIN := $(jsieve.scripts)../../bin
commands: ;
else
JSIEVE_BIN := $(jsieve.scripts)../bin
commands:
	+@cd $(jsieve.scripts).. && if [ ! -e bin/.built ] || [ -n "$$(find cmd internal go.mod -newer bin/.built | head -n 1)" ]; then \
	  echo 'building the commands' >&2 && mkdir -p bin && touch bin/.building && \
	  CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o bin/ ./cmd/... && mv bin/.building bin/.built; fi
endif
export JSIEVE_BIN

# $(call jsieve.jstage,RECIPE,DEFAULTS) is jstage with the recipe and the user's variables.
# Make cannot split a list of paths that contain spaces, so jstage does.
export JSIEVE_MAKEFILES = $(value MAKEFILE_LIST)
jsieve.jstage = exec "$$JSIEVE_BIN/jstage" --recipe $1 --makefiles "$$JSIEVE_MAKEFILES" --base-name '$2' \
  --in "$$JSIEVE_IN" --out "$$JSIEVE_OUT" --config "$$JSIEVE_CONFIG" --datasets "$$JSIEVE_DATASETS" $($1.flags)

# These variables belong to some recipes only. A recipe rejects one that is on the
# command line unless its stages, RECIPE.flags or RECIPE.variables name it.
jsieve.recipe-variables := TOKENIZER FORMAT KEEP_FILTERED CORPUS_LANG PRESET CLASSIFIER EVAL
jsieve.check-variables = $(foreach name,$(jsieve.recipe-variables),$(and $(value $(name)),$(filter command,$(origin $(name))),\
  $(if $(findstring $(name),$(value $1.stages) $(value $1.flags) $(value $1.variables)),,$(error make $1 does not take $(name)))))

# $(call jsieve.recipe,RECIPE,DEFAULTS) defines the target RECIPE. Its defaults are
# DEFAULTS.yaml and its sample is samples/DEFAULTS, beside the recipe or beside
# this file. RECIPE.flags may hold more flags for jstage.
jsieve.recipe = $(eval $(call jsieve.rules,$1,$2))
define jsieve.rules
export JSIEVE_STAGES_$(subst -,_,$1) := $$(value $1.stages)
ifeq ($$(.DEFAULT_GOAL),commands)
.DEFAULT_GOAL := $1
endif
jsieve.status.$1 = $$(call jsieve.jstage,$1,$2) status
jsieve.first ?= $1
.PHONY: $1
$1: commands
	+@$$(strip $$(call jsieve.check-variables,$1))$$(call jsieve.jstage,$1,$2) --stage "$$$$JSIEVE_STAGE" $$(jsieve.switches) build
endef
jsieve.switches = $(if $(call jsieve.is-on,FORCE),--force) $(if $(call jsieve.is-on,SLURM),--slurm) $(if $(call jsieve.is-on,WAIT),--wait)

# Says what is stale in OUT, and why, for the recipe that built it.
.PHONY: status
status: commands
	@$(if $(value TOKENIZER)$(value FORMAT)$(value KEEP_FILTERED),echo 'status takes TOKENIZER and the like from the last build; make -n RECIPE tries others' >&2)
	@$(jsieve.status.$(jsieve.first))
endif
