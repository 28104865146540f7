package build

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"jsieve/internal/cli/spec"
	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
	"jsieve/internal/recipe"
)

// Variant is a stage with resolved settings. All datasets without overrides share one.
type Variant struct {
	Steps    []*Step
	Batch    bool
	IsCorpus bool
	// IsIntermediate is set if the stage's shards are private, and so read only by the next stage.
	IsIntermediate bool
	// ExtractsHTML is set if the stage calls jextract. Otherwise jconvert skips the HTML files of a directory.
	ExtractsHTML bool
	Compression  fileio.Compression
	KeyInputs    map[string]string
}

func extractsHTML(stage recipe.Stage) bool {
	return slices.ContainsFunc(stage.Steps, func(step recipe.Step) bool { return step.Pipeline.HasCall(metrics.ToolExtract) })
}

// Step is a pipeline without its disabled calls.
type Step struct {
	Name string
	Each recipe.Scope
	// Run is in canonical form; the offsets of Calls refer to it.
	Run string
	// Calls omits builtins.
	Calls []*Call
	// FallbackCall, if not nil, names the report that compares a task's input
	// shard with its output. It is written if no call of the pipeline was counted.
	FallbackCall *Call
	// CountsOutput is set if a program may write the shards, so no report has their document count.
	CountsOutput bool

	pipeline *recipe.Pipeline
}

// Call is a recipe.Call with its settings.
type Call struct {
	Kind    recipe.CallKind
	Offset  uint
	Command string
	Section string
	InLoop  bool
	// Name is its row in the funnel, and Label its directory under _logs and
	// _rejects. Both are "" if it is not counted.
	Name, Label string
	// Dir, if set, is its working directory.
	Dir string
	// Args are the section's settings, and DatasetArgs those of the datasets
	// with overrides, for a call in a dataset loop.
	Args        []string
	DatasetArgs map[string][]string
	// RunnerFlags are those of runnerFlags that the command has.
	RunnerFlags []string
}

// The optional flags through which the runner controls a command.
const (
	reportFlag      = "report"
	memoryFlag      = "memory"
	tempDirFlag     = "temp-dir" // a command that has it can spill to disk
	skipHTMLFlag    = "skip-html"
	selectFilesFlag = "only-from"
)

var runnerFlags = []string{reportFlag, memoryFlag, tempDirFlag, skipHTMLFlag, selectFilesFlag}

func (c *Call) hasFlag(name string) bool { return slices.Contains(c.RunnerFlags, name) }

func (c *Call) isCounted() bool { return c.Label != "" }

