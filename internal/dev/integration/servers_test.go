//go:build integration

package integration

import (
	"bytes"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
)

func TestMain(m *testing.M) { acc.Main(m) }

// tool never skips, since running these programs is the point.
func tool(t *testing.T, name string) string {
	path, err := driver.Tool(t.Context(), name)
	require.NoError(t, err)
	return path
}

func freeAddress(t *testing.T) (address, port string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	address = listener.Addr().String()
	_, port, _ = net.SplitHostPort(address)
	return address, port
}

// program has a home of its own, and none of the user's settings.
func program(t *testing.T, path string, args ...string) *exec.Cmd {
	command := exec.CommandContext(context.WithoutCancel(t.Context()), path, args...)
	command.Env = []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(path) + ":" + os.Getenv("PATH")}
	return command
}

// serve runs a server until the test ends, and returns once it is ready.
func serve(t *testing.T, command *exec.Cmd, isReady func() bool) {
	var log bytes.Buffer
	command.Stdout, command.Stderr = &log, &log
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Signal(os.Interrupt)
		_ = command.Wait()
		if t.Failed() {
			t.Logf("%s ended with:\n%s", filepath.Base(command.Path), log.Bytes()[max(0, log.Len()-1500):])
		}
	})
	require.Eventually(t, isReady, 2*time.Minute, 100*time.Millisecond, "%s did not start", command.Path)
}

// startPostgres returns the connection string of an empty database.
func startPostgres(t *testing.T) string {
	bin, data := filepath.Dir(tool(t, "postgres")), filepath.Join(t.TempDir(), "data")
	address, port := freeAddress(t)
	output, err := withoutRoot(program(t, bin+"/initdb", "--auth=trust", "--username=terraform", "--no-sync", data)).CombinedOutput()
	require.NoError(t, err, string(output))
	connection := "postgres://terraform@" + address + "/postgres?sslmode=disable"
	serve(t, withoutRoot(program(t, bin+"/postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F")), func() bool {
		return program(t, bin+"/pg_isready", "--dbname", connection).Run() == nil
	})
	return connection
}

// withoutRoot is for PostgreSQL, which refuses to run as root. In a user namespace it is nobody, and can still read the checkout.
func withoutRoot(command *exec.Cmd) *exec.Cmd {
	if os.Geteuid() == 0 {
		nobody := []syscall.SysProcIDMap{{ContainerID: 65534, HostID: 0, Size: 1}}
		command.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: nobody, GidMappings: nobody}
	}
	return command
}
