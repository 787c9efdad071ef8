package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// value is what the file gives for a key. Its errors name the file, line and key.
type value struct {
	loader *loader
	key    string
	node   *yaml.Node
}

func (v value) errorf(format string, args ...any) error {
	return v.loader.errorAt(v.node.Line, fmt.Errorf("%s: %w", v.key, fmt.Errorf(format, args...)))
}

var reference = regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`)

// text returns a single value with each ${VAR} replaced.
func (v value) text() (string, error) {
	if v.node.Kind != yaml.ScalarNode {
		return "", v.errorf("want a single value")
	}
	return v.expand(v.node.Value, func(set string) string { return set })
}

func (v value) expand(text string, escape func(string) string) (string, error) {
	var unset string
	text = reference.ReplaceAllStringFunc(text, func(found string) string {
		name := strings.Trim(found, "${}")
		set := v.loader.getenv(name)
		if set == "" {
			unset = cmp.Or(unset, name)
		}
		return escape(set)
	})
	if unset != "" {
		return "", v.errorf("the environment variable %s is not set", unset)
	}
	return text, nil
}

// path returns an absolute path. A relative one starts at the file's folder.
func (v value) path() (string, error) {
	path, err := v.text()
	if err != nil || path == "" {
		return "", err
	}
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home := cmp.Or(v.loader.getenv("HOME"), v.loader.getenv("USERPROFILE"))
		if home == "" {
			return "", v.errorf("cannot expand ~, since HOME is not set")
		}
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(v.loader.path), path)
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", v.errorf("%w", err)
	}
	return path, nil
}

// list returns a list of texts, each of which passes check.
func (v value) list(check func(string) error) ([]string, error) {
	if v.node.Kind != yaml.SequenceNode {
		return nil, v.errorf(`want a list, with "- " before each item`)
	}
	var texts []string
	for _, node := range v.node.Content {
		item := value{v.loader, v.key, resolve(node)}
		text, err := item.text()
		if err != nil {
			return nil, err
		}
		if err := check(text); err != nil {
			return nil, item.errorf("%w", err)
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// apiKey returns a key without the white space that a paste may bring.
func (v value) apiKey() (string, error) {
	key, err := v.text()
	return strings.TrimSpace(key), err
}

// url returns an endpoint, or "" for none. Its errors do not quote the value, which may hold a key.
func (v value) url() (string, error) {
	text, err := v.text()
	if err != nil || text == "" {
		return "", err
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return "", v.errorf("want a URL that starts with http:// or https://")
	case u.User != nil || strings.ContainsAny(text, "?#"):
		return "", v.errorf("want a URL with no password or query; a key goes in api_key")
	}
	return strings.TrimRight(text, "/"), nil
}

func (v value) number() (float64, error) {
	text, err := v.text()
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil || math.IsNaN(n) || n < 0 || n > math.MaxInt32 {
		return 0, v.errorf("want a number from 0 to %d", math.MaxInt32)
	}
	return n, nil
}

func (v value) count() (int, error) {
	n, err := v.number()
	if n != math.Trunc(n) {
		return 0, v.errorf("want a whole number")
	}
	return int(n), err
}

func (v value) seconds() (time.Duration, error) {
	n, err := v.number()
	return time.Duration(n * float64(time.Second)), err
}

// flag takes each of YAML's spellings of true and false, those of YAML 1.1 too.
func (v value) flag() (bool, error) {
	text, err := v.text()
	if err != nil {
		return false, err
	}
	switch strings.ToLower(text) {
	case "true", "yes", "y", "on":
		return true, nil
	case "false", "no", "n", "off":
		return false, nil
	}
	return false, v.errorf("%q is not one of %q", text, []string{"true", "false"})
}

// object returns a mapping's values as JSON.
func (v value) object() (map[string]json.RawMessage, error) {
	var fields map[string]any
	if err := v.node.Decode(&fields); err != nil {
		return nil, v.errorf(`want lines of "key: value"`)
	}
	object := map[string]json.RawMessage{}
	for key, field := range fields {
		data, err := json.Marshal(field)
		if err != nil {
			return nil, v.errorf("%s cannot be sent as JSON", key)
		}
		// A reference can only be inside a JSON string.
		expanded, err := v.expand(string(data), func(set string) string {
			quoted, _ := json.Marshal(set) // a string always encodes
			return string(quoted[1 : len(quoted)-1])
		})
		if err != nil {
			return nil, err
		}
		object[key] = json.RawMessage(expanded)
	}
	return object, nil
}

func oneOf[T ~string](v value, choices ...T) (T, error) {
	text, err := v.text()
	if err != nil {
		return "", err
	}
	if !slices.Contains(choices, T(text)) {
		return "", v.errorf("%q is not one of %q", text, choices)
	}
	return T(text), nil
}
