package sandbox

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// shellWord keeps the printed export line safe to paste.
var shellWord = regexp.MustCompile(`^[\w.+/=:@-]+$`)

// ParseAPIKey reads a key as a user typed it.
func ParseAPIKey(text string) (string, error) {
	key := strings.TrimSpace(text)
	if !shellWord.MatchString(key) {
		return "", errors.New("use only letters, digits and _.+/=:@-")
	}
	return key, nil
}

// AddForward reads HOST=URL as a user typed it.
func (o *Options) AddForward(text string) error {
	host, target, _ := strings.Cut(text, "=")
	host = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(host)), "https://")
	host = strings.TrimSuffix(strings.TrimSuffix(host, "/"), ":443")
	parsed, err := url.Parse(strings.TrimSpace(target))
	switch {
	case err != nil || host == "" || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https"):
		return errors.New("write HOST=URL, such as hooks.example.com=http://127.0.0.1:8080")
	case strings.Contains(host, "/"):
		return errors.New("HOST takes no path: each delivery keeps its own")
	case parsed.User != nil || parsed.RawQuery != "":
		return errors.New("URL takes no user info or query: each delivery keeps its own")
	case o.Forward[host] != nil:
		return fmt.Errorf("%s is forwarded twice", host)
	}
	if o.Forward == nil {
		o.Forward = map[string]*url.URL{}
	}
	o.Forward[host] = parsed
	return nil
}
