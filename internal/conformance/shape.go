package conformance

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// object is a JSON object whose values are left encoded.
type object map[string]json.RawMessage

// text returns a string's value, or the JSON of anything else.
func (o object) text(field string) string {
	text := string(o[field])
	if strings.HasPrefix(text, `"`) {
		_ = json.Unmarshal(o[field], &text)
	}
	return text
}

func (o object) time(field string) time.Time {
	at, _ := time.Parse(time.RFC3339, o.text(field))
	return at
}

func as[T any](raw json.RawMessage) (value T) {
	_ = json.Unmarshal(raw, &value) // the zero value fails the check that asked
	return value
}

func (o object) is(field string, k kind) bool { return o[field] != nil && k.fits(o[field]) }

// kind is a type of JSON value.
type kind struct {
	name string
	fits func(json.RawMessage) bool
}

func decodesAs[T any](name string) kind {
	return kind{name, func(raw json.RawMessage) bool { return string(raw) != "null" && json.Unmarshal(raw, new(T)) == nil }}
}

func oneOf(words ...string) kind {
	return kind{strings.Join(words, " or "), func(raw json.RawMessage) bool { return slices.Contains(words, strings.ToLower(as[string](raw))) }}
}

func (k kind) orNull() kind {
	return kind{k.name + " or null", func(raw json.RawMessage) bool { return string(raw) == "null" || k.fits(raw) }}
}

var (
	str        = decodesAs[string]("a string")
	strs       = decodesAs[[]string]("a list of strings")
	objects    = decodesAs[[]object]("a list of objects")
	integer    = decodesAs[int64]("a whole number")
	boolean    = decodesAs[bool]("a boolean")
	timestamp  = decodesAs[time.Time]("an RFC 3339 time")
	secret     = kind{"a string that starts with whsec_", func(raw json.RawMessage) bool { return strings.HasPrefix(as[string](raw), "whsec_") }}
	identifier = kind{"a number or a string", func(raw json.RawMessage) bool {
		_, err := strconv.ParseFloat(string(raw), 64)
		return err == nil || as[string](raw) != ""
	}}
)

type shape map[string]kind

// expectShape quotes no value, since one may be a secret.
func (p *probe) expectShape(what string, got object, want shape) {
	for _, field := range slices.Sorted(maps.Keys(want)) {
		p.expect(got.is(field, want[field]), "in %s, %s is not %s", what, field, want[field].name)
	}
}
