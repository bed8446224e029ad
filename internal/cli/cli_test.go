package cli_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	term := newTerminal(t)
	for _, name := range strings.Fields("status deliveries events test recover replay listen send check confirm verify conformance sandbox version") {
		assert.Contains(t, term.run(0), name)
		help := term.run(0, name, "-help")
		assert.Contains(t, help, "Example:\n     terraform-provider-sursa "+name)
		assert.NotContains(t, help, " --")
	}
	for _, spelling := range []string{"version", "-version", "--version"} {
		assert.Equal(t, "1.2.3\n", term.run(0, spelling))
	}
	for _, spelling := range []string{"help", "-help", "--help", "-h"} {
		assert.Contains(t, term.run(0, spelling), "Exit 0 means")
	}
}

func TestBadInputIsNamedBeforeAnythingIsSent(t *testing.T) {
	term := newTerminal(t).withWebhook()
	to := " -to " + term.ReceiverURL
	for args, want := range map[string]string{
		"stauts":                            `unknown command "stauts"`,
		"status -jsno":                      "-help lists the flags",
		"status -since 3M":                  "minutes or months",
		"status http://a.example.com/t0ken": "must be an https URL",
		"test":                              "name one webhook",
		"status whsec_t0ken":                "is a signing secret",
		"status " + term.APIKey():           "is the API key",
		"https://a.example.com/t0ken":       "unknown command",
		"status -since=https://a.example.com?t0ken": "-since",
		"test ..":                         "is not an id",
		"recover":                         "or give -all",
		"recover 1001 -all":               "or give -all",
		"replay" + to:                     "say with -since",
		"replay -since 1d":                "with -to",
		"replay -since 1d -to host/t0ken": "with its scheme",
		"replay -since 1d -to http://127.0.0.1&key=t0ken": "a well-formed host",
		"replay -since 1d -events a;b" + to:               "not one event type",
		"replay -since 1d -events ," + to:                 "-events is empty",
		"replay -since 1d 1001" + to:                      "is not an event's id",
		"replay -since 2027-02-01 -until 2027-01-01" + to: "must be later than -since",
		"replay -since 1d -secret-file whsec_t0ken" + to:  "not the secret itself",
		"replay -since 1d -secret-file nowhere" + to:      "no such file",
		"listen 1001": "takes only flags",
		"replay -since 1d -events evt_" + strings.Repeat("0", 32) + to: "is an event's id",
		"replay -since 1d evt_" + strings.Repeat("0", 32) + to:         "either name events",
		"replay -after evt_12" + to:                                    "-after: \"evt_12\" is not an event's id",
		"replay -since 1d -payload fat" + to:                           "-payload",
		"replay -since 1d -include-delivered" + to:                     "needs -webhook",
		"send a.b":                                          "with -to",
		"send card.*" + to:                                  "is a pattern",
		"send a.b -data nowhere" + to:                       "-data: open nowhere",
		"send a.b -timeout 10" + to:                         "-timeout",
		"check -header t0ken" + to:                          "a name, a colon and a value",
		"check -header WEBHOOK-ID:t0ken" + to:               "Webhook-Id is part of the signature",
		"check -header Key:" + term.APIKey() + to:           "holds the API key",
		"status -json -prometheus":                          "either -json or",
		"recover -all -event x":                             "name the webhook",
		"deliveries":                                        "name one webhook",
		"deliveries 1001 -status lost":                      "is not one of",
		"events -limit 0":                                   "from 1 to 50000",
		"verify a b":                                        "name one file",
		"conformance -live":                                 "needs -receiver",
		"conformance -receiver https://a.example.com":       "needs -live",
		"sandbox -forward example.com":                      "write HOST=URL",
		"sandbox -forward example.com=localhost:1":          "write HOST=URL",
		"sandbox -forward example.com/a=http://127.0.0.1:1": "takes no path",
		"sandbox -latency 100":                              "not a duration",
		"sandbox -rate-limit -1":                            "negative",
		"sandbox -api-key a;b":                              "only letters",
		"sandbox -play lag":                                 "is not one of",
		"sandbox serve":                                     "unexpected argument",
	} {
		output := term.run(1, strings.Fields(args)...)
		assert.Contains(t, output, want, args)
		assert.NotContains(t, output, "t0ken", args)
	}
	term.env["SURSA_WEBHOOK_SECRET"] = "sk_t0ken"
	assert.NotContains(t, term.run(1, "listen", "-to", term.ReceiverURL), "t0ken")
	term.env["SURSA_API_KEY"] = " "
	assert.Contains(t, term.run(1, "status"), "set SURSA_API_KEY")
	assert.Contains(t, term.run(1, "conformance", "-live", "-receiver", "https://a.example.com"), "SURSA_API_KEY")
	assert.Empty(t, term.Requests())
	assert.Empty(t, term.Receiver.Events())
}

func TestSandboxPrintsWorkingExportLines(t *testing.T) {
	term := newTerminal(t)
	server := term.start("sandbox", "-listen", "127.0.0.1:0", "-api-key", " k1\n", "-second-organisation", "-play", "string-ids",
		"-forward", " https://Hooks.Example.com/ = "+term.ReceiverURL+"/ ")
	term.env["SURSA_ENDPOINT"] = strings.TrimPrefix(server.await("SURSA_ENDPOINT"), "export SURSA_ENDPOINT=")
	assert.Equal(t, "export SURSA_API_KEY=k1", server.await("SURSA_API_KEY"))
	_, otherKey, _ := strings.Cut(server.await("second organisation"), "key: ")

	client := sursa.New(sursa.Config{Endpoint: term.env["SURSA_ENDPOINT"], APIKey: "k1", Config: transport.Config{Timeout: time.Minute, Clock: term.Clock}})
	made, err := client.CreateWebhook(t.Context(), sursa.Settings{URL: acc.HookURL, Events: []string{"a.b"}})
	require.NoError(t, err)
	term.Receiver.Hold(made.Secret)
	term.env["SURSA_API_KEY"] = "k1"
	assert.Contains(t, term.run(0, "test", string(made.ID)), "answered 200")
	term.env["SURSA_API_KEY"] = otherKey
	assert.Contains(t, term.run(1, "test", string(made.ID)), `no webhook has the id "wh_`)

	server.interrupt()
	assert.Zero(t, <-server.exitCode)
}

func TestConformanceExitsByItsVerdicts(t *testing.T) {
	term := newTerminal(t)
	assert.Regexp(t, `disabled +holds`, term.run(0, "conformance"))
	term.Inject(sandbox.TestWebhook, sandbox.Always, sandbox.Status(405, ""))
	output := term.run(2, "conformance", "-live", "-receiver", "https://a.example.com", "-wait", "1s")
	assert.Regexp(t, `test-reply +BROKEN`, output)
	assert.Regexp(t, `disabled +unchecked`, output)
	assert.Empty(t, term.Webhooks())

	term.env["SURSA_API_KEY"] = "wrong"
	assert.NotContains(t, term.run(1, "conformance", "-live", "-receiver", "https://a.example.com"), "BROKEN")
}

func TestAResultThatCannotBeWrittenIsAnError(t *testing.T) {
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	assert.Equal(t, 1, newTerminal(t).app(closed).Run(t.Context(), []string{"status"}))
}
