package mining

import (
	"io"
	"os"
	"slices"
	"strings"
)

// Instructions returns the text of the files in checkouts that agents read at every start.
func (svc *Service) Instructions(checkouts []string) (string, error) {
	adapters, _, err := svc.adapterset.WorkingAdapters()
	var texts []string
	for _, a := range adapters {
		for _, file := range a.Manifest.Instructions {
			for _, root := range checkouts {
				path, _ := svc.home.Env.Resolve(file, root)
				if text := readStart(path); text != "" {
					texts = append(texts, text)
				}
			}
		}
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), "\n"), err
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
	text, _ := io.ReadAll(io.LimitReader(f, limit))
	return string(text)
}
