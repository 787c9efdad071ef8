package pgtest

import (
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// Again runs tests once more, as subtests of one whose name starts with TestPostgres. [URLIfNamed] then gives each a database.
func Again(t *testing.T, tests ...func(*testing.T)) {
	for _, test := range tests {
		t.Run(path.Ext(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name())[1:], test)
	}
}

// URLIfNamed is [URL] for a test whose name starts with TestPostgres. For any other it returns "".
func URLIfNamed(t testing.TB) string {
	if strings.HasPrefix(t.Name(), "TestPostgres") {
		return URL(t)
	}
	return ""
}
