package sursa

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

var (
	reservedNetworks = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("192.0.2.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("198.51.100.0/24"),
		netip.MustParsePrefix("203.0.113.0/24"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("100::/64"),
		netip.MustParsePrefix("2001:db8::/32"),
	}
	numericHost = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)
	urlEscape   = regexp.MustCompile(`%[0-9a-fA-F]{2}|[^\x00-\x7f]`)
)

// CheckWebhookURL refuses what Sursa is known to refuse, without a DNS look-up.
// Its errors quote no more of the URL than the host.
func CheckWebhookURL(text string) error {
	text = strings.TrimSpace(text)
	if strings.ContainsFunc(text, unicode.IsSpace) {
		return errors.New("it has white space inside it; write a space as %20")
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" {
		return errors.New("it must be an https URL, such as https://hooks.example.com/sursa")
	}
	host := strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	address, err := netip.ParseAddr(host)
	switch {
	case err == nil && !isPublic(address.Unmap()), host == "localhost", strings.HasSuffix(host, ".localhost"):
		return fmt.Errorf("%s is not a public address, and Sursa delivers only to those. "+
			"To reach a local receiver, use a public name and the sandbox's -forward flag", host)
	case err != nil && numericHost.MatchString(host):
		return fmt.Errorf("%s is neither a host name nor an IP address in its usual form", host)
	}
	return nil
}

func isPublic(address netip.Addr) bool {
	reserved := slices.ContainsFunc(reservedNetworks, func(network netip.Prefix) bool { return network.Contains(address) })
	return address.IsGlobalUnicast() && !address.IsPrivate() && !reserved
}

// CanonicalURL is the same for all spellings of a URL that lead to the same request.
func CanonicalURL(text string) string {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return text
	}
	parsed.Host = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(parsed.Host), ":443"), ":")
	if ascii, err := idna.ToASCII(parsed.Hostname()); err == nil {
		parsed.Host = strings.Replace(parsed.Host, parsed.Hostname(), ascii, 1)
	}
	if parsed.Path == "" {
		parsed.Path = "/"
	}
	parsed.Fragment, parsed.ForceQuery = "", false
	return urlEscape.ReplaceAllStringFunc(parsed.String(), func(escape string) string {
		plain, _ := url.PathUnescape(escape)
		return strings.ReplaceAll(url.QueryEscape(plain), "+", "%20")
	})
}
