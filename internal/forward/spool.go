package forward

import (
	"bufio"
	"cmp"
	"iter"
	"os"
	"slices"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// spool turns the feed around. That comes newest first and may not fit in memory,
// so the events wait in a temporary file that only this user can read.
type spool struct {
	file    *os.File
	writer  *bufio.Writer
	size    int64
	entries []spoolEntry
}

type spoolEntry struct {
	createdAt, offset int64
	length            int
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "sursa-replay-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing; Windows refuses, and close removes it there
	return &spool{file: file, writer: bufio.NewWriter(file)}, nil
}

func (s *spool) close() {
	s.file.Close()
	os.Remove(s.file.Name())
}

func (s *spool) add(event sursa.RawEvent) error {
	s.entries = append(s.entries, spoolEntry{createdAt: event.CreatedAt.UnixNano(), offset: s.size, length: len(event.JSON)})
	s.size += int64(len(event.JSON))
	_, err := s.writer.Write(event.JSON)
	return err
}

// oldestFirst keeps the feed's own order among events of the same time.
func (s *spool) oldestFirst() iter.Seq2[sursa.RawEvent, error] {
	slices.SortFunc(s.entries, func(a, b spoolEntry) int {
		return cmp.Or(cmp.Compare(a.createdAt, b.createdAt), cmp.Compare(b.offset, a.offset))
	})
	return func(yield func(sursa.RawEvent, error) bool) {
		for _, entry := range s.entries {
			if !yield(s.read(entry)) {
				return
			}
		}
	}
}

func (s *spool) read(entry spoolEntry) (sursa.RawEvent, error) {
	var event sursa.RawEvent
	if err := s.writer.Flush(); err != nil {
		return event, err
	}
	content := make([]byte, entry.length)
	if _, err := s.file.ReadAt(content, entry.offset); err != nil {
		return event, err
	}
	err := event.UnmarshalJSON(content)
	return event, err
}

// drop removes events by their position in the order of adding.
func (s *spool) drop(isUnwanted func(position int) bool) {
	kept := s.entries[:0]
	for position, entry := range s.entries {
		if !isUnwanted(position) {
			kept = append(kept, entry)
		}
	}
	s.entries = kept
}
