package sandbox

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// reservedNetworks are those that netip has no predicate for.
var reservedNetworks = strings.Fields(`0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 198.18.0.0/15
	198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 100::/64 2001:db8::/32`)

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
	if !isPublicHost(strings.TrimSuffix(parsed.Hostname(), ".")) {
		return nil, errors.New("url must resolve to a public address")
	}
	return parsed, nil
}

func isPublicHost(host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return !strings.HasSuffix("."+host, ".localhost")
	}
	address = address.Unmap()
	return address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(reservedNetworks, func(network string) bool {
		return netip.MustParsePrefix(network).Contains(address)
	})
}
