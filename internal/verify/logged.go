package verify

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// logEntry has the fields under which gateways, load balancers, request bins and browsers keep a request.
type logEntry struct {
	Headers           loggedHeaders   `json:"headers"`
	MultiValueHeaders loggedHeaders   `json:"multiValueHeaders"` // AWS's load balancers
	Body              json.RawMessage `json:"body"`
	IsBase64Encoded   bool            `json:"isBase64Encoded"`
	Content           json.RawMessage `json:"content"` // webhook.site
	Raw               []byte          `json:"raw"`     // ngrok: the whole request
	PostData          struct {
		Text json.RawMessage `json:"text"`
	} `json:"postData"` // HAR

	// An entry may only wrap others.
	Request  *logEntry  `json:"request"`  // ngrok and HAR
	Log      *logEntry  `json:"log"`      // HAR
	Entries  []logEntry `json:"entries"`  // HAR
	Requests []logEntry `json:"requests"` // ngrok
	Data     []logEntry `json:"data"`     // webhook.site
}

// requests returns the requests that an entry is or holds.
func (e logEntry) requests() []logEntry {
	if e.Headers != nil || e.MultiValueHeaders != nil {
		return []logEntry{e}
	}
	inner := slices.Concat(e.Entries, e.Requests, e.Data)
	for _, single := range []*logEntry{e.Request, e.Log} {
		if single != nil {
			inner = append(inner, *single)
		}
	}
	var found []logEntry
	for _, entry := range inner {
		found = append(found, entry.requests()...)
	}
	return found
}

func (e logEntry) header() http.Header {
	header := http.Header{}
	maps.Copy(header, http.Header(e.Headers))
	maps.Copy(header, http.Header(e.MultiValueHeaders))
	return header
}

func (e logEntry) isUnsigned() bool {
	header := e.header()
	return header.Get(headerSignature) == "" && header.Get(headerKBSignature) == ""
}

// loggedHeaders are kept as an object, or as a list of names and values.
type loggedHeaders http.Header

func (h *loggedHeaders) UnmarshalJSON(data []byte) error {
	header := http.Header{}
	var list []struct{ Name, Value string }
	var byName map[string]loggedValue
	isReadable := json.Unmarshal(data, &list) == nil || json.Unmarshal(data, &byName) == nil
	if !isReadable {
		return nil // then it is no request
	}
	for _, field := range list {
		header.Add(field.Name, field.Value)
	}
	for name, values := range byName {
		header[http.CanonicalHeaderKey(name)] = values
	}
	*h = loggedHeaders(header)
	return nil
}

// loggedValue is a header's values, which a log may give as a string, a list or a number.
type loggedValue []string

func (v *loggedValue) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*v = loggedValue{one}
	} else if json.Unmarshal(data, (*[]string)(v)) != nil {
		*v = loggedValue{string(data)}
	}
	return nil
}

var errNoRequest = errors.New(`the file is not a request: as JSON it needs an object "headers", and "body"; a body that is saved on its own goes in -body`)

// parseLogged's errors quote nothing, since a header may hold a token.
func parseLogged(text []byte) (SavedRequest, error) {
	var logged logEntry
	decoder := json.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&logged) // it goes on past a field of another type, which is then not one of ours
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return SavedRequest{}, fmt.Errorf("the file is not valid JSON at byte %d", syntax.Offset)
	}
	requests := logged.requests()
	if len(requests) > 1 { // a browser's or a tunnel's log has other traffic too
		requests = slices.DeleteFunc(requests, logEntry.isUnsigned)
	}
	switch {
	case len(requests) == 0:
		return SavedRequest{}, errNoRequest
	case len(requests) > 1 || decoder.More():
		return SavedRequest{}, errSeveral
	}
	return requests[0].saved()
}

func (e logEntry) saved() (SavedRequest, error) {
	if e.Raw != nil {
		return parseRaw(e.Raw)
	}
	bodies := []json.RawMessage{e.Body, e.Content, e.PostData.Text}
	given := slices.IndexFunc(bodies, func(body json.RawMessage) bool { return body != nil })
	if given < 0 {
		return SavedRequest{}, errNoRequest
	}
	request := SavedRequest{Header: e.header()}
	var body string
	if isText := json.Unmarshal(bodies[given], &body) == nil; !isText {
		// The log has parsed the body. Its bytes may be the signed ones all the same.
		request.Body = compacted(bodies[given])
		request.wasParsed = true
		return request, nil
	}
	request.Body = []byte(body)
	if !e.IsBase64Encoded {
		return request, nil
	}
	var err error
	if request.Body, err = base64.StdEncoding.DecodeString(body); err != nil {
		return SavedRequest{}, errors.New("isBase64Encoded is true, but the body is not base64")
	}
	return request, nil
}
