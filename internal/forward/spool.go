package forward

import (
	"bufio"
	"fmt"
	"os"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// spool turns the feed around. That comes newest first and may not fit in memory,
// so the events wait in a temporary file that only this user can read. The zero value is empty.
type spool struct {
	file    *os.File
	writer  *bufio.Writer
	size    int64
	entries []entry // in the feed's order, newest first
}

// entry is an event whose body is in the spool.
type entry struct {
	id        sursa.ID
	offset    int64
	length    int32
	isFuture  bool  // it was dated ahead of Sursa's clock when it was read
	createdAt int64 // Unix seconds
}

// errNoRoom is trouble with the temporary file, which running again does not mend.
const errNoRoom = sursa.LastingError("events could not be kept in a temporary file; set TMPDIR to a directory with room")

func (s *spool) add(e entry, body []byte) error {
	if s.file == nil {
		file, err := os.CreateTemp("", "sursa-events-")
		if err != nil {
			return fmt.Errorf("%w: %w", errNoRoom, err)
		}
		_ = os.Remove(file.Name()) // so that a kill leaves nothing; Windows refuses, and close removes it there
		s.file = file
		s.writer = bufio.NewWriter(file)
	}
	e.offset = s.size
	e.length = int32(len(body))
	s.entries = append(s.entries, e)
	s.size += int64(len(body))
	if _, err := s.writer.Write(body); err != nil {
		return fmt.Errorf("%w: %w", errNoRoom, err)
	}
	return nil
}

func (s *spool) read(e entry) (sursa.RawEvent, error) {
	var event sursa.RawEvent
	content := make([]byte, e.length)
	err := s.writer.Flush()
	if err == nil {
		_, err = s.file.ReadAt(content, e.offset)
	}
	if err != nil {
		return event, fmt.Errorf("%w: %w", errNoRoom, err)
	}
	err = event.UnmarshalJSON(content)
	return event, err
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}
