package api

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

func servedDocument(t *testing.T) (*fiber.App, document) {
	t.Helper()
	app := fiber.New()
	t.Cleanup(Mount(t.Context(), app, openHub(t), Owner))
	response, err := app.Test(httptest.NewRequest(http.MethodGet, prefix+"/openapi.json", nil), -1)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var d document
	if err := json.NewDecoder(response.Body).Decode(&d); err != nil {
		t.Fatal(err)
	}
	return app, d
}

func TestDocumentHasTheRoutersRoutes(t *testing.T) {
	app, d := servedDocument(t)
	ids := map[string]bool{}
	for _, r := range app.GetRoutes(true) {
		path := pathKey.ReplaceAllString(strings.TrimPrefix(r.Path, prefix), "{$1}")
		op, found := d.Paths[path][strings.ToLower(r.Method)]
		var keys []string
		for _, p := range op.Parameters {
			if p.In == inPath {
				keys = append(keys, p.Name)
			}
		}
		if !found || ids[op.ID] || op.Summary == "" || !slices.Equal(keys, r.Params) || (r.Method == http.MethodGet && op.RequestBody != nil) {
			t.Errorf("%s %s is described as %+v", r.Method, path, op)
		}
		if open := len(op.Security) == 0; open != (path == "/health" || path == "/ready") {
			t.Errorf("%s %s has the security %v", r.Method, path, op.Security)
		}
		ids[op.ID] = true
		delete(d.Paths[path], strings.ToLower(r.Method))
	}
	for path, left := range d.Paths {
		if len(left) > 0 {
			t.Errorf("the router lacks %v of %s", slices.Collect(maps.Keys(left)), path)
		}
	}
}

// Each type that a route takes or gives is encoded, empty and full, and held to its schema.
func TestDocumentFitsTheTypes(t *testing.T) {
	_, d := servedDocument(t)
	hold := func(pattern string, typ reflect.Type, s *schema) {
		for _, full := range []bool{false, true} {
			value := reflect.New(typ).Elem()
			if full {
				fill(t, value, nil)
			}
			var decoded any
			if data, err := Encode(value.Interface()); err != nil || json.Unmarshal(data, &decoded) != nil {
				t.Fatalf("%s: %v", typ, err)
			}
			for _, fault := range d.Components.Schemas.faults(typ.String(), decoded, s, full) {
				t.Errorf("%s: %s", pattern, fault)
			}
		}
	}
	for _, r := range routes(new(core.Hub), nil) {
		method, path := r.split()
		op := d.Paths[pathKey.ReplaceAllString(path, "{$1}")][strings.ToLower(method)]
		hold(r.pattern, r.result, op.Responses["200"].Content[fiber.MIMEApplicationJSON].Schema)
		hold(r.pattern, reflect.TypeFor[client.Error](), op.Responses["default"].Content[fiber.MIMEApplicationJSON].Schema)
		if r.line != nil {
			hold(r.pattern, r.line, op.Responses["200"].Content[jsonLines].Schema)
		}
		for _, f := range r.fields {
			if f.in == inBody {
				hold(r.pattern, f.typ, op.RequestBody.Content[fiber.MIMEApplicationJSON].Schema)
			}
		}
	}
}

// fill sets all that is in v. Within are the types that hold it.
func fill(t *testing.T, v reflect.Value, within []reflect.Type) {
	typ := v.Type()
	if typ == reflect.TypeFor[time.Time]() {
		v.Set(reflect.ValueOf(time.Unix(1, 0)))
		return
	}
	encodesItself := typ.Implements(reflect.TypeFor[json.Marshaler]()) || typ.Implements(reflect.TypeFor[encoding.TextMarshaler]())
	if encodesItself && typ.Kind() != reflect.Pointer && handWritten[typ] == nil {
		t.Errorf("%s encodes itself: add it to handWritten", typ)
	}
	if typ == reflect.TypeFor[json.RawMessage]() {
		v.SetBytes([]byte("{}"))
		return
	}
	if slices.Contains(within, typ) {
		return
	}
	part := func(of reflect.Type) reflect.Value {
		p := reflect.New(of).Elem()
		fill(t, p, append(within, typ))
		return p
	}
	switch typ.Kind() {
	case reflect.Struct:
		for _, f := range v.Fields() {
			if f.CanSet() {
				f.Set(part(f.Type()))
			}
		}
	case reflect.Pointer:
		v.Set(part(typ.Elem()).Addr())
	case reflect.Slice:
		v.Set(reflect.Append(v, part(typ.Elem())))
	case reflect.Map:
		v.Set(reflect.MakeMap(typ))
		v.SetMapIndex(part(typ.Key()), part(typ.Elem()))
	case reflect.String:
		v.SetString("x")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float32, reflect.Float64:
		v.SetFloat(0.5)
	default:
		v.Set(reflect.ValueOf(1).Convert(typ))
	}
}

// faults says where value departs from s. A full value must have every property.
func (named schemas) faults(at string, value any, s *schema, full bool) (faults []string) {
	switch {
	case s == nil:
		return []string{at + " has no schema"}
	case s.Ref != "":
		return named.faults(at, value, named[strings.TrimPrefix(s.Ref, refPrefix)], full)
	case s.AnyOf != nil && value == nil:
		return named.faults(at, value, s.AnyOf[1], full)
	case s.AnyOf != nil:
		return named.faults(at, value, s.AnyOf[0], full)
	case s.Type == "":
		return nil
	}
	got := "null"
	switch value := value.(type) {
	case string:
		got = "string"
	case bool:
		got = "boolean"
	case float64:
		if got = "number"; s.Type == "integer" && value == float64(int(value)) {
			got = s.Type
		}
	case []any:
		got = "array"
		for _, item := range value {
			faults = append(faults, named.faults(at+"[]", item, s.Items, full)...)
		}
	case map[string]any:
		got = "object"
		for key, property := range s.Properties {
			if field, has := value[key]; has {
				faults = append(faults, named.faults(at+"."+key, field, property, full)...)
			} else if full || slices.Contains(s.Required, key) {
				faults = append(faults, at+" lacks "+key)
			}
		}
		for key, field := range value {
			if s.Properties[key] == nil {
				faults = append(faults, named.faults(at+"."+key, field, s.Values, full)...)
			}
		}
	}
	if got != s.Type {
		faults = append(faults, fmt.Sprintf("%s is %s, not %s", at, got, s.Type))
	}
	return faults
}

func TestRolesAreHeldToOnEveryRoute(t *testing.T) {
	ranks := []client.TokenRole{"unheard-of", client.Reader, client.Member, client.Admin}
	all := append(routes(new(core.Hub), nil), route{pattern: "GET /undeclared"})
	for rank, role := range ranks {
		app := fiber.New()
		for _, r := range all {
			method, path := r.split()
			app.Add(method, path, func(c *fiber.Ctx) error {
				c.Locals(callerKey{}, client.Token{Role: role, Tenant: client.DefaultTenant})
				return r.access.demand(c, r.pattern)
			})
		}
		for _, r := range all {
			method, path := r.split()
			response, err := app.Test(httptest.NewRequest(method, path, nil), -1)
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
			least := map[access]int{anyone: 0, reader: 1, member: 2, admin: 3, operator: 3}[r.access]
			if admitted := response.StatusCode == http.StatusOK; admitted != (rank >= least) {
				t.Errorf("%s gave %s to the role %s", r.pattern, response.Status, role)
			}
			if r.changes() && least <= 1 {
				t.Errorf("%s is open to readers", r.pattern)
			}
		}
	}
}
