package verify

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// loggedRequest is how API gateways, functions and request bins log a request.
type loggedRequest struct {
	Headers         map[string]loggedValue `json:"headers"`
	Body            json.RawMessage        `json:"body"`
	IsBase64Encoded bool                   `json:"isBase64Encoded"`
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

// parseLogged's errors quote nothing, since a header may hold a token.
func parseLogged(text []byte) (SavedRequest, error) {
	var logged loggedRequest
	decoder := json.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&logged)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return SavedRequest{}, fmt.Errorf("the file is not valid JSON at byte %d", syntax.Offset)
	}
	if err != nil || logged.Headers == nil || logged.Body == nil {
		return SavedRequest{}, errors.New(`the file is not a request: as JSON it needs an object "headers", and "body"; a body that is saved on its own goes in -body`)
	}
	if decoder.More() {
		return SavedRequest{}, errSeveral
	}
	request := SavedRequest{Header: http.Header{}}
	for name, values := range logged.Headers {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	var body string
	if isText := json.Unmarshal(logged.Body, &body) == nil; !isText {
		// The log has parsed the body. Its bytes may be the signed ones all the same.
		var compact bytes.Buffer
		_ = json.Compact(&compact, logged.Body) // it has just been decoded
		request.Body = compact.Bytes()
		request.wasParsed = true
		return request, nil
	}
	request.Body = []byte(body)
	if !logged.IsBase64Encoded {
		return request, nil
	}
	if request.Body, err = base64.StdEncoding.DecodeString(body); err != nil {
		return SavedRequest{}, errors.New("isBase64Encoded is true, but the body is not base64")
	}
	return request, nil
}
