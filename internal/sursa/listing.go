package sursa

import (
	"context"
	"slices"
)

// Listing is the rows that match a filter.
type Listing[T any] struct {
	Rows      []T
	Truncated bool // more rows match than the limit allowed
	// UnknownStatuses were seen while filtering by status. They may be Sursa's names for what was asked for.
	UnknownStatuses []string
}

// selection says which rows of a list are wanted.
type selection[T row] struct {
	limit   int // 0 means all
	keep    func(T) bool
	isFinal func(page []T) bool // optional: no later page can match
}

func (p *Pager[T]) collect(ctx context.Context, want selection[T]) (Listing[T], error) {
	found := Listing[T]{Rows: []T{}}
	isFull := func() bool { return want.limit > 0 && len(found.Rows) == want.limit }
	for page, err := range p.Pages(ctx) {
		if err != nil {
			return Listing[T]{}, err
		}
		for _, row := range page.Rows {
			if !want.keep(row) {
				continue
			}
			if isFull() {
				found.Truncated = true
				return found, nil
			}
			found.Rows = append(found.Rows, row)
		}
		if page.IsLast || want.isFinal != nil && want.isFinal(page.Rows) {
			break
		}
		if len(p.seen) < MaxRows {
			continue
		}
		if !isFull() {
			return Listing[T]{}, ErrTooManyRows
		}
		found.Truncated = true // the caller has what it asked for, and the rest is unread
		break
	}
	return found, nil
}

// StatusFilter selects by status, and notes the names that it does not know.
type StatusFilter struct {
	Wanted  string // empty selects all
	Known   []string
	Unknown []string
}

// Matches tells whether a status is the wanted one.
func (f *StatusFilter) Matches(found Status) bool {
	if f.Wanted == "" {
		return true
	}
	status := string(found)
	if !slices.Contains(f.Known, status) && !slices.Contains(f.Unknown, status) {
		f.Unknown = append(f.Unknown, status)
	}
	return status == f.Wanted
}
