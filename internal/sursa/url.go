package sursa

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/sursa/terraform-provider-sursa/internal/publichost"
	"github.com/sursa/terraform-provider-sursa/internal/scrub"
)

var (
	numericHost = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)
	hostName    = regexp.MustCompile(`^[\pL\pM\pN_-]+(\.[\pL\pM\pN_-]+)*$`)
	urlEscape   = regexp.MustCompile(`%[0-9a-fA-F]{2}|[^\x00-\x7f]`)
	// needsEscape is what may not stand in a path as it is.
	needsEscape = regexp.MustCompile(`[^\w%/.~!$&'()*+,;=:@\[\]-]`)
	// asResolversDo maps a host's wide digits, dots and letters to plain ones.
	asResolversDo = idna.New(idna.MapForLookup(), idna.StrictDomainName(false))
)

// CheckWebhookURL refuses what Sursa is known to refuse, without a DNS look-up.
// Its errors quote no more of the URL than a well-formed host.
func CheckWebhookURL(text string) error {
	text = strings.TrimSpace(text)
	if strings.ContainsFunc(text, unicode.IsSpace) {
		return errors.New("it has white space inside it; write a space as %20")
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" {
		return errors.New("it must be an https URL, such as https://hooks.example.com/sursa, with any port and % escapes well formed")
	}
	host, _ := asResolversDo.ToUnicode(parsed.Hostname()) // what it cannot map stays, and is judged below
	host = strings.TrimSuffix(host, ".")
	if parsed.User == nil && strings.Contains(text, "@") && !strings.Contains(host, ".") {
		return errors.New("what comes before its @ must have no slash; write one as %2F")
	}
	_, notAnAddress := netip.ParseAddr(host)
	if notAnAddress != nil && (numericHost.MatchString(host) || !hostName.MatchString(host)) {
		return errors.New("its host is neither a host name nor an IP address in its usual form; a path starts with / and a query with ?")
	}
	if !publichost.Possible(host) {
		return fmt.Errorf("its host %s is not a public address, and Sursa delivers only to those. "+
			"To reach a local receiver, use the listen command, or a public name and the sandbox's -forward flag", host)
	}
	return CheckPort(parsed)
}

// CheckPort refuses a port that cannot exist, which net/url lets through.
func CheckPort(parsed *url.URL) error {
	if port, err := strconv.ParseUint(cmp.Or(parsed.Port(), "443"), 10, 16); err != nil || port == 0 {
		return errors.New("its port must be from 1 to 65535")
	}
	return nil
}

// Host is all of a URL that messages show. The rest may hold a token, and
// Terraform does not tell a provider that a value is sensitive.
func Host(webhookURL string) string {
	parsed, err := url.Parse(strings.TrimSpace(webhookURL))
	if err != nil {
		return "an invalid URL"
	}
	return scrub.Printable(parsed.Host)
}

// SameURL tells whether two spellings plainly lead to the same request.
func SameURL(a, b string) bool { return a == b || CanonicalURL(a) == CanonicalURL(b) }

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
	// With one unescaped character in it, net/url would spell the path anew, and lose %2F.
	parsed.RawPath = needsEscape.ReplaceAllStringFunc(parsed.RawPath, url.PathEscape)
	parsed.Fragment = ""
	parsed.ForceQuery = false
	return urlEscape.ReplaceAllStringFunc(parsed.String(), func(escape string) string {
		plain, _ := url.PathUnescape(escape)
		return strings.ReplaceAll(url.QueryEscape(plain), "+", "%20")
	})
}

// LooksLikeURL is generous, since a mistyped URL may hold a token, and errors quote ids.
func LooksLikeURL(text string) bool {
	return hasHostAndPath(text) || strings.ContainsAny(text, "@?") || strings.Contains(text, "://")
}

func hasHostAndPath(text string) bool {
	return strings.Contains(text, ".") && strings.Contains(text, "/")
}
