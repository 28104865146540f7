package card

import (
	"bytes"
	"regexp"

	"go.yaml.in/yaml/v3"

	"jsieve/internal/format/parquetio"
)

type frontMatter struct {
	DatasetInfo any            `yaml:"dataset_info"` // one datasetInfo, or a list
	Configs     []configFiles  `yaml:"configs"`
	Header      map[string]any `yaml:",inline"`
}

type datasetInfo struct {
	ConfigName   string      `yaml:"config_name,omitempty"`
	Features     []feature   `yaml:"features"`
	Splits       []splitInfo `yaml:"splits"`
	DownloadSize int64       `yaml:"download_size"`
	DatasetSize  int64       `yaml:"dataset_size"`
}

type feature struct {
	Name   *string   `yaml:"name,omitempty"`
	Dtype  string    `yaml:"dtype,omitempty"`
	List   any       `yaml:"list,omitempty"`
	Struct []feature `yaml:"struct,omitempty"`
}

type splitInfo struct {
	Name        string `yaml:"name"`
	NumBytes    int64  `yaml:"num_bytes"`
	NumExamples int64  `yaml:"num_examples"`
}

type configFiles struct {
	ConfigName string     `yaml:"config_name"`
	DataFiles  []dataFile `yaml:"data_files"`
}

type dataFile struct {
	Split string `yaml:"split"`
	Path  string `yaml:"path"`
}

func newNamedFeatures(columns []parquetio.Column) []feature {
	features := make([]feature, len(columns))
	for i, column := range columns {
		features[i] = newFeature(column)
		features[i].Name = &column.Name
	}
	return features
}

func newFeature(column parquetio.Column) feature {
	switch column.Kind {
	case parquetio.Struct:
		return feature{Struct: newNamedFeatures(column.Parts)}
	case parquetio.List:
		element := newFeature(column.Parts[0])
		switch {
		case element.Dtype != "":
			return feature{List: element.Dtype}
		case element.Struct != nil:
			return feature{List: element.Struct}
		}
		return feature{List: element}
	}
	return feature{Dtype: string(column.Kind)}
}

func describeConfig(config Config) (datasetInfo, configFiles, error) {
	info := datasetInfo{ConfigName: config.Name, Features: newNamedFeatures(config.Columns)}
	files := configFiles{ConfigName: config.Name}
	for _, split := range config.Splits {
		if err := CheckSplitName(split.Name); err != nil {
			return info, files, err
		}
		if split.Rows == 0 {
			continue
		}
		info.Splits = append(info.Splits, splitInfo{Name: split.Name, NumBytes: split.DataBytes, NumExamples: split.Rows})
		info.DownloadSize += split.FileBytes
		info.DatasetSize += split.DataBytes
		files.DataFiles = append(files.DataFiles, dataFile{Split: split.Name, Path: split.Path})
	}
	return info, files, CheckConfigName(config.Name)
}

func (c *Card) renderFrontMatter() ([]byte, error) {
	front := frontMatter{Header: c.Header}
	var infos []datasetInfo
	for _, config := range c.Configs {
		info, files, err := describeConfig(config)
		if err != nil {
			return nil, err
		}
		if len(info.Splits) > 0 {
			infos = append(infos, info)
			front.Configs = append(front.Configs, files)
		}
	}
	front.DatasetInfo = infos
	if len(infos) == 1 && infos[0].ConfigName == DefaultConfig {
		infos[0].ConfigName = ""
		front.DatasetInfo = infos[0]
	}
	var root yaml.Node
	if err := root.Encode(front); err != nil {
		return nil, err
	}
	quoteAmbiguousStrings(&root)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(&root); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// plainString matches strings that need no more quoting than the encoder gives them.
var plainString = regexp.MustCompile(`^[\pL_*][ -~\pL]*$`)

// quoteAmbiguousStrings double-quotes every other string. The encoder follows
// YAML 1.2, but load_dataset reads YAML 1.1, in which = and << are not strings
// and more literals are numbers or dates.
func quoteAmbiguousStrings(node *yaml.Node) {
	isString := node.Tag == "!!str" || node.Tag == "!!merge"
	if node.Kind == yaml.ScalarNode && isString && !plainString.MatchString(node.Value) {
		node.Tag = "!!str"
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteAmbiguousStrings(child)
	}
}
