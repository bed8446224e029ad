package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// Call is one API operation, however many attempts it takes.
type Call struct {
	Name string // for messages, such as "GET /v1/webhooks/1"
	// Group names calls that share a rate limit and fail together. Trouble in one group holds up no other.
	Group         string
	Method, URL   string
	Header        http.Header
	Body          []byte
	MaxReplyBytes int

	// Check returns the error that a reply stands for, or nil for a success.
	Check func(Reply) error
	// MayBeRunning tells whether a 409 may mean that an earlier request with this idempotency key still runs.
	MayBeRunning func(Reply) bool
	// Scrub takes secrets out of a network error's text.
	Scrub func(string) string
}

// Reply is a whole answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	SentAt time.Time // when its request left, on the local clock
}

// exchange is a call under way. It travels in the request's context,
// where the round trippers and the retry policy find it.
type exchange struct {
	Call
	group     *group
	startedAt time.Time
	doubt     doubt
	attempts  int
	place     Place // in the group's queue
	reply     Reply // the latest
	failure   error // of the latest attempt
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// mayFailFast leaves out the writes that change a webhook or its secret. They are always sent, since one may fetch a lost secret.
func (ex *exchange) mayFailFast() bool { return ex.Method == http.MethodGet || ex.Group != "" }

// Do makes a call and returns its successful reply.
func (t *Transport) Do(ctx context.Context, call Call) (Reply, error) {
	ex := &exchange{Call: call}
	err := t.perform(ctx, ex)
	return ex.reply, err
}

func (t *Transport) perform(ctx context.Context, ex *exchange) error {
	ex.group = t.groupNamed(ex.Group)
	ex.place = placeIn(ctx)
	ex.startedAt = t.config.Clock.Now()
	if err := ex.group.outage.check(ex.startedAt); err != nil && ex.mayFailFast() {
		return fmt.Errorf("%s was not sent, since other calls have just failed: %w", ex.Name, err)
	}
	request, err := retryablehttp.NewRequestWithContext(context.WithValue(ctx, exchangeKey{}, ex), ex.Method, ex.URL, nil)
	// Even a nil slice would be announced as a body, which some CDNs refuse on a GET.
	if err == nil && ex.Body != nil {
		err = request.SetBody(ex.Body)
	}
	if err != nil {
		return err
	}
	request.Header = ex.Header
	// The library's error would hold the URL and lack the last reply, so the exchange's is used.
	if response, _ := t.http.Do(request); response != nil {
		response.Body.Close()
	}
	if ex.failure != nil && ctx.Err() != nil && !errors.Is(ex.failure, ctx.Err()) {
		return fmt.Errorf("%w; then it was interrupted: %w", ex.failure, ctx.Err())
	}
	return ex.failure
}

// explain turns an attempt's result into an error that is fit to show, or nil.
func (t *Transport) explain(ctx context.Context, err error) error {
	ex := exchangeOf(ctx)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	switch {
	case err == nil:
		tflog.Debug(ctx, fmt.Sprintf("%s answered %d", ex.Name, ex.reply.Status))
		return ex.Check(ex.reply)
	case ctx.Err() != nil:
		return fmt.Errorf("%s was interrupted: %w", ex.Name, ctx.Err())
	case errors.Is(err, errAttemptTimeout):
		return fmt.Errorf("%s got no complete answer within the request timeout of %s", ex.Name, t.config.Timeout)
	case isWaitError(err):
		return fmt.Errorf("%w; %w", cmp.Or(ex.failure, fmt.Errorf("%s was not sent", ex.Name)), err)
	case errors.Is(err, ErrTooLate):
		return fmt.Errorf("%s was not sent: %w", ex.Name, err)
	case errors.Is(err, ErrReplyTooLarge):
		return fmt.Errorf("%s failed: %w", ex.Name, err)
	case !ex.doubt.wasSent():
		endpoint, _, _ := strings.Cut(ex.URL, "/v1/")
		return fmt.Errorf("%s could not reach %s, so check the endpoint and the network: %s", ex.Name, endpoint, ex.Scrub(err.Error()))
	}
	return fmt.Errorf("%s failed: %s", ex.Name, ex.Scrub(err.Error()))
}
