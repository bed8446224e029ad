package sursa_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func eventJSON(id int64) string {
	return fmt.Sprintf(`{"id":%d,"type":"a.b","created_at":"2027-01-01T00:00:00Z"}`, id)
}

func TestPagingThatMakesNoSenseIsAnError(t *testing.T) {
	for _, body := range []string{
		`{"data":[]}`, `{"next_cursor":null}`, `{"data":null,"next_cursor":null}`, `[]`, `{"data":[],"next_cursor":"c"}`,
		`{"data":[` + eventJSON(1) + `],"next_cursor":"again"}`, `{"data":[` + eventJSON(1) + `],"next_cursor":""}`,
	} {
		f := newFixture(t, 0)
		f.Inject(sandbox.AnyRoute, sandbox.Always, answer(200, body))
		found, err := f.client.Events(t.Context(), sursa.EventFilter{})
		require.ErrorContains(t, err, `assumption "paging"`, body)
		assert.Empty(t, found.Rows)
	}
}

func TestALastPageOfRepeatsOrABadRowIsAnError(t *testing.T) {
	for row, want := range map[string]string{eventJSON(1): "a page has no new rows", "{}": "not as Sursa documents it: id is missing"} {
		f := newFixture(t, 0)
		f.Inject(sandbox.AnyRoute, 1, answer(200, `{"data":[`+eventJSON(1)+`],"next_cursor":"c"}`))
		f.Inject(sandbox.AnyRoute, 1, answer(200, `{"data":[`+row+`],"next_cursor":null}`))
		_, err := f.client.Events(t.Context(), sursa.EventFilter{})
		require.ErrorContains(t, err, want)
	}
}

func TestListingStopsAtTheRowLimit(t *testing.T) {
	f := newFixture(t, 0)
	var served atomic.Int64
	f.Inject(sandbox.AnyRoute, sandbox.Always, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		rows := make([]string, 200)
		for i := range rows {
			rows[i] = eventJSON(served.Add(1))
		}
		fmt.Fprintf(w, `{"data":[%s],"next_cursor":"more"}`, strings.Join(rows, ","))
	})
	_, err := f.client.Events(t.Context(), sursa.EventFilter{})
	require.ErrorIs(t, err, sursa.ErrTooManyRows)
	assert.EqualValues(t, 50_000, served.Load())
}

func TestListingsTakeOneRequestPer200Rows(t *testing.T) {
	f := newFixture(t, 1)
	for range 900 {
		f.Publish(sandbox.Event{Type: "card.published"})
	}
	f.Advance(time.Hour)
	since := f.Now().Truncate(time.Second)
	for range 100 {
		f.Publish(sandbox.Event{Type: "card.published"})
	}
	for _, c := range []struct {
		filter         sursa.DeliveryFilter
		rows, requests int
		truncated      bool
	}{
		{sursa.DeliveryFilter{}, 1000, 5, false},
		{sursa.DeliveryFilter{Limit: 1000}, 1000, 5, false},
		{sursa.DeliveryFilter{Limit: 199}, 199, 1, true},
		{sursa.DeliveryFilter{CreatedSince: duration.Moment{At: since}}, 100, 1, false},
		{sursa.DeliveryFilter{EventType: "question.*", Limit: 1}, 0, 5, false},
	} {
		found, err := f.client.Deliveries(t.Context(), f.ids[0], c.filter)
		require.NoError(t, err)
		assert.Len(t, found.Rows, c.rows, c)
		assert.Equal(t, c.truncated, found.Truncated, c)
		assert.Equal(t, c.requests, f.total(), c)
	}
}

func TestEmptyPagesArePassedWithinABound(t *testing.T) {
	for empties, want := range map[int]string{99: "", 100: "100 pages in a row are empty"} {
		f := newFixture(t, 0)
		var served atomic.Int64
		f.Inject(sandbox.AnyRoute, empties, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			fmt.Fprintf(w, `{"data":[],"next_cursor":"%d"}`, served.Add(1))
		})
		f.Inject(sandbox.AnyRoute, 1, answer(200, `{"data":[`+eventJSON(1)+`],"next_cursor":null}`))
		found, err := f.client.Events(t.Context(), sursa.EventFilter{})
		if want != "" {
			require.ErrorContains(t, err, want)
			continue
		}
		require.NoError(t, err)
		assert.Len(t, found.Rows, 1)
	}
}

func TestLargeEventsAreReadInSmallerPages(t *testing.T) {
	f := newFixture(t, 0)
	data := fmt.Appendf(nil, `{"body":%q}`, strings.Repeat("x", 340_000))
	for range 200 {
		f.Publish(sandbox.Event{Type: "card.published", Data: data})
	}
	found, err := f.client.Events(t.Context(), sursa.EventFilter{Limit: 1})
	require.NoError(t, err)
	assert.True(t, found.Truncated)
	assert.Equal(t, 1, f.total())

	found, err = f.client.Events(t.Context(), sursa.EventFilter{})
	require.NoError(t, err)
	assert.Len(t, found.Rows, 200)
}

func TestAPageThatIsAskedForAgainLosesNoRow(t *testing.T) {
	f := newFixture(t, 3)
	f.Inject(sandbox.AnyRoute, 1, sandbox.EditReply(func(reply sandbox.Object) {
		if string(reply["id"]) == string(f.ids[1]) {
			delete(reply, "url")
		}
	}))
	pager := f.client.WebhookPager()
	_, err := pager.Next(t.Context())
	require.ErrorContains(t, err, `assumption "webhook-object"`)
	rows, err := pager.Next(t.Context())
	require.NoError(t, err)
	assert.Len(t, rows, 3)
}
