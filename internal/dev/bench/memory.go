package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The name keeps out a child that has not yet replaced its copy of the CLI.
var providerPeak = regexp.MustCompile(`(?s)^Name:\s+terraform-prov.*VmHWM:\s+(\d+)`)

// watchMemory follows a command of the provider, or the providers that a CLI starts.
// Calling peak stops it, and returns the
// most kilobytes that any of them had resident. It reads /proc, so elsewhere than Linux that is 0.
func watchMemory(cli int) (peak func() int) {
	result := make(chan int)
	go func() {
		most := 0
		for ticks := time.Tick(10 * time.Millisecond); ; {
			select {
			case result <- most:
				return
			case <-ticks:
				most = max(most, peakOf(strconv.Itoa(cli)), childrenPeak(cli))
			}
		}
	}()
	return func() int { return <-result }
}

// childrenPeak ignores errors, since processes come and go.
func childrenPeak(parent int) (kilobytes int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			kilobytes = max(kilobytes, peakOf(child))
		}
	}
	return kilobytes
}

func peakOf(process string) (kilobytes int) {
	status, _ := os.ReadFile("/proc/" + process + "/status")
	if match := providerPeak.FindSubmatch(status); match != nil {
		kilobytes, _ = strconv.Atoi(string(match[1]))
	}
	return kilobytes
}
