package sandbox

import (
	"slices"
	"sort"
	"strconv"
)

const (
	defaultPageSize = 50
	maxPageSize     = 200
	cursorPrefix    = "+/&=" // breaks clients that do not escape cursors
)

// record is the part that everything listable shares.
type record struct{ serial int64 }

func (r record) position() int64 { return r.serial }

// page answers with rows, which are held oldest first, newest first. Rows for which show
// returns nil are left out. Cursors name a serial, so they survive inserts and deletes.
func page[Row interface{ position() int64 }, Wire any](s *Server, c call, rows []Row, show func(Row) *Wire) reply {
	query, limit, end := c.URL.Query(), defaultPageSize, len(rows)
	if query.Has("limit") {
		var err error
		if limit, err = strconv.Atoi(query.Get("limit")); err != nil || limit < 1 || limit > maxPageSize {
			return invalid("limit", "limit must be a whole number from 1 to 200")
		}
	}
	if query.Has("cursor") {
		cursor := query.Get("cursor")
		from, err := strconv.ParseInt(cursor[min(len(cursor), len(cursorPrefix)):], 36, 64)
		if err != nil || cursor != cursorAt(from) {
			return invalid("cursor", "cursor must be a next_cursor from an earlier page")
		}
		end = sort.Search(len(rows), func(i int) bool { return rows[i].position() > from })
	}

	body := struct {
		Data       []*Wire `json:"data"`
		NextCursor *string `json:"next_cursor"`
	}{Data: []*Wire{}}
	if s.options.EmptyPages && !query.Has("cursor") {
		body.NextCursor = new(cursorAt(s.lastSerial))
		return ok(body)
	}
	for _, row := range slices.Backward(rows[:end]) {
		shown := show(row)
		if shown == nil {
			continue
		}
		if len(body.Data) == limit {
			body.NextCursor = new(cursorAt(row.position()))
			break
		}
		body.Data = append(body.Data, shown)
	}
	return ok(body)
}

func cursorAt(serial int64) string { return cursorPrefix + strconv.FormatInt(serial, 36) }
