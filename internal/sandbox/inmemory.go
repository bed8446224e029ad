package sandbox

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strconv"
)

// RoundTrip serves a request without a network, so that a test can run on a fake clock.
func (s *Server) RoundTrip(request *http.Request) (response *http.Response, err error) {
	ctx := request.Context()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if trace := httptrace.ContextClientTrace(ctx); trace != nil && trace.WroteHeaders != nil {
		trace.WroteHeaders()
	}
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too
			response = nil
			err = errors.New("the connection was dropped")
		} else if cause != nil {
			panic(cause)
		}
	}()
	request = request.Clone(ctx)
	if request.Body == nil {
		request.Body = http.NoBody
	}
	if request.Body != http.NoBody && request.ContentLength == 0 {
		request.ContentLength = -1 // as HTTP/2 would announce it
	}
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, request)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if promised, _ := strconv.Atoi(recorder.Header().Get("Content-Length")); promised > recorder.Body.Len() {
		return nil, io.ErrUnexpectedEOF
	}
	return recorder.Result(), nil
}
