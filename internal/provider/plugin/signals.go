package plugin

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// outliveSignals lets calls that return a secret finish when a CI runner or a closing terminal signals the
// whole process group. Terraform gets the signal too. If it lives on, it stops the provider once it has saved state.
func outliveSignals() {
	terraform := os.Getppid()
	signalled := make(chan os.Signal, 1)
	signal.Notify(signalled, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signalled
		for os.Getppid() == terraform {
			time.Sleep(time.Second)
		}
		os.Exit(1)
	}()
}
