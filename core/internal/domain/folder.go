package domain

import "strings"

// Within reports whether path is dir or lies below it. Both are clean, and may
// be those of another operating system. Windows paths may differ in case and separators.
func Within(dir, path string) bool {
	if IsWindowsPath(dir) {
		dir, path = foldPath(dir), foldPath(path)
	}
	rest, ok := strings.CutPrefix(path, strings.TrimRight(dir, `/\`))
	return ok && dir != "" && (rest == "" || rest[0] == '/' || rest[0] == '\\')
}

// SameFolder reports whether two clean paths name one folder.
func SameFolder(a, b string) bool {
	return a == b || (IsWindowsPath(a) && foldPath(a) == foldPath(b))
}

// IsWindowsPath reports whether a path starts with a drive or a network share, so that its case does not matter.
// The shares by which Windows reaches WSL hold Linux files, and do not count.
func IsWindowsPath(path string) bool {
	if share, ok := strings.CutPrefix(path, `\\`); ok {
		share = foldPath(share)
		return !strings.HasPrefix(share, "wsl$/") && !strings.HasPrefix(share, "wsl.localhost/")
	}
	if len(path) < 2 || path[1] != ':' || (len(path) > 2 && path[2] != '/' && path[2] != '\\') {
		return false
	}
	drive := path[0] | 0x20
	return drive >= 'a' && drive <= 'z'
}

// foldPath lowers a path's case and turns its backslashes into slashes. It keeps the length, so that a caller of
// [Within] can cut the folder off the path.
func foldPath(path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	if lower := strings.ToLower(path); len(lower) == len(path) {
		return lower
	}
	return path
}
