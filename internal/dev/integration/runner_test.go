//go:build integration && rehearsal

package integration

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

type workflow struct {
	Env      map[string]string
	Defaults struct{ Run struct{ Shell string } }
	Jobs     map[string]struct {
		Env   map[string]string
		Steps []step
	}
}

type step struct {
	Name, Uses, Run, If string
	Env                 map[string]string
	WorkingDirectory    string `yaml:"working-directory"`
}

// runner runs the shell steps of a workflow's job as GitHub documents it. What the actions set up must be in place.
type runner struct {
	t         *testing.T
	workspace string
	path      []string
	env       []string
	gitHub    *gitHub
	contexts  map[string]string // such as secrets.NAME
	cancel    chan struct{}     // a value cancels the step under way
}

// outcome is how a job ended.
type outcome struct {
	failedStep  string
	isCancelled bool
	log         string
}

// knownActions only check out the source or install a tool, which a rehearsal has done before. These versions run on Node 24.
var knownActions = []string{"actions/checkout@v5", "actions/setup-go@v6", "mamba-org/setup-micromamba@v3", "hashicorp/setup-terraform@v4"}

func (r runner) run(file, jobName string) (result outcome) {
	text, err := os.ReadFile(file)
	require.NoError(r.t, err)
	var w workflow
	require.NoError(r.t, yaml.Unmarshal(text, &w))
	temp := shortTempDir(r.t)
	r.contexts["runner.temp"] = temp
	pathFile := filepath.Join(temp, "github-path")
	r.env = append(slices.Clone(r.env), "CI=true", "RUNNER_TEMP="+temp, "GITHUB_WORKSPACE="+r.workspace, "GITHUB_PATH="+pathFile)

	job := w.Jobs[jobName]
	require.NotEmpty(r.t, job.Steps)
	for _, s := range job.Steps {
		if s.Uses != "" {
			require.Contains(r.t, knownActions, s.Uses)
			continue
		}
		require.Contains(r.t, []string{"", "${{ !cancelled() }}"}, s.If)
		if result.isCancelled || (result.failedStep != "" && s.If == "") {
			continue
		}
		command := r.command(w.Defaults.Run.Shell, s, w.Env, job.Env, s.Env)
		added, _ := os.ReadFile(pathFile) // no step may have written it yet
		command.Env = append(command.Env, "PATH="+strings.Join(append(strings.Fields(string(added)), r.path...), ":"))
		r.runStep(s.Name, command, &result)
	}
	return result
}

func (r runner) command(shell string, s step, envs ...map[string]string) *exec.Cmd {
	script := filepath.Join(r.t.TempDir(), "step.sh")
	require.NoError(r.t, os.WriteFile(script, []byte(r.expand(s.Run)), 0o600))
	args := []string{"-e", script}
	if shell == "bash" {
		args = []string{"--noprofile", "--norc", "-eo", "pipefail", script}
	}
	command := exec.CommandContext(r.t.Context(), "bash", args...)
	command.Dir = cmp.Or(r.expand(s.WorkingDirectory), r.workspace)
	command.Env = slices.Clone(r.env)
	if strings.Contains(s.Run, "gh release") {
		command.Env = append(command.Env, r.gitHub.reach()...)
	}
	for _, env := range envs {
		for name, value := range env {
			command.Env = append(command.Env, name+"="+r.expand(value))
		}
	}
	return command
}

// timeToStop is how long GitHub waits after it has sent SIGINT to a step's own process, and to no other.
const timeToStop = 7500 * time.Millisecond

func (r runner) runStep(name string, command *exec.Cmd, result *outcome) {
	var log strings.Builder
	command.Stdout, command.Stderr = &log, &log
	started := time.Now()
	require.NoError(r.t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	var err error
	select {
	case err = <-ended:
	case <-r.cancel:
		result.isCancelled = true
		require.NoError(r.t, command.Process.Signal(os.Interrupt))
		select {
		case err = <-ended:
		case <-time.After(timeToStop):
			r.t.Fatalf("the step %q went on after it was cancelled", name)
		}
	}
	r.t.Logf("%s: %s", name, time.Since(started).Round(time.Second))
	result.log += log.String()
	if err != nil {
		result.failedStep = cmp.Or(result.failedStep, name)
	}
}

var expression = regexp.MustCompile(`\$\{\{(.*?)\}\}`)

// expand knows names, and || between them.
func (r runner) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(whole string) (value string) {
		for name := range strings.SplitSeq(expression.FindStringSubmatch(whole)[1], "||") {
			name = strings.TrimSpace(name)
			require.Contains(r.t, slices.Collect(maps.Keys(r.contexts)), name)
			value = cmp.Or(value, r.contexts[name])
		}
		return value
	})
}

// shortTempDir has room for the name of GnuPG's socket.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "")
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
