package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

var safeID = regexp.MustCompile(`^[\w-]{1,100}$`)

// store keeps one file per event. With a database, use an insert with a unique key instead.
type store struct{ dir string }

// add returns once the event is on disk, and tells whether it is new.
func (s store) add(id string, event []byte) (isNew bool, err error) {
	if !safeID.MatchString(id) {
		return false, fmt.Errorf("%q is not an event id", id)
	}
	// Unlike a rename, a link fails if the name exists, so of two racing copies one wins.
	err = s.write(id+".json", event, os.Link)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

func (s store) has(id string) bool {
	_, err := os.Stat(filepath.Join(s.dir, id+".json"))
	return err == nil
}

// write gives a file its name only when it is whole, so that a crash leaves no half event.
func (s store) write(name string, content []byte, publish func(from, to string) error) error {
	temporary, err := os.CreateTemp(s.dir, ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(content)
	if err := errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	published := publish(temporary.Name(), filepath.Join(s.dir, name))
	if err := dir.Sync(); err != nil {
		return err
	}
	return published
}
