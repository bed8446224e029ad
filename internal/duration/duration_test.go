package duration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	for text, hours := range map[string]time.Duration{"720h": 720, "90d": 2160, " 90 D\n": 2160, "1d12h": 36, "1.5d": 36, "60m": 1, "0s": 0} {
		got, err := Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, hours*time.Hour, got, text)
	}
	for text, want := range map[string]string{
		"": "not a duration", "90": "not a duration", "d": "not a duration", "90 days": "not a duration", "-1h": "not a duration",
		"-1d": "not a duration", "1h2d": "not a duration", "3M": "minutes or months", "999999d": "100 years",
	} {
		_, err := Parse(text)
		require.ErrorContains(t, err, want, text)
	}
}
