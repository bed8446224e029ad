package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	objectsDir    = "objects"
	partialPrefix = ".partial-"
)

var safeName = regexp.MustCompile(`^[\w-]{1,100}$`)

// store keeps one file per event, and the newest event per object. With a database, use one
// transaction instead: an insert with a unique key, and an update that is conditional on the time.
type store struct {
	dir string
	mu  sync.Mutex
}

// openStore clears the partial files that a crash left. Recent ones may be another process's.
func openStore(dir string) (*store, error) {
	if err := os.MkdirAll(filepath.Join(dir, objectsDir), 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partialPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return &store{dir: dir}, err
}

// add returns once the event is on disk, and tells whether it is new.
func (s *store) add(e event) (isNew bool, err error) {
	if !safeName.MatchString(e.ID) {
		return false, fmt.Errorf("%q is not an event id", e.ID)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.has(e.ID) {
		return false, nil
	}
	// The object comes first: after a crash in between, the retry must not pass for a duplicate.
	if err := s.updateObject(e); err != nil {
		return false, err
	}
	return true, s.write(e.ID+".json", e.raw)
}

func (s *store) has(id string) bool {
	_, err := os.Stat(filepath.Join(s.dir, id+".json"))
	return err == nil
}

// updateObject ignores an event older than the one held, as redelivery and replay bring.
func (s *store) updateObject(e event) error {
	name := filepath.Join(objectsDir, e.objectName()+".json")
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if held, err := parseEvent(content); err == nil && !e.isNewerThan(held) {
		if e.isInDoubtWith(held) {
			log.Printf("%s and %s may have occurred in either order, so read %s from Sursa's API", e.ID, held.ID, e.objectName())
		} else {
			log.Printf("%s is older than what is held for %s", e.ID, e.objectName())
		}
		return nil
	}
	if e.Data == nil {
		log.Printf("%s is thin, so read %s from Sursa's API", e.ID, e.objectName())
	}
	return s.write(name, e.raw)
}

// write gives a file its name only when it is whole, so that a crash leaves no half event.
func (s *store) write(name string, content []byte) error {
	partial, err := os.CreateTemp(s.dir, partialPrefix+"*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.Write(content)
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	path := filepath.Join(s.dir, name)
	if err := os.Rename(partial.Name(), path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// syncDir makes a rename outlast a power cut. Windows cannot sync a directory.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
