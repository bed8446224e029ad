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
	hasLimit := want.limit > 0
	for page, err := range p.Pages(ctx) {
		if err != nil {
			return Listing[T]{}, err
		}
		for _, row := range page.Rows {
			if want.keep(row) {
				found.Rows = append(found.Rows, row)
			}
		}
		isFinal := page.IsLast || (want.isFinal != nil && want.isFinal(page.Rows))
		if isFinal || (hasLimit && p.countPlaced(found.Rows) > want.limit) {
			break
		}
		if p.RowsRead() < MaxRows {
			continue
		}
		if !hasLimit || len(found.Rows) < want.limit {
			return Listing[T]{}, ErrTooManyRows
		}
		found.Truncated = true // the caller has what it asked for, and the rest is unread
		break
	}

	found.Rows = InListOrder(p, found.Rows, T.rowID)
	if hasLimit && len(found.Rows) > want.limit {
		found.Rows = found.Rows[:want.limit]
		found.Truncated = true
	}
	return found, nil
}

func (p *Pager[T]) countPlaced(rows []T) (count int) {
	for _, row := range rows {
		if _, hasPlace := p.PlaceOf(row.rowID()); hasPlace {
			count++
		}
	}
	return count
}

// InListOrder sorts what was made of a pager's rows by their places, and leaves out those that have none. See [Pager.PlaceOf].
func InListOrder[T row, Item any](pager *Pager[T], items []Item, idOf func(Item) ID) []Item {
	items = slices.DeleteFunc(items, func(item Item) bool {
		_, hasPlace := pager.PlaceOf(idOf(item))
		return !hasPlace
	})
	slices.SortFunc(items, func(a, b Item) int { return pager.order.places[idOf(a)] - pager.order.places[idOf(b)] })
	return items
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
