// Package runnable reads, checks and renders the file that makes a skill
// runnable. It does no I/O. docs/runnable-skills.md describes the format.
package runnable

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/knack/knack/core/internal/lazy"
)

// File is the name of the file, which lies beside SKILL.md.
const File = "run.yaml"

const (
	format = 1
	// largest bounds the file, and deepest the nesting of its schema.
	largest = 256 << 10
	deepest = 200
)

// Source is what the file declares, a prompt or steps.
type Source struct {
	Format int `yaml:"format"`
	// Parameters is a JSON Schema.
	Parameters map[string]any `yaml:"parameters,omitempty"`
	Prompt     string         `yaml:"prompt,omitempty"`
	Steps      []Step         `yaml:"steps,omitempty"`
}

// Step is a command, with the commands that must succeed before and after it.
type Step struct {
	Run  string   `yaml:"run"`
	Dir  string   `yaml:"dir,omitempty"`
	Pre  []string `yaml:"pre,omitempty"`
	Post []string `yaml:"post,omitempty"`
}

// Parameter is a required string.
type Parameter struct{ Name, Example string }

// Encode returns the file of a workflow.
func Encode(parameters []Parameter, steps []Step) (string, error) {
	source := Source{Format: format, Steps: steps}
	properties, required := map[string]any{}, []string{}
	for _, p := range parameters {
		property := map[string]any{"type": "string"}
		if p.Example != "" {
			property["examples"] = []string{p.Example}
		}
		properties[p.Name], required = property, append(required, p.Name)
	}
	if len(parameters) > 0 {
		source.Parameters = map[string]any{"type": "object", "properties": properties, "required": required}
	}
	var file strings.Builder
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(source), encoder.Close())
	return file.String(), err
}

// Skill is a file whose structure is sound.
type Skill struct {
	// Prompt is the template, and is empty in a workflow.
	Prompt string
	// Parameters is the JSON Schema of the arguments.
	Parameters json.RawMessage

	schema   *jsonschema.Resolved
	commands []command
}

// Parse reads a file and checks its structure.
func Parse(file []byte) (*Skill, error) {
	source, err := decode(file)
	if err != nil {
		return nil, err
	}
	if (strings.TrimSpace(source.Prompt) == "") == (len(source.Steps) == 0) {
		return nil, errors.New("it needs either a prompt or steps, and not both")
	}
	s := &Skill{}
	if err := s.readSchema(source.Parameters); err != nil {
		return nil, fmt.Errorf("parameters: %w", err)
	}
	if len(source.Steps) == 0 {
		s.Prompt = source.Prompt
		return s, s.checkNames(s.Prompt, false)
	}
	for i, step := range source.Steps {
		if err := s.addStep(i+1, step); err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return s, nil
}

var unknownField = lazy.MustCompile(`field (\S+) not found in type \S+`)

func decode(file []byte) (source Source, err error) {
	if len(file) > largest {
		return source, fmt.Errorf("it is over %d KiB", largest>>10)
	}
	// The number is read alone, since a newer format may have keys that this one lacks.
	var head struct{ Format int }
	if err := yaml.Unmarshal(file, &head); err != nil {
		return source, err
	}
	switch {
	case head.Format > format:
		return source, fmt.Errorf("it has format %d and this build reads format %d: upgrade knack", head.Format, format)
	case head.Format < 1:
		return source, fmt.Errorf("it needs the line `format: %d`", format)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(file))
	decoder.KnownFields(true)
	err = decoder.Decode(&source)
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		return source, errors.New(unknownField.ReplaceAllString(strings.Join(wrong.Errors, ", "), "unknown key $1"))
	}
	if err == nil && !errors.Is(decoder.Decode(new(any)), io.EOF) {
		err = errors.New("it has more than one YAML document")
	}
	return source, err
}

const namePattern = `[A-Za-z_][\w-]*`

var (
	parameterName = lazy.MustCompile(`^` + namePattern + `$`)
	placeholder   = lazy.MustCompile(`\{\{ *(` + namePattern + `) *\}\}`)
)

// Names returns the parameters that a text has placeholders for, each once.
func Names(text string) []string {
	var names []string
	for _, m := range placeholder.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(names, m[1]) {
			names = append(names, m[1])
		}
	}
	return names
}

func (s *Skill) readSchema(declared map[string]any) (err error) {
	whole := map[string]any{"type": "object"}
	maps.Copy(whole, declared)
	if err := checkReferences(whole); err != nil {
		return err
	}
	if s.Parameters, err = json.Marshal(whole); err != nil {
		return err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(s.Parameters, &schema); err != nil {
		return err
	}
	if schema.Type != "object" {
		return errors.New("the type must be object")
	}
	if len(schema.Extra) > 0 {
		return fmt.Errorf("%q is no keyword of JSON Schema: parameters go under `properties`", slices.Sorted(maps.Keys(schema.Extra))[0])
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !parameterName.MatchString(name) || schema.Properties[name] == nil {
			return fmt.Errorf("%q needs a schema, and a name of letters, digits, _ and -", name)
		}
	}
	for _, name := range schema.Required {
		if schema.Properties[name] == nil {
			return fmt.Errorf("%q is required, but is not under `properties`", name)
		}
	}
	// With no loader, a reference to another document is an error.
	s.schema, err = schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	return err
}

// checkReferences allows only references to definitions that have none
// themselves. The validator would follow a circle until the stack is full.
func checkReferences(schema map[string]any) error {
	var walk func(value any, defining bool, depth int) error
	walk = func(value any, defining bool, depth int) (err error) {
		if depth > deepest {
			return fmt.Errorf("it is nested over %d deep", deepest)
		}
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				err = cmp.Or(err, walk(item, defining, depth+1))
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				target, _ := value[key].(string)
				if key == "$dynamicRef" || (key == "$ref" && (defining || !strings.HasPrefix(target, "#/$defs/"))) {
					return fmt.Errorf("%s %q is not followed: a reference must lead from outside `$defs` to #/$defs/NAME", key, target)
				}
				err = cmp.Or(err, walk(value[key], defining || key == "$defs", depth+1))
			}
		}
		return err
	}
	return walk(schema, false, 0)
}

// checkNames requires that each placeholder is declared and, if needed is set, that it always has a value.
func (s *Skill) checkNames(text string, needed bool) error {
	schema := s.schema.Schema()
	for _, name := range Names(text) {
		switch property := schema.Properties[name]; {
		case property == nil:
			return fmt.Errorf("{{%s}} is not among the parameters", name)
		case needed && property.Default == nil && !slices.Contains(schema.Required, name):
			return fmt.Errorf("{{%s}} must be required, or have a default", name)
		}
	}
	return nil
}
