package receiver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// ParseTarget reads the URL of a receiver. Its errors never quote the text, which may hold a token.
func ParseTarget(text string) (*url.URL, error) {
	target, err := url.Parse(strings.TrimSpace(text))
	if err != nil || !sursa.IsHTTP(target) {
		return nil, errors.New("it must be a URL with its scheme and a well-formed host, such as http://localhost:8080/sursa")
	}
	if err := sursa.CheckPort(target); err != nil {
		return nil, err
	}
	return target, nil
}

// Header is one that the user adds to every post.
type Header struct{ Name, Value string }

// ParseHeader reads "Name: value". Its errors never quote the value, which may be a token.
func ParseHeader(text string) (Header, error) {
	name, value, hasColon := strings.Cut(text, ":")
	header, err := NewHeader(name, value)
	if !hasColon || errors.Is(err, errHeaderName) {
		return Header{}, errors.New(`write a name, a colon and a value, such as "Authorization: Bearer abc"`)
	}
	return header, err
}

var errHeaderName = errors.New("a header's name is empty, or has a space, a colon or another character that HTTP does not allow")

// NewHeader refuses what cannot be sent. Its errors never quote the value, nor a malformed name, which may hold one.
func NewHeader(name, value string) (Header, error) {
	header := Header{http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)}
	switch {
	case !httpguts.ValidHeaderFieldName(header.Name):
		return Header{}, errHeaderName
	case !httpguts.ValidHeaderFieldValue(header.Value):
		return header, fmt.Errorf("the value of %s has a line break or a control character", header.Name)
	case header.Value == "": // as from a variable that is not set
		return header, fmt.Errorf("the value of %s is empty", header.Name)
	case verify.IsSigningHeader(header.Name):
		return header, fmt.Errorf("%s is part of the signature, and cannot be replaced", header.Name)
	case header.Name == "Content-Length" || header.Name == "Transfer-Encoding":
		return header, fmt.Errorf("%s follows from the body, and cannot be replaced", header.Name)
	case header.Name == "Host" && !httpguts.ValidHostHeader(header.Value):
		return header, errors.New("the value of Host must be a host name, with or without a port")
	}
	return header, nil
}

// TargetOf returns where a webhook's receiver is: at the given URL, if that is not nil, or else at the webhook's own.
// A production configuration may run against the sandbox, so there nothing leaves this machine unless the sandbox forwards it.
func TargetOf(webhook sursa.Webhook, given *url.URL) (*url.URL, error) {
	isSandbox := webhook.SandboxReceiverURL != ""
	if given != nil && (!isSandbox || sursa.IsLoopback(given) || isLocalName(given)) {
		return given, nil
	}
	target, err := ParseTarget(cmp.Or(webhook.SandboxReceiverURL, webhook.URL))
	if err != nil {
		return nil, fmt.Errorf("the URL of webhook %s cannot be used: %w", webhook.ID, err)
	}
	return target, nil
}

// isLocalName is true of a name such as app.localhost. Browsers and curl take it for loopback, as RFC 6761 says, and Go does not.
func isLocalName(target *url.URL) bool {
	return strings.HasSuffix(strings.ToLower(target.Hostname()), ".localhost")
}

func dialLocally(network *http.Transport) {
	network.Proxy = nil
	network.DialContext = func(ctx context.Context, protocol, address string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(address) // net/http has joined them
		return new(net.Dialer).DialContext(ctx, protocol, net.JoinHostPort("localhost", port))
	}
}
