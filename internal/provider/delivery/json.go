package delivery

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

// exactJSON returns JSON text that survives Terraform, which brings every string into Unicode
// normal form C. Where that would change the text, non-ASCII characters are written as escapes.
func exactJSON(raw json.RawMessage) string {
	if raw == nil {
		return "null"
	}
	text := strings.ToValidUTF8(string(raw), "\ufffd")
	if norm.NFC.IsNormalString(text) {
		return text
	}
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < 0x80 {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
