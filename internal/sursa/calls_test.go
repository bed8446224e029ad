package sursa_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

func TestAWebhooksLife(t *testing.T) {
	f, ctx := newFixture(t, 1), t.Context()
	before, err := f.client.Webhook(ctx, f.ids[0])
	require.NoError(t, err)
	assert.Equal(t, before.CreatedAt, before.SecretIssuedAt())

	wanted := sursa.Settings{URL: "https://other.example.com/", Description: "x", Events: []string{"a.b"}, Payload: "thin"}
	updated, err := f.client.UpdateWebhook(ctx, before.ID, before.Settings, before.With(wanted, before.Differences(wanted)...))
	require.NoError(t, err)
	assert.Equal(t, wanted.DeliveryKey(), updated.DeliveryKey())
	assert.NotEqual(t, before.DeliveryKey(), updated.DeliveryKey())
	assert.Equal(t, "other.example.com", sursa.Host(f.Webhooks()[0].URL))

	f.Advance(time.Hour)
	rotation, err := f.client.RotateSecret(ctx, before.ID, 2, "")
	require.NoError(t, err)
	assert.Equal(t, f.Webhooks()[0].Secrets[0], rotation.Secret)
	assert.True(t, rotation.RotatedAfter(before.SecretSince()))
	assert.Contains(t, rotation.DescribeOverlap(), duration.Text(rotation.PreviousExpiresAt.Value))
	require.NoError(t, f.client.RevokePreviousSecret(ctx, before.ID))
	assert.Len(t, f.Webhooks()[0].Secrets, 1)

	result, err := f.client.TestWebhook(ctx, before.ID)
	require.NoError(t, err)
	assert.Equal(t, result.Delivered.Value, result.Succeeded())
	require.NoError(t, f.client.DeleteWebhook(ctx, before.ID))
	assert.True(t, sursa.IsNotFound(f.client.CheckLogExists(ctx, before.ID)))
}

func TestAnOutcomeIsShownWithoutTheURLsToken(t *testing.T) {
	outcome := sursa.Outcome{Error: new("dial https://example.com/?key=t0ken failed")}
	shown := newFixture(t, 0).client.Scrubbed(outcome, sursa.Webhook{Settings: sursa.Settings{URL: "https://example.com/?key=t0ken"}})
	assert.Equal(t, "did not answer (dial https://example.com/[redacted] failed)", shown.String())
	assert.Equal(t, "answered 503 in 4 ms", sursa.Outcome{StatusCode: new(int64(503)), DurationMS: 4}.String())
}

func TestALargeEventCanBeReadByItsID(t *testing.T) {
	f := newFixture(t, 0)
	organisation, err := f.client.Organisation(t.Context())
	require.NoError(t, err)
	assert.Empty(t, organisation)
	data := `{"text":"` + strings.Repeat("x", 3<<20) + `"}`
	id := sursa.ID(f.Publish(sandbox.Event{Type: "card.published", Data: []byte(data)}))

	raw, err := f.client.RawEvent(t.Context(), id)
	require.NoError(t, err)
	assert.True(t, strings.Contains(string(raw.JSON), data))
	event, err := f.client.Event(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, "c1", event.Object.ID())
	organisation, err = f.client.Organisation(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, "1", organisation)
}

func TestAListKeepsItsOrderWhileOffsetsMove(t *testing.T) {
	for _, arrivals := range []int{1, 3, 15, 250} {
		server := sandbox.New(sandbox.Options{Variations: sandbox.Variations{OffsetCursors: true}})
		defer server.Close()
		client := sursa.New(sursa.Config{Endpoint: "http://127.0.0.1:1", APIKey: server.APIKey(), Config: transport.Config{Timeout: time.Minute, Clock: &fakeClock{}, Network: server}})
		var want []sursa.ID
		for range 40 {
			want = append([]sursa.ID{sursa.ID(server.Publish(sandbox.Event{Type: "a.b"}))}, want...)
		}
		server.Inject(sandbox.ListEvents, 2, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			next.ServeHTTP(w, r)
			for range arrivals {
				server.Publish(sandbox.Event{Type: "a.b"})
			}
		})
		pager := client.FeedPager(sursa.EventFilter{Limit: 2})
		var got []sursa.ID
		for page, err := range pager.Pages(t.Context()) {
			require.NoError(t, err)
			for _, event := range page.Rows {
				got = append(got, event.ID)
			}
		}
		assert.Equal(t, want, sursa.InListOrder(pager, got, func(id sursa.ID) sursa.ID { return id }), arrivals)
	}
}

func TestOnlyAListOfSeveralPagesIsReadTwice(t *testing.T) {
	for webhooks, requests := range map[int]int{200: 1, 201: 4} {
		f := newFixture(t, webhooks)
		all, err := f.client.Webhooks(t.Context())
		require.NoError(t, err)
		assert.Len(t, all, webhooks)
		assert.Equal(t, requests, f.total())
	}
}

func TestWhichErrorsMayPass(t *testing.T) {
	for name, c := range map[string]struct {
		fault   sandbox.Fault
		mayPass bool
	}{
		"500":            {sandbox.Status(500, ""), true},
		"a lost reply":   {sandbox.LoseReply, true},
		"a proxy's page": {sandbox.ProxyPage(404), true},
		"401":            {sandbox.Status(401, ""), false},
		"404":            {sandbox.Status(404, ""), false},
		"a proxy's 403":  {sandbox.ProxyPage(403), false},
		"a redirect":     {sandbox.Redirect("/"), false},
		"another shape":  {answer(200, "{}"), false},
	} {
		f := newFixture(t, 1)
		f.Inject(sandbox.ReadWebhook, sandbox.Always, c.fault)
		_, err := f.client.Webhook(t.Context(), f.ids[0])
		assert.Equal(t, c.mayPass, sursa.MayPass(err), name)
	}
	assert.False(t, sursa.MayPass(fmt.Errorf("reading: %w", sursa.ErrTooManyRows)))
	assert.True(t, sursa.MayPass(errors.New("no route to host")))
}

func TestIDsAndPatternsAsPeopleTypeThem(t *testing.T) {
	id, err := sursa.ParseID(" 1001\n")
	require.NoError(t, err)
	assert.EqualValues(t, "1001", id)
	for _, text := range []string{"wh.1", "wh/1"} {
		_, err := sursa.ParseID(text)
		require.NoError(t, err, "%s is odd, but no URL", text)
	}
	for _, text := range []string{"", "..", "https://example.com/t0ken", "example.com/t0ken"} {
		_, err := sursa.ParseID(text)
		require.Error(t, err, text)
		assert.NotContains(t, err.Error(), "t0ken")
	}
	pattern, err := sursa.ParseTypePattern(" Card.* ")
	require.NoError(t, err)
	assert.True(t, pattern.Matches("card.published"))
	assert.False(t, pattern.Matches("cardboard.published"))
}
