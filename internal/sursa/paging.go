package sursa

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const (
	pageSize = 200
	// MaxRows is the most that one listing holds in memory.
	MaxRows = 50_000
	// maxEmptyPages in a row, without a new row, are taken for a list that never ends.
	maxEmptyPages = 100

	// wantedPageBytes leaves room for a page whose rows are larger than the last one's.
	wantedPageBytes = maxPageBytes / 4

	pagingAssumption = "paging"
)

// ErrTooManyRows means that a listing was given up at [MaxRows].
var ErrTooManyRows = LastingError(fmt.Sprintf("there are more than %d rows to read", MaxRows))

type row interface {
	shape
	rowID() ID
}

type page[T shape] struct {
	Data       []T              `json:"data"`
	NextCursor Nullable[string] `json:"next_cursor"`
}

func (p page[T]) check() error {
	if p.NextCursor.Set && p.NextCursor.Value == "" {
		return errors.New("next_cursor is empty instead of null")
	}
	for _, row := range p.Data {
		if err := row.check(); err != nil {
			return err
		}
	}
	return errors.Join(require("data", p.Data != nil), require("next_cursor", p.NextCursor.Present))
}

// anyRow fits every row, so that a page can be judged without its rows.
type anyRow struct{ json.RawMessage }

func (anyRow) check() error { return nil }

// Pager reads a list one page at a time, and gives each row once although the list moves meanwhile.
type Pager[T row] struct {
	client        *Client
	call          call
	rowAssumption string
	size          int // of the next page
	order         order
	lastPage      []ID
	readAt        time.Time
	cursors       map[string]bool
	done          bool
}

func newPager[T row](c *Client, path, rowAssumption string, filters url.Values) *Pager[T] {
	return &Pager[T]{
		client:        c,
		call:          call{method: http.MethodGet, path: path, query: filters, assumption: pagingAssumption},
		rowAssumption: rowAssumption,
		size:          pageSize,
		order:         order{places: map[ID]int{}},
		cursors:       map[string]bool{},
	}
}

// HasStarted tells whether a page has been read.
func (p *Pager[T]) HasStarted() bool { return len(p.cursors) > 0 }

// IsDone tells whether the last page has been read.
func (p *Pager[T]) IsDone() bool { return p.done }

// RowsRead counts the rows so far.
func (p *Pager[T]) RowsRead() int { return len(p.order.places) }

// ReadAt returns when the latest page was asked for, on the local clock.
func (p *Pager[T]) ReadAt() time.Time { return p.readAt }

// PlaceOf returns where a row is in the list, counted from its top when the first page was read. A row that has
// arrived at the top since has no place. Ask after the last page that you need, since only a later page may show that.
func (p *Pager[T]) PlaceOf(id ID) (place int, hasPlace bool) { return p.order.placeOf(id) }

// Next returns the next rows that no earlier page had. It returns none only at the list's end.
func (p *Pager[T]) Next(ctx context.Context) ([]T, error) {
	for range maxEmptyPages {
		got, err := p.fetchFitting(ctx)
		if err != nil {
			return nil, err
		}
		rows, err := p.moveOn(got)
		if err != nil || p.done || len(rows) > 0 {
			return rows, err
		}
	}
	return nil, p.client.misfit(p.call, fmt.Errorf("%d pages in a row are empty", maxEmptyPages))
}

// moveOn returns a page's new rows. A page without any must at least lead somewhere else.
func (p *Pager[T]) moveOn(got page[T]) ([]T, error) {
	ids := make([]ID, len(got.Data))
	for i, row := range got.Data {
		ids[i] = row.rowID()
	}
	var rows []T
	for i, isNew := range p.order.add(ids) {
		if isNew {
			rows = append(rows, got.Data[i])
		}
	}

	cursor := got.NextCursor.Value
	isLast := !got.NextCursor.Set
	goesInCircles := len(rows) == 0 && p.cursors[cursor]
	endsWithACopy := isLast && len(ids) > 0 && slices.Equal(ids, p.lastPage)
	if goesInCircles || endsWithACopy {
		return nil, p.client.misfit(p.call, errors.New("a page has no new rows"))
	}
	p.lastPage = ids
	p.cursors[cursor] = true
	p.call.query.Set("cursor", cursor)
	p.done = isLast
	return rows, nil
}

// fetchFitting asks for fewer rows until a page fits in memory.
func (p *Pager[T]) fetchFitting(ctx context.Context) (page[T], error) {
	for {
		p.call.query.Set("limit", strconv.Itoa(p.size))
		reply, err := p.client.send(ctx, p.call)
		if err == nil {
			p.readAt = reply.SentAt
			return p.decodePage(reply.Body)
		}
		if !errors.Is(err, transport.ErrReplyTooLarge) || p.size == 1 {
			return page[T]{}, err
		}
		p.size = max(1, p.size/5)
	}
}

func (p *Pager[T]) decodePage(body []byte) (page[T], error) {
	rowCall := p.call
	rowCall.assumption = p.rowAssumption
	got, err := decode[page[T]](p.client, rowCall, body)
	if err != nil { // the rows are to blame only if the page around them fits
		_, pageErr := decode[page[anyRow]](p.client, p.call, body)
		return got, cmp.Or(pageErr, err)
	}
	if len(got.Data) > 0 { // small pages grow, and those of large rows must not fill memory
		fitting := wantedPageBytes * len(got.Data) / len(body)
		p.size = max(1, min(pageSize, 10*p.size, fitting))
	}
	return got, nil
}

// Page is some rows of a list, at least one.
type Page[T any] struct {
	Rows   []T
	IsLast bool
}

// Pages reads only as far as the caller ranges. An error ends it.
func (p *Pager[T]) Pages(ctx context.Context) iter.Seq2[Page[T], error] {
	return func(yield func(Page[T], error) bool) {
		for !p.done {
			rows, err := p.Next(ctx)
			if err != nil {
				yield(Page[T]{}, err)
				return
			}
			if len(rows) > 0 && !yield(Page[T]{Rows: rows, IsLast: p.done}, nil) {
				return
			}
		}
	}
}
