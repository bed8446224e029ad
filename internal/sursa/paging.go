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
		cursor := got.NextCursor.Value
		isEmptyButMovesOn := len(got.Data) == 0 && !p.cursors[cursor]
		rows := slices.DeleteFunc(got.Data, p.isRepeat)
		if len(rows) == 0 && !isEmptyButMovesOn {
			return nil, p.client.misfit(p.call, errors.New("a page has no new rows"))
		}
		p.cursors[cursor] = true
		p.call.query.Set("cursor", cursor)
		p.done = !got.NextCursor.Set
		if p.done || len(rows) > 0 {
			return rows, nil
		}
	}
	return nil, p.client.misfit(p.call, fmt.Errorf("%d pages in a row are empty", maxEmptyPages))
}

// fetchFitting asks for fewer rows until a page fits in memory.
func (p *Pager[T]) fetchFitting(ctx context.Context) (page[T], error) {
	for {
		p.call.query.Set("limit", strconv.Itoa(p.size))
		body, err := p.client.send(ctx, p.call)
		if err == nil {
			return p.decodePage(body)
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
		p.size = max(1, min(pageSize, 10*p.size, p.wantedBytes*len(got.Data)/len(body)))
	}
	return got, nil
}

// isRepeat is false only the first time that it sees a row.
func (p *Pager[T]) isRepeat(row T) bool {
	wasSeen := p.seen[row.rowID()]
	p.seen[row.rowID()] = true
	return wasSeen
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
