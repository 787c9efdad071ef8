package adapterset

import (
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// Instructions returns the text of agents' files of instructions in some folders.
func Instructions(env place.Env, files []adapter.Path, folders []string) string {
	var paths, texts []string
	for _, file := range files {
		for _, root := range folders {
			path, _ := env.Resolve(file, root)
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if text := readStart(path); text != "" {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), "\n")
}

// readStart returns as much of the start of a regular file as can be read. Opening a pipe would block.
func readStart(path string) string {
	const limit = 256 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	text, _ := io.ReadAll(transform.NewReader(io.LimitReader(f, limit), unicode.BOMOverride(transform.Nop)))
	return string(text)
}
