package form

import (
	"cmp"
	"path"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/lazy"
)

var (
	version  = lazy.MustCompile(`^v?\d+\.\d+`)
	release  = lazy.MustCompile(`^v?\d+\.\d+\.\d+`)
	number   = lazy.MustCompile(`^\d+$`)
	ticket   = lazy.MustCompile(`^[\w-]+-[a-z0-9.]*\d[a-z0-9.]*$|^[\w-]+-[a-z0-9]{3,4}$|^[0-9a-f]{7,}$`)
	variable = lazy.MustCompile(`^\$\{?(\w+)\}?$`)
	// scopeFlags pick a part of a workspace.
	scopeFlags = observe.Set(`-p -pl -w -F --filter --package --workspace --project`)
)

// Name names a parameter that had a value in a step. Key is its flag or variable, and is empty for an operand.
func Name(key, value string, s *observe.Step) string {
	return parameterName(cmp.Or(key, operand), value, s)
}

// Placeholder returns what stands for a value in a command, or "" if neither its key nor its shape says what it is.
func Placeholder(key, value string, s *observe.Step) string {
	if m := assignment.FindStringSubmatch(value); m != nil {
		return m[0] + "<" + strings.ToLower(m[1]) + ">"
	}
	name := Name(key, value, s)
	switch isNamed := len(strings.TrimLeft(key, "-")) > 2; {
	case name == "version" && strings.HasPrefix(value, "v"):
		return "v<version>"
	case isNamed && name != "version" && name != "file":
		name = longName(key)
	case key == "-m" && name == "message":
	case !isNamed && !sureNames[name]:
		return ""
	}
	return "<" + name + ">"
}

// sureNames are those that a value's shape leaves no doubt about.
var sureNames = observe.Set(`version file test-file number id url`)

// IsVersion reports whether a value is the number of a release.
func IsVersion(value string) bool { return release.MatchString(value) }

// longName returns the name of a flag or a variable as a parameter's.
func longName(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimLeft(strings.TrimPrefix(key, "-D"), "-"), "_", "-"))
}

// parameterName names a value after what it looks like, or after its flag or variable.
func parameterName(name, value string, s *observe.Step) string {
	testing := s.Task() == observe.Test
	isPath, isFile := LooksLike(value)
	long := longName(name)
	switch {
	case version.MatchString(value):
		return "version"
	case scopeFlags[name] && !number.MatchString(value) && !strings.Contains(strings.ToLower(value), "test"):
		return "package"
	case name == operand && (strings.HasSuffix(s.Head, " add") || strings.HasSuffix(s.Head, " install")) && !isFile && s.Task() == observe.Setup:
		return "dependency"
	case isFile && testing && name != "-o":
		return "test-file"
	case isFile:
		return "file"
	case isPath && s.Program() == "git":
		return "branch"
	case isPath, name == operand && !testing && s.Task().Checks():
		return "path"
	case testing && !number.MatchString(value) && (strings.Contains(strings.ToLower(value), "test") || len(long) <= 4):
		return "test-name"
	case len(long) > 2:
		return long
	}
	return nameByShape(value)
}

// LooksLike reports whether a value has the shape of a path, and that of a file's name.
func LooksLike(value string) (isPath, isFile bool) {
	ext := path.Ext(value)
	return strings.Contains(value, "/") && !strings.ContainsAny(value, " |") && !strings.Contains(value, "://"),
		len(ext) > 1 && ext != value && unicode.IsLetter(rune(ext[1])) && !strings.ContainsAny(value, " |@")
}

func nameByShape(value string) string {
	switch {
	case number.MatchString(value):
		return "number"
	case ticket.MatchString(value):
		return "id"
	case strings.Contains(value, "://"):
		return "url"
	case strings.Contains(value, " "):
		return "message"
	}
	return "name"
}

// Endpoint names each parameter of a path after the collection before it: pulls/<pull-id>.
func Endpoint(endpoint string) string {
	parts := strings.Split(endpoint, "/")
	for i, part := range parts {
		if m := variable.FindStringSubmatch(part); m != nil {
			parts[i] = "<" + strings.ToLower(strings.ReplaceAll(m[1], "_", "-")) + ">"
		} else if i > 0 && number.MatchString(part) {
			parts[i] = "<" + strings.TrimSuffix(strings.Trim(parts[i-1], "<>"), "s") + "-id>"
		}
	}
	return strings.Join(parts, "/")
}
