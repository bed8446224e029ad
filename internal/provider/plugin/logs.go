package plugin

import (
	"os"
	"slices"
	"strings"
)

// silenceUnreadLogs stops the SDK from formatting TRACE lines that Terraform would only throw away.
func silenceUnreadLogs() {
	if areLogsWanted() {
		return
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_PROVIDER_SURSA"} {
		_ = os.Setenv(name, "off") // fails only for a malformed name
	}
}

func areLogsWanted() bool { return slices.ContainsFunc(os.Environ(), asksForLogs) }

func asksForLogs(variable string) bool {
	name, level, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "TF_LOG") && level != "" && !strings.EqualFold(level, "off")
}
