package verify

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"regexp"
	"strconv"
	"strings"
)

// SavedRequest is a delivery that someone kept.
type SavedRequest struct {
	Header http.Header
	Body   []byte

	wasParsed bool // the log holds the body as a JSON value, not as its bytes
}

var (
	requestLine = regexp.MustCompile(`^[A-Za-z]+ \S+( HTTP/[\d.]+)?$`)
	headerLine  = regexp.MustCompile(`^(:?[\w-]+)\s*:\s*(.*)$`)
	// laterSignature cannot be part of a JSON body, whose lines start otherwise.
	laterSignature = regexp.MustCompile(`(?im)^(webhook-signature|x-kb-signature) *:`)
)

var errSeveral = errors.New("the file holds two requests or more; save each in a file of its own")

// ParseRequest reads an optional request line, headers, an empty line and the body.
// Lines may end in LF or CRLF, which is why net/http does not serve for the whole.
// It also reads a request that was logged as JSON.
func ParseRequest(text []byte) (SavedRequest, error) {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return parseLogged(text)
	}
	return parseRaw(text)
}

func parseRaw(text []byte) (SavedRequest, error) {
	header, body, err := splitHeader(text)
	if err != nil {
		return SavedRequest{}, err
	}
	if len(body) == 0 {
		return SavedRequest{}, errors.New("the request has no body after an empty line; a body that is saved on its own goes in -body")
	}
	if laterSignature.Match(body) {
		return SavedRequest{}, errSeveral
	}
	if strings.EqualFold(header.Get("Transfer-Encoding"), "chunked") {
		// A log may keep the header and show the decoded body.
		if decoded, err := io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body))); err == nil {
			body = decoded
		}
	}
	// What an editor adds after Content-Length bytes is not part of the request.
	length, err := strconv.Atoi(header.Get("Content-Length"))
	if err == nil && length > 0 && length < len(body) && len(bytes.TrimSpace(body[length:])) == 0 {
		body = body[:length]
	}
	return SavedRequest{Header: header, Body: body}, nil
}

// ParseHeaders is [ParseRequest] for headers whose body was saved on its own.
func ParseHeaders(text, body []byte) (SavedRequest, error) {
	header, _, err := splitHeader(text)
	return SavedRequest{Header: header, Body: body}, err
}

// splitHeader's errors quote nothing, since a header may hold a token.
func splitHeader(text []byte) (header http.Header, rest []byte, err error) {
	header = http.Header{}
	rest = text
	for number := 1; len(rest) > 0; number++ {
		var raw []byte
		raw, rest, _ = bytes.Cut(rest, []byte("\n"))
		line := strings.TrimSpace(string(raw))
		if field := headerLine.FindStringSubmatch(line); field != nil {
			header.Add(field[1], field[2])
			continue
		}
		if line == "" && len(header) > 0 {
			break
		}
		if line != "" && (len(header) > 0 || !requestLine.MatchString(line)) {
			return nil, nil, fmt.Errorf(`line %d is not a header such as "webhook-id: evt_1"; an empty line must come before the body`, number)
		}
	}
	if len(header) == 0 {
		return nil, nil, errors.New("the request has no headers")
	}
	return header, rest, nil
}
