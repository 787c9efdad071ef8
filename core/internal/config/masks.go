package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/knack/knack/core/internal/atomicfile"
)

// CarryMasks copies the mask patterns in from that to lacks, as they are written, and returns how many it added. A malformed
// file is left for [Load] to refuse.
func CarryMasks(from, to string) (added int, _ error) {
	_, wanted, err := masksIn(from)
	if err != nil || wanted == nil {
		return 0, err
	}
	doc, masks, err := masksIn(to)
	if err != nil || masks == nil {
		return 0, err
	}
	for _, pattern := range wanted.Content {
		if lacks(masks, pattern) {
			masks.Content, added = append(masks.Content, pattern), added+1
		}
	}
	if added == 0 {
		return 0, nil
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(doc), encoder.Close()); err != nil {
		return 0, err
	}
	return added, atomicfile.Write(to, text.Bytes(), 0o600)
}

// MissingMasks counts the mask patterns in from that to lacks, as they are written. A malformed file has none.
func MissingMasks(from, to string) (missing int, _ error) {
	_, wanted, err := masksIn(from)
	if err != nil || wanted == nil {
		return 0, err
	}
	_, masks, err := masksIn(to)
	for _, pattern := range wanted.Content {
		if masks == nil || lacks(masks, pattern) {
			missing++
		}
	}
	return missing, err
}

func lacks(masks, pattern *yaml.Node) bool {
	return pattern.Kind == yaml.ScalarNode && !slices.ContainsFunc(masks.Content, func(n *yaml.Node) bool { return n.Value == pattern.Value })
}

// masksIn returns a file's document, and its list of patterns, which it adds if need be. The list is nil in a malformed file.
func masksIn(path string) (doc, masks *yaml.Node, _ error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	doc = &yaml.Node{}
	if wellFormed := yaml.Unmarshal(data, doc) == nil; !wellFormed {
		return nil, nil, nil
	} else if len(doc.Content) == 0 {
		doc = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	return doc, childOf(childOf(doc.Content[0], "ingest", yaml.MappingNode), "mask_patterns", yaml.SequenceNode), nil
}

// childOf returns a mapping's value for a key, which it adds if need be, or nil if either is of another kind.
func childOf(parent *yaml.Node, key string, kind yaml.Kind) *yaml.Node {
	if parent == nil || parent.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i < len(parent.Content); i += 2 {
		if parent.Content[i].Value != key {
			continue
		}
		child := parent.Content[i+1]
		if child.Tag == "!!null" {
			*child = yaml.Node{Kind: kind}
		}
		if child.Kind != kind {
			return nil
		}
		return child
	}
	child := &yaml.Node{Kind: kind}
	parent.Content = append(parent.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, child)
	return child
}
