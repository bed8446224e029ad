package sursa

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"

	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const (
	pageSize = 200
	// MaxRows is the most that one listing holds in memory.
	MaxRows = 50_000
	// maxEmptyPages in a row are taken for a list that never ends.
	maxEmptyPages = 100

	pagingAssumption = "paging"
)

// ErrTooManyRows means that a listing was given up at [MaxRows].
var ErrTooManyRows = fmt.Errorf("there are more than %d rows to read", MaxRows)

type row interface {
	shape
	rowID() ID
}

type page struct {
	Data       []json.RawMessage `json:"data"`
	NextCursor Nullable[string]  `json:"next_cursor"`
}

func (p page) check() error {
	if p.NextCursor.Set && p.NextCursor.Value == "" {
		return errors.New("next_cursor is empty instead of null")
	}
	return errors.Join(require("data", p.Data != nil), require("next_cursor", p.NextCursor.Present))
}

// Pager reads a list one page at a time.
type Pager[T row] struct {
	client        *Client
	call          call
	rowAssumption string
	size          int // of the next page
	wantedBytes   int // per page
	seen          map[ID]bool
	cursors       map[string]bool
	done          bool
}

func newPager[T row](c *Client, path, rowAssumption string, filters url.Values) *Pager[T] {
	return &Pager[T]{
		client:        c,
		call:          call{method: http.MethodGet, path: path, query: filters, assumption: pagingAssumption},
		rowAssumption: rowAssumption,
		size:          pageSize,
		wantedBytes:   maxPageBytes / 4,
		seen:          map[ID]bool{},
		cursors:       map[string]bool{},
	}
}

// HasStarted tells whether a page has been read.
func (p *Pager[T]) HasStarted() bool { return len(p.cursors) > 0 }

// IsDone tells whether the last page has been read.
func (p *Pager[T]) IsDone() bool { return p.done }

// RowsRead counts the rows so far.
func (p *Pager[T]) RowsRead() int { return len(p.seen) }

// Next returns the next rows that no earlier page had. It returns none only at the list's end.
func (p *Pager[T]) Next(ctx context.Context) ([]T, error) {
	for range maxEmptyPages {
		got, err := p.fetchFitting(ctx)
		if err != nil {
			return nil, err
		}
		rows, err := p.newRows(got)
		if err != nil {
			return nil, err
		}
		cursor := got.NextCursor.Value
		isEmptyButMovesOn := len(got.Data) == 0 && !p.cursors[cursor]
		if len(rows) == 0 && !isEmptyButMovesOn {
			return nil, p.client.misfit(p.call, errors.New("a page has no new rows"))
		}
		p.resize(got)
		p.cursors[cursor] = true
		p.call.query.Set("cursor", cursor)
		p.done = !got.NextCursor.Set
		if p.done || len(rows) > 0 {
			return rows, nil
		}
	}
	return nil, p.client.misfit(p.call, fmt.Errorf("%d pages in a row are empty", maxEmptyPages))
}

// resize lets small pages grow, and keeps those of large rows from filling memory.
func (p *Pager[T]) resize(got page) {
	bytes := 0
	for _, raw := range got.Data {
		bytes += len(raw)
	}
	if bytes > 0 {
		p.size = max(1, min(pageSize, 10*p.size, p.wantedBytes*len(got.Data)/bytes))
	}
}

// fetchFitting asks for fewer rows until a page fits in memory.
func (p *Pager[T]) fetchFitting(ctx context.Context) (page, error) {
	for {
		p.call.query.Set("limit", strconv.Itoa(p.size))
		got, err := fetch[page](ctx, p.client, p.call)
		if !errors.Is(err, transport.ErrReplyTooLarge) || p.size == 1 {
			return got, err
		}
		p.size = max(1, p.size/5)
	}
}

func (p *Pager[T]) newRows(got page) ([]T, error) {
	rowCall := p.call
	rowCall.assumption = p.rowAssumption
	rows := make([]T, 0, len(got.Data))
	for _, raw := range got.Data {
		row, err := decode[T](p.client, rowCall, raw)
		if err != nil {
			return nil, err
		}
		if !p.seen[row.rowID()] {
			p.seen[row.rowID()] = true
			rows = append(rows, row)
		}
	}
	return rows, nil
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
