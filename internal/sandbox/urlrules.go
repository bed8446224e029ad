package sandbox

import (
	"errors"
	"net/url"
	"strings"

	"github.com/sursa/terraform-provider-sursa/internal/publichost"
)

// publicURL applies Sursa's URL rules without any DNS look-up, and respells the URL as a server might.
func publicURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" {
		return nil, errors.New("url must be an https URL")
	}
	parsed.Host = strings.TrimSuffix(strings.ToLower(parsed.Host), ":443")
	if parsed.Path == "" {
		parsed.Path = "/"
	}
	if parsed.RawPath != "" { // net/url would otherwise decode %2F in a path that also has an unescaped character
		segments := strings.Split(parsed.RawPath, "/")
		for i, segment := range segments {
			plain, _ := url.PathUnescape(segment) // url.Parse has checked the escapes
			segments[i] = url.PathEscape(plain)
		}
		parsed.RawPath = strings.Join(segments, "/")
	}
	if !publichost.Possible(parsed.Hostname()) {
		return nil, errors.New("url must resolve to a public address")
	}
	return parsed, nil
}
