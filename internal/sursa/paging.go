package sursa

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
)

const (
	pageSize = 200
	// MaxRows is the most that one listing reads.
	MaxRows = 50_000
)

// ErrTooManyRows means that a listing was given up at [MaxRows].
var ErrTooManyRows = fmt.Errorf("there are more than %d rows to read", MaxRows)

type row interface {
	shape
	rowID() ID
}

const pagingAssumption = "paging"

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

// pager reads a list one page at a time.
type pager[T row] struct {
	client        *Client
	call          call
	rowAssumption string
	seen          map[ID]bool
	done          bool
}

func newPager[T row](c *Client, path, rowAssumption string, filters url.Values) *pager[T] {
	filters.Set("limit", strconv.Itoa(pageSize))
	return &pager[T]{
		client: c, rowAssumption: rowAssumption, seen: map[ID]bool{},
		call: call{method: http.MethodGet, path: path, query: filters, assumption: pagingAssumption},
	}
}

// next returns the next page's rows, less any that an earlier page had.
func (p *pager[T]) next(ctx context.Context) ([]T, error) {
	if len(p.seen) >= MaxRows {
		return nil, ErrTooManyRows
	}
	got, err := fetch[page](ctx, p.client, p.call)
	if err != nil {
		return nil, err
	}
	rowCall := p.call
	rowCall.assumption = p.rowAssumption
	var fresh []T
	for _, raw := range got.Data {
		row, err := decode[T](p.client, rowCall, raw)
		if err != nil {
			return nil, err
		}
		if !p.seen[row.rowID()] {
			p.seen[row.rowID()] = true
			fresh = append(fresh, row)
		}
	}
	if len(fresh) == 0 && (got.NextCursor.Set || len(got.Data) > 0) {
		return nil, p.client.misfit(p.call, errors.New("a page has no new rows"))
	}
	p.call.query.Set("cursor", got.NextCursor.Value)
	p.done = !got.NextCursor.Set
	return fresh, nil
}

// Listing is the rows that match a filter.
type Listing[T any] struct {
	Rows      []T
	Truncated bool // more rows match than the limit allowed
}

// selection says which rows of a list are wanted.
type selection[T row] struct {
	limit   int // 0 means all
	keep    func(T) bool
	isFinal func(page []T) bool // optional: no later page can match
}

func (p *pager[T]) collect(ctx context.Context, want selection[T]) (Listing[T], error) {
	found := Listing[T]{Rows: []T{}}
	isFull := func() bool { return want.limit > 0 && len(found.Rows) == want.limit }
	for !p.done {
		rows, err := p.next(ctx)
		if errors.Is(err, ErrTooManyRows) && isFull() {
			found.Truncated = true // the caller has what it asked for, and the rest is unread
			break
		} else if err != nil {
			return Listing[T]{}, err
		}
		for _, row := range rows {
			if !want.keep(row) {
				continue
			}
			if found.Truncated = isFull(); found.Truncated {
				return found, nil
			}
			found.Rows = append(found.Rows, row)
		}
		if want.isFinal != nil && len(rows) > 0 && want.isFinal(rows) {
			break
		}
	}
	return found, nil
}
