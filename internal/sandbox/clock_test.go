package sandbox

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
)

type failingReceiver struct{}

func (failingReceiver) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody}, nil
}

// BenchmarkAdvance shows that an outage's time grows in line with the number of webhooks.
func BenchmarkAdvance(b *testing.B) {
	for _, webhooks := range []int{500, 2000} {
		b.Run(fmt.Sprint(webhooks), func(b *testing.B) {
			for b.Loop() {
				s := New(Options{Transport: failingReceiver{}, Forward: map[string]*url.URL{"hooks.example.com": {}}})
				for range webhooks {
					s.Admin("POST", "/v1/webhooks", `{"url":"`+hookURL+`","events":["card.published"]}`)
				}
				s.Publish(Event{Type: "card.published"})
				s.Advance(week)
				s.Close()
			}
		})
	}
}
