package duration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	for text, hours := range map[string]time.Duration{"720h": 720, "90d": 2160, " 90 D\n": 2160, "1d12h": 36, "1d 12h": 36, "1.5d": 36, "60m": 1, "0s": 0} {
		got, err := Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, hours*time.Hour, got, text)
	}
	for text, want := range map[string]string{
		"": "not a duration", "90": "not a duration", "d": "not a duration", "90 days": "not a duration", "-1h": "not a duration",
		"-1d": "not a duration", "1h2d": "not a duration", "1 2d": "not a duration", "1. 5d": "not a duration", "3M": "minutes or months", "999999d": "100 years",
	} {
		_, err := Parse(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestParseMoment(t *testing.T) {
	now := time.Date(2027, 1, 10, 12, 0, 0, 0, time.UTC)
	for text, hoursAgo := range map[string]time.Duration{" 3D\n": 72, "72h": 72, "2027-01-10": 12, "2027-01-10 13:00:00+02:00": 1} {
		moment, err := ParseMoment(text)
		require.NoError(t, err, text)
		require.Equal(t, hoursAgo*time.Hour, now.Sub(moment.Time(now)), text)
	}
	for text, want := range map[string]string{"0d": "longer than zero", "3M": "minutes or months", "3": "nor a span", "2027-01-10T10:00:00": "with a zone", "-3d": "nor a span"} {
		_, err := ParseMoment(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestTimesAreComparedAtTheCoarserPrecision(t *testing.T) {
	at := time.UnixMicro
	require.True(t, IsSame(at(5_000_000), at(5_999_000)))
	require.True(t, IsSame(at(5_001_000), at(5_001_999)))
	require.True(t, IsSame(at(6_000_000), at(5_001_000)), "rounded up")
	require.True(t, IsStoredAs(at(5_000_000), at(6_000_000)))
	require.False(t, IsStoredAs(at(5_500_000), at(6_500_000)))
	require.True(t, IsLater(at(6_000_000), at(4_999_000)))
	require.True(t, IsLater(at(5_002_000), at(5_001_000)))
}
