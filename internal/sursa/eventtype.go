package sursa

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// TypePattern is an event type in lower case, in which * stands for any text. Empty matches all.
type TypePattern string

var typePattern = regexp.MustCompile(`^[\pL\pN_.:*-]+$`)

// ParseTypePattern reads a pattern as a user typed it.
func ParseTypePattern(text string) (TypePattern, error) {
	pattern := strings.ToLower(strings.TrimSpace(text))
	if !typePattern.MatchString(pattern) {
		return "", fmt.Errorf(`%q is not one event type or pattern, such as "card.published" or "card.*"`, text)
	}
	return TypePattern(pattern), nil
}

// Matches ignores letter case.
func (p TypePattern) Matches(eventType string) bool {
	matched, _ := path.Match(string(p), strings.ToLower(eventType)) // a malformed pattern matches nothing
	return p == "" || matched
}

// isDocumented tells whether the feed is known to take the pattern: a whole type, or a prefix such as card.*.
func (p TypePattern) isDocumented() bool {
	return p != "" && !strings.Contains(strings.TrimSuffix(string(p), ".*"), "*")
}

// knownTypes are those in Sursa's guide. There are more, so no type is ever refused for not being here.
var knownTypes = []string{"card.published", "card.updated", "card.verified", "card.archived"}

// Misspelling says which known type a name is a slip of the keyboard away from, or returns "".
func Misspelling(name string) string {
	for _, known := range knownTypes {
		// With a replacement at cost 2, this allows one wrong letter, two swapped ones, or two that are missing.
		isClose := levenshtein.Distance(strings.ToLower(name), known, levenshtein.NewParams().SubCost(2)) <= 2
		// Two extra letters make another word, such as card.unpublished.
		if isClose && name != known && len(name) < len(known)+2 {
			return fmt.Sprintf("%q looks like a misspelling of %q.", name, known)
		}
	}
	return ""
}

// Types selects events by type. Empty selects all.
type Types []TypePattern

// Match tells whether any of the patterns does.
func (t Types) Match(eventType string) bool {
	return len(t) == 0 || slices.ContainsFunc(t, func(pattern TypePattern) bool { return pattern.Matches(eventType) })
}
