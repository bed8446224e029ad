package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// call is a request whose body has been read.
type call struct {
	*http.Request
	body    []byte
	org     *Organisation
	isAdmin bool // made by [Server.Admin]
}

func (c call) isRead() bool { return c.Method == http.MethodGet }

// decode reads the JSON body, refusing unknown fields so that a misspelt one is noticed.
func (c call) decode(into any) error {
	if len(bytes.TrimSpace(c.body)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(c.body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%s takes a value of type %s, not this %s", wrong.Field, wrong.Type, wrong.Value)
	} else if err != nil {
		return fmt.Errorf("the body is not the JSON object that this call takes: %w", err)
	}
	if decoder.More() {
		return errors.New("the body must hold one JSON object, and has more after it")
	}
	return nil
}

type reply struct {
	status     int
	body       []byte
	retryAfter string
}

func (r reply) write(w http.ResponseWriter) {
	if r.retryAfter != "" {
		w.Header().Set("Retry-After", r.retryAfter)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // a client that left needs no answer
}

func encode[T any](value T) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // the wire types hold nothing that can fail to encode
	}
	return buffer.Bytes()
}

func ok[T any](value T) reply { return reply{status: http.StatusOK, body: encode(value)} }

type wireError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Field   string `json:"field,omitempty"`
}

func (e wireError) reply(status int) reply {
	return reply{status: status, body: encode(map[string]wireError{"error": e})}
}

func failure(status int, code, message string) reply {
	return wireError{Code: code, Message: message}.reply(status)
}

func invalid(field, message string) reply {
	return wireError{Code: "invalid", Message: message, Field: field}.reply(http.StatusUnprocessableEntity)
}

func notFound(what string) reply {
	return failure(http.StatusNotFound, "not_found", "no such "+what)
}
