// Package publichost tells, without a DNS look-up, which hosts can never be reached from the internet.
package publichost

import (
	"net/netip"
	"slices"
	"strings"
)

// These follow the "globally reachable" column of IANA's special-purpose address registries.
var (
	unreachable = prefixes(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
		192.0.2.0/24 192.88.99.2/32 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4
		2001::/23 2001:db8::/32 3fff::/20`)
	reachableWithin = prefixes(`192.0.0.9/32 192.0.0.10/32
		2001:1::1/128 2001:1::2/128 2001:1::3/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28`)

	globalIPv6     = netip.MustParsePrefix("2000::/3")
	translatedIPv4 = netip.MustParsePrefix("64:ff9b::/96")
)

// privateDomains leaves out .test and .example, which people give to webhooks that the sandbox forwards.
var privateDomains = []string{".localhost", ".local", ".internal", ".home.arpa", ".invalid", ".onion"}

func prefixes(list string) []netip.Prefix {
	var parsed []netip.Prefix
	for text := range strings.FieldsSeq(list) {
		parsed = append(parsed, netip.MustParsePrefix(text))
	}
	return parsed
}

// Possible tells whether a host name or an IP address may be public.
func Possible(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return isReachable(address.Unmap())
	}
	isPrivate := slices.ContainsFunc(privateDomains, func(domain string) bool { return strings.HasSuffix("."+host, domain) })
	return strings.Contains(host, ".") && !isPrivate
}

func isReachable(address netip.Addr) bool {
	if translatedIPv4.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	if address.Is6() && !globalIPv6.Contains(address) {
		return false
	}
	holdsAddress := func(network netip.Prefix) bool { return network.Contains(address) }
	return !slices.ContainsFunc(unreachable, holdsAddress) || slices.ContainsFunc(reachableWithin, holdsAddress)
}
