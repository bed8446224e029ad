package sursa

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Settings are the parts of a webhook that its owner chooses.
type Settings struct {
	URL         string   `json:"url,omitempty"`
	Description string   `json:"description"`
	Events      []string `json:"events,omitempty"`
	Payload     string   `json:"payload,omitempty"`
}

// Field names one of the [Settings], in the API and in Terraform alike.
type Field string

// The fields of [Settings].
const (
	FieldURL         Field = "url"
	FieldDescription Field = "description"
	FieldEvents      Field = "events"
	FieldPayload     Field = "payload"
)

// EventSet returns the events sorted and without repeats.
func (s Settings) EventSet() []string { return slices.Compact(slices.Sorted(slices.Values(s.Events))) }

// Types returns the events as patterns.
func (s Settings) Types() (types Types) {
	for _, name := range s.Events {
		types = append(types, TypePattern(strings.ToLower(name)))
	}
	return types
}

// DeliveryKey is the same for two webhooks that send the same deliveries to the same place.
func (s Settings) DeliveryKey() string {
	return fmt.Sprintf("%q %q %q", CanonicalURL(s.URL), s.EventSet(), strings.ToLower(s.Payload))
}

// Differences lists the fields that do not plainly mean the same.
func (s Settings) Differences(other Settings) []Field {
	var fields []Field
	if !SameURL(s.URL, other.URL) {
		fields = append(fields, FieldURL)
	}
	if strings.TrimSpace(s.Description) != strings.TrimSpace(other.Description) {
		fields = append(fields, FieldDescription)
	}
	if !slices.Equal(s.EventSet(), other.EventSet()) {
		fields = append(fields, FieldEvents)
	}
	if !strings.EqualFold(s.Payload, other.Payload) {
		fields = append(fields, FieldPayload)
	}
	return fields
}

// With returns the settings with some fields taken from others.
func (s Settings) With(other Settings, fields ...Field) Settings {
	for _, field := range fields {
		switch field {
		case FieldURL:
			s.URL = other.URL
		case FieldDescription:
			s.Description = other.Description
		case FieldEvents:
			s.Events = other.Events
		case FieldPayload:
			s.Payload = other.Payload
		}
	}
	return s
}

// CompareEcho sorts those of a write's fields that Sursa did not store as they were sent. For a create, before is the zero value.
func CompareEcho(before, sent, stored Settings, fields []Field) (ignored, respelled []Field) {
	for _, field := range sent.Differences(stored) {
		if !slices.Contains(fields, field) {
			continue
		}
		if wasIgnored(field, before, sent, stored) {
			ignored = append(ignored, field)
		} else {
			respelled = append(respelled, field)
		}
	}
	return ignored, respelled
}

func wasIgnored(field Field, before, sent, stored Settings) bool {
	switch field {
	case FieldURL:
		return SameURL(stored.URL, before.URL) && loosely(CanonicalURL(stored.URL)) != loosely(CanonicalURL(sent.URL))
	case FieldDescription:
		return stored.Description == before.Description && loosely(stored.Description) != loosely(sent.Description)
	case FieldEvents:
		return !sameTypes(sent.Types(), stored.Events)
	}
	return true // a keyword has no other spelling
}

// loosely drops the letter case, spaces and slashes that servers tidy. That tells a server
// which ignores a change from one that spells the new value just like the old.
func loosely(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '/' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// sameTypes allows for a server that stores a pattern, such as card.*, as the types that it stands for.
func sameTypes(sent Types, stored []string) bool {
	isDropped := func(pattern TypePattern) bool { return !slices.ContainsFunc(stored, pattern.Matches) }
	isAdded := func(name string) bool { return !sent.Match(name) }
	return !slices.ContainsFunc(sent, isDropped) && !slices.ContainsFunc(stored, isAdded)
}
