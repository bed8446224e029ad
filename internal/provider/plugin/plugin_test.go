package plugin

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type loggerKey struct{}

func TestALeaseEndsWithItsCallAndHoldsNoLogger(t *testing.T) {
	var kept context.Context
	var done <-chan struct{}
	serve := func() weak.Pointer[[1024]byte] {
		logger := new([1024]byte)
		ctx, stop := context.WithCancel(context.WithValue(context.Background(), loggerKey{}, logger))
		defer stop()
		_, err := leased(ctx, "request", func(lent context.Context, _ string) (string, error) {
			kept, done = lent, lent.Done()
			assert.NoError(t, lent.Err())
			stop()
			<-lent.Done()
			return "", lent.Err()
		})
		require.ErrorIs(t, err, context.Canceled)
		return weak.Make(logger)
	}
	logger := serve()
	runtime.GC()
	assert.Nil(t, logger.Value(), "the logger is collected")
	assert.Error(t, kept.Err())
	assert.Equal(t, done, kept.Done(), "a context keeps its channel")
}

func TestLogsAreSilencedOnlyIfNobodyAsksForThem(t *testing.T) {
	for variable, want := range map[string]string{"TF_LOG=": "off", "TF_LOG=OFF": "off", "TF_LOG=debug": "", "TF_LOG_PROVIDER=info": "", "TF_LOG_PATH=file": ""} {
		t.Run(variable, func(t *testing.T) {
			for _, inherited := range os.Environ() {
				if name, _, _ := strings.Cut(inherited, "="); strings.HasPrefix(name, "TF_LOG") {
					t.Setenv(name, "")
				}
			}
			t.Setenv("TF_LOG_SDK", "")
			name, value, _ := strings.Cut(variable, "=")
			t.Setenv(name, value)
			silenceUnreadLogs()
			assert.Equal(t, want, os.Getenv("TF_LOG_SDK"))
		})
	}
}
