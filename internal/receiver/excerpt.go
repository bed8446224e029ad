package receiver

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxLettersShown = 200

// excerpt returns the start of a receiver's body, without what it may echo of the secrets, the headers and the URL.
func (s *Sender) excerpt(body []byte, contentType string) string {
	if len(body) == 0 {
		return ""
	}
	text := string(body)
	if strings.Contains(strings.ToLower(contentType), "html") {
		text = visibleText(body)
	}
	return shorten(s.scrubber.Text(text))
}

// visibleText returns the words of an error page.
func visibleText(page []byte) string {
	document, _ := html.Parse(bytes.NewReader(page)) // it fails only for a page that is nested too deeply to be worth showing
	if document == nil {
		return ""
	}
	var words []string
	for node := range document.Descendants() {
		parent := node.Parent.DataAtom
		isHidden := parent == atom.Title || parent == atom.Style || parent == atom.Script
		if node.Type == html.TextNode && !isHidden {
			words = append(words, node.Data)
		}
	}
	return strings.Join(words, " ")
}

func shorten(text string) string {
	if letters := []rune(text); len(letters) > maxLettersShown {
		return string(letters[:maxLettersShown]) + "…"
	}
	return text
}
