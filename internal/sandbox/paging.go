package sandbox

import (
	"slices"
	"sort"
	"strconv"
	"strings"
)

const (
	defaultPageSize = 50
	maxPageSize     = 200
	cursorPrefix    = "+/&=" // breaks clients that do not escape cursors
)

// record is the part that everything listable shares.
type record struct{ serial int64 }

func (r record) position() int64 { return r.serial }

// page answers with rows, which are held oldest first, newest first. Rows for which show returns nil are left out.
// A cursor names a serial, so that it survives inserts and deletes, unless [Variations.OffsetCursors] makes it a count.
func page[Row interface{ position() int64 }, Wire any](s *Server, c call, rows []Row, show func(Row) *Wire) reply {
	query := c.URL.Query()
	limit := defaultPageSize
	if query.Has("limit") {
		var err error
		if limit, err = strconv.Atoi(query.Get("limit")); err != nil || limit < 1 || limit > maxPageSize {
			return invalid("limit", "limit must be a whole number from 1 to 200")
		}
	}
	from := s.lastSerial
	if s.options.OffsetCursors {
		from = 0
	}
	body := struct {
		Data       []*Wire `json:"data"`
		NextCursor *string `json:"next_cursor"`
	}{Data: []*Wire{}}
	if query.Has("cursor") {
		cursor := query.Get("cursor")
		var err error
		if from, err = strconv.ParseInt(strings.TrimPrefix(cursor, cursorPrefix), 36, 64); err != nil || cursor != cursorAt(from) {
			return invalid("cursor", "cursor must be a next_cursor from an earlier page")
		}
	} else if s.options.EmptyPages {
		body.NextCursor = new(cursorAt(from))
		return ok(body)
	}

	var toSkip int64
	if s.options.OffsetCursors {
		toSkip = from
	} else {
		rows = rows[:sort.Search(len(rows), func(i int) bool { return rows[i].position() > from })]
	}
	for _, row := range slices.Backward(rows) {
		shown := show(row)
		switch {
		case shown == nil:
		case toSkip > 0:
			toSkip--
		case len(body.Data) < limit:
			body.Data = append(body.Data, shown)
		case s.options.OffsetCursors:
			body.NextCursor = new(cursorAt(from + int64(limit)))
			return ok(body)
		default:
			body.NextCursor = new(cursorAt(row.position()))
			return ok(body)
		}
	}
	return ok(body)
}

func cursorAt(serial int64) string { return cursorPrefix + strconv.FormatInt(serial, 36) }
