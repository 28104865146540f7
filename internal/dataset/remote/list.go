package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"jsieve/internal/dataset"
	"jsieve/internal/fileio"
)

// maxPathListBytes is ten times the list of a Common Crawl snapshot.
const maxPathListBytes = 128 << 20

// IsPathList reports whether an input is a path list: a file named KEY.paths or,
// if the client has a base URL, one with a text suffix or none. It may be compressed.
func (c *Client) IsPathList(input string) bool {
	if !IsURL(input) {
		if info, err := os.Stat(input); input != fileio.Stdio && (err != nil || info.IsDir()) {
			return false
		}
	}
	stem, format := dataset.SplitSuffix(path.Base(Redact(input)))
	isNamedList := format == "" && strings.HasSuffix(stem, pathListSuffix)
	return isNamedList || c.baseURL != "" && !IsURL(input) && (format == "" || format == dataset.Text)
}

const pathListSuffix = ".paths"

// List is dataset.List for any input. An s3:// prefix is listed like a directory,
// and a path list is one dataset, named after the list, whose entries keep their order.
func (c *Client) List(input string, from dataset.Format) (sources []dataset.Source, skipped []dataset.Skipped, err error) {
	switch {
	case c.IsPathList(input):
		sources, err = c.readPathList(input, from)
		return sources, nil, err
	case isS3(input):
		sources, skipped, err = c.listS3(input, from)
		return sources, skipped, fileio.WrapPathError(Redact(input), err)
	case IsURL(input):
		return []dataset.Source{newSource(input, path.Base(getObjectPath(input)), from)}, nil, nil
	}
	return dataset.List(input, from)
}

func newSource(rawURL, name string, from dataset.Format) dataset.Source {
	source := dataset.NewSource(Redact(rawURL), name, from)
	source.URL = rawURL
	return source
}

// getObjectPath returns the part of a URL after its host or bucket, or else that itself.
func getObjectPath(rawURL string) string {
	_, rest, _ := strings.Cut(Redact(rawURL), "://")
	host, objectPath, _ := strings.Cut(rest, "/")
	if unescaped, err := url.PathUnescape(objectPath); err == nil && !isS3(rawURL) {
		objectPath = unescaped
	}
	if strings.Trim(objectPath, "/") == "" {
		return host
	}
	return objectPath
}

func (c *Client) listS3(rawURL string, from dataset.Format) ([]dataset.Source, []dataset.Skipped, error) {
	location, err := c.parseS3URL(rawURL)
	if err != nil {
		return nil, nil, err
	}
	if location.key != "" && !strings.HasSuffix(location.key, "/") {
		isObject, err := c.hasS3Object(location)
		if err != nil || isObject {
			return []dataset.Source{newSource(rawURL, path.Base(location.key), from)}, nil, err
		}
		location.key += "/"
	}
	objects, err := c.listS3Objects(location)
	if err != nil {
		return nil, nil, err
	}
	if len(objects) == 0 {
		return nil, nil, errors.New("no object has this key or prefix")
	}
	var files []dataset.Source
	var hidden []dataset.Skipped
	for _, object := range objects {
		name := strings.TrimPrefix(object.Key, location.key)
		file := newSource("s3://"+location.bucket+"/"+object.Key, name, from)
		file.Size = object.Size
		file.ETag = trimETag(object.ETag)
		switch {
		case name == "" || strings.HasSuffix(name, "/"): // the marker of a directory
		case strings.Contains("/"+name, "/."):
			hidden = append(hidden, dataset.Skipped{Path: file.Path, Reason: "hidden"})
		default:
			files = append(files, file)
		}
	}
	// This is the order of a local copy, in which a/b precedes a.txt.
	slices.SortFunc(files, func(a, b dataset.Source) int {
		return slices.Compare(strings.Split(a.Name, "/"), strings.Split(b.Name, "/"))
	})
	sources, skipped := dataset.SelectSources(files, from)
	return sources, append(hidden, skipped...), nil
}

func (c *Client) readPathList(input string, from dataset.Format) (sources []dataset.Source, _ error) {
	listName := fileio.DisplayName(Redact(input))
	content, err := c.readFile(input)
	if err != nil {
		return nil, err
	}
	datasetName := strings.TrimSuffix(dataset.GetKey(listName), pathListSuffix)
	useCounts := map[string]int{}
	lineNumber := 0
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		lineNumber++
		entry := strings.TrimSpace(line)
		if entry == "" || entry[0] == '#' {
			continue
		}
		if !IsURL(entry) {
			if c.baseURL == "" {
				return nil, fmt.Errorf("%s:%d: the entry is not a URL, so it needs a base URL (--base-url)", listName, lineNumber)
			}
			entry = strings.TrimSuffix(c.baseURL, "/") + "/" + strings.TrimPrefix(entry, "/")
		}
		source := newSource(entry, getObjectPath(entry), from)
		source.Dataset = cmp.Or(datasetName, source.Dataset)
		useCounts[source.Path]++
		if count := useCounts[source.Path]; count > 1 { // such as URLs that differ in their queries
			source.Path += fmt.Sprintf("#%d", count)
		}
		sources = append(sources, source)
	}
	if len(sources) == 0 {
		return nil, fmt.Errorf("%s: the list is empty", listName)
	}
	return sources, nil
}

func (c *Client) readFile(input string) ([]byte, error) {
	if !IsURL(input) {
		return fileio.ReadList(input)
	}
	file, err := fileio.OpenStream(Redact(input), c.Open(dataset.Source{URL: input}))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxPathListBytes+1))
	if len(content) > maxPathListBytes {
		return nil, fmt.Errorf("%s: the list is larger than %d bytes", Redact(input), maxPathListBytes)
	}
	return content, err
}