// listCountedCalls returns the calls of all steps that write reports, in order.
func (v *Variant) listCountedCalls() (calls []*Call) {
	for _, step := range v.Steps {
		for _, call := range append(slices.Clone(step.Calls), step.FallbackCall) {
			if call != nil && call.isCounted() {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// callLabel holds Call.Name and Call.Label.
type callLabel struct{ name, label string }

// stageLabels has an entry for each counted call of a stage. The entry of a
// step's fallback report is keyed by its pipeline.
type stageLabels map[any]callLabel

// assignLabels names the directories under _logs and _rejects so that they sort
// in the order of the build. In a recipe of per-dataset stages with at most two
// calls each, that is the stage's own directory; otherwise calls are numbered.
// Disabled calls keep their numbers and a custom filter has none, so a config
// does not change the labels.
func assignLabels(stages []recipe.Stage) []stageLabels {
	type countedCall struct {
		key      any
		name     string
		isFilter bool
	}
	callsByStage := make([][]countedCall, len(stages))
	isNumbered := !stages[0].PerDataset
	for i, stage := range stages {
		occurrences := map[string]int{}
		add := func(key any, name string, isFilter bool) {
			occurrences[name]++
			if occurrences[name] > 1 {
				name += "-" + strconv.Itoa(occurrences[name])
			}
			callsByStage[i] = append(callsByStage[i], countedCall{key: key, name: name, isFilter: isFilter})
		}
		for _, step := range stage.Steps {
			if step.Uncounted {
				continue
			}
			isAlwaysCounted := false
			for _, call := range step.Pipeline.Calls {
				isFilter := call.Command == recipe.RunFilter
				if call.Kind == recipe.Command || isFilter || call.Kind == recipe.Program && call.HasInput && call.HasOutput {
					add(call, call.Name, isFilter)
				}
				isAlwaysCounted = isAlwaysCounted || call.Kind == recipe.Command || isFilter
			}
			if step.Each == recipe.EachShard && !isAlwaysCounted {
				add(step.Pipeline, stage.Name, false)
			}
		}
		isNumbered = isNumbered || len(callsByStage[i]) > 2
	}
	labels := make([]stageLabels, len(stages))
	number := 0
	previous := ""
	for i, calls := range callsByStage {
		labels[i] = stageLabels{}
		for j, call := range calls {
			var label string
			switch {
			case !isNumbered && j == 0:
				label = stages[i].Directories[0]
			case !isNumbered:
				label = stages[i].Directories[0] + "_" + call.name
			case call.isFilter && previous != "":
				label = previous + "_custom"
			default:
				label = fmt.Sprintf("%02d_%s", number, call.name)
				number++
			}
			previous = label
			labels[i][call.key] = callLabel{name: call.name, label: label}
		}
	}
	return labels
}

// disabledVariant is the variant index of an optional stage that is disabled.
const disabledVariant = -1

// variantResolver creates the variants of one stage.
type variantResolver struct {
	plan    *Plan
	config  *recipe.Config
	stage   recipe.Stage
	labels  stageLabels
	indexes map[string]int // by dataset; "" is the common variant
}

// getVariantIndex returns the index in Plan.Variants of the dataset's variant.
func (r *variantResolver) getVariantIndex(dataset string) (int, error) {
	if !r.config.HasOverrides(dataset) {
		dataset = ""
	}
	if index, isResolved := r.indexes[dataset]; isResolved {
		return index, nil
	}
	variant, err := r.resolveVariant(dataset)
	if err != nil {
		return 0, err
	}
	r.indexes[dataset] = disabledVariant
	if variant != nil {
		r.indexes[dataset] = len(r.plan.Variants)
		r.plan.Variants = append(r.plan.Variants, variant)
	}
	return r.indexes[dataset], nil
}

// resolveVariant returns nil if the stage is disabled.
func (r *variantResolver) resolveVariant(dataset string) (*Variant, error) {
	stage := r.stage
	settings := map[string]*recipe.Settings{}
	for _, step := range stage.Steps {
		for _, call := range step.Pipeline.Calls {
			if call.Section == "" || settings[call.Section] != nil {
				continue
			}
			resolved, err := r.config.Resolve(call.Section, dataset)
			if err != nil {
				return nil, err
			}
			settings[call.Section] = resolved
		}
	}
	if own := settings[stage.Name]; stage.Optional && own != nil && !own.Enabled {
		return nil, nil
	}
	variant := &Variant{
		Batch:          stage.Batch,
		IsCorpus:       stage.Corpus,
		ExtractsHTML:   extractsHTML(stage),
		IsIntermediate: !stage.Corpus && slices.Contains(stage.Private, stage.Directories[0]),
		Compression:    cmp.Or(stage.Compression, r.config.Compression),
		KeyInputs:      map[string]string{},
	}
	var definition []any
	for _, template := range stage.Steps {
		step, err := r.resolveStep(template, settings, variant.KeyInputs)
		if err != nil {
			return nil, err
		}
		if step.pipeline.UsesVariable("suffix") || step.pipeline.UsesVariable("compression") {
			variant.KeyInputs["compression"] = string(variant.Compression)
		}
		variant.Steps = append(variant.Steps, step)
		definition = append(definition, step.Each, template.Uncounted, step.Run)
	}
	for _, call := range variant.listCountedCalls() {
		definition = append(definition, call.Label)
	}
	variant.KeyInputs[pipelineKeyInput] = computeDigest(append(definition, stage.Directories, stage.Corpus))
	return variant, nil
}

// resolveStep removes the step's disabled calls, and adds to keyInputs what the others depend on.
func (r *variantResolver) resolveStep(template recipe.Step, settings map[string]*recipe.Settings, keyInputs map[string]string) (*Step, error) {
	pipeline, err := template.Pipeline.Canonicalize()
	if err != nil {
		return nil, fmt.Errorf("stage %s: %w", r.stage.Name, err)
	}
	var originals []*recipe.Call // parallel to pipeline.Calls
	for _, call := range template.Pipeline.Calls {
		if call.Section == "" || settings[call.Section].Enabled {
			originals = append(originals, call)
			continue
		}
		if _, err := r.resolveLoopOverrides(call, settings[call.Section], keyInputs); err != nil {
			return nil, err
		}
		pipeline, err = pipeline.RemoveSection(call.Section)
		if err != nil || slices.Contains(r.stage.Required, call.Section) {
			return nil, fmt.Errorf("%s.enabled: this stage cannot be switched off", call.Section)
		}
	}
	if len(originals) != len(pipeline.Calls) {
		return nil, fmt.Errorf("stage %s: a call with a command substitution among its arguments cannot be disabled", r.stage.Name)
	}
	dependencies, err := r.config.FindDependencies(pipeline, r.plan.RecipeDir, r.plan.Variables)
	if err != nil {
		return nil, fmt.Errorf("stage %s: %w", r.stage.Name, err)
	}
	maps.Copy(keyInputs, dependencies.KeyInputs)

	step := &Step{Name: template.Name, Each: template.Each, Run: pipeline.Text, pipeline: pipeline}
	if label, isCounted := r.labels[template.Pipeline]; isCounted {
		step.FallbackCall = &Call{Kind: recipe.Program, Name: label.name, Label: label.label}
	}
	hasProgram, endsInCommand := false, false
	for i, parsed := range pipeline.Calls {
		if parsed.Kind == recipe.Builtin {
			continue
		}
		call, err := r.resolveCall(parsed, r.labels[originals[i]], settings[parsed.Section], keyInputs)
		if err != nil {
			return nil, err
		}
		if slices.Contains(dependencies.BaseDirCalls, call.Offset) {
			call.Dir = dependencies.BaseDir
		}
		hasProgram = hasProgram || call.Kind == recipe.Program && call.Command != recipe.RunFilter
		if call.isCounted() {
			writesFiles := slices.Contains(parsed.Flags, "output") || slices.Contains(parsed.Flags, "dir")
			endsInCommand = call.Kind == recipe.Command && writesFiles && !parsed.HasOutput
		}
		step.Calls = append(step.Calls, call)
	}
	step.CountsOutput = hasProgram && !endsInCommand && !template.Uncounted
	return step, nil
}

// resolveCall takes nil settings for a call without a section.
func (r *variantResolver) resolveCall(parsed *recipe.Call, label callLabel, settings *recipe.Settings, keyInputs map[string]string) (call *Call, err error) {
	call = &Call{
		Kind:    parsed.Kind,
		Offset:  parsed.Offset,
		Command: parsed.Command,
		Section: parsed.Section,
		InLoop:  parsed.InLoop,
		Name:    label.name,
		Label:   label.label,
	}
	if settings != nil {
		call.Args = settings.Args
		maps.Copy(keyInputs, settings.KeyInputs)
		call.DatasetArgs, err = r.resolveLoopOverrides(parsed, settings, keyInputs)
		if err != nil {
			return nil, err
		}
	}
	if call.Kind != recipe.Command {
		return call, nil
	}
	description, err := r.config.Describe(call.Command)
	if err != nil {
		return nil, err
	}
	keyInputs[recipe.GetBehaviorKey(call.Command)] = strconv.Itoa(description.Behavior)
	for _, name := range runnerFlags {
		if slices.ContainsFunc(description.Flags, func(flag spec.FlagDescription) bool { return flag.Name == name }) {
			call.RunnerFlags = append(call.RunnerFlags, name)
		}
	}
	return call, nil
}

// resolveLoopOverrides returns the arguments of a call in a dataset loop for each
// dataset with overrides, and adds to keyInputs where they differ from the common ones.
func (r *variantResolver) resolveLoopOverrides(call *recipe.Call, common *recipe.Settings, keyInputs map[string]string) (map[string][]string, error) {
	if !call.InLoop {
		return nil, nil
	}
	argsByDataset := map[string][]string{}
	for _, dataset := range r.plan.Datasets {
		if !r.config.HasOverrides(dataset.Name) {
			continue
		}
		own, err := r.config.Resolve(call.Section, dataset.Name)
		if err != nil {
			return nil, err
		}
		if own.Enabled != common.Enabled {
			return nil, fmt.Errorf("overrides.%s.%s.enabled: in one pipe, a stage is on or off for all datasets", dataset.Name, call.Section)
		}
		for name, value := range own.KeyInputs {
			if own.Enabled && value != common.KeyInputs[name] {
				keyInputs["overrides."+dataset.Name+"."+name] = value
			}
		}
		argsByDataset[dataset.Name] = own.Args
	}
	return argsByDataset, nil
}
