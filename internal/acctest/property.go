package acctest

import (
	"flag"
	"net/http"
	"strconv"

	"pgregory.net/rapid"
)

// SeedPropertyTests makes a package's property tests quick and repeatable. The command line overrides it.
func SeedPropertyTests(checks, steps int) {
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": checks, "rapid.steps": steps} {
		if err := flag.Set(name, strconv.Itoa(value)); err != nil {
			panic(err)
		}
	}
}

// Pick draws one of the choices.
func Pick[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// Network is a function as a round tripper, for tests on synctest's clock.
type Network func(*http.Request) (*http.Response, error)

// RoundTrip calls the function.
func (n Network) RoundTrip(request *http.Request) (*http.Response, error) { return n(request) }
