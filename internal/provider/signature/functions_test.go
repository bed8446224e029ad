package signature_test

import (
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func TestMain(m *testing.M) { acc.Main(m) }

// The functions need no key.
const withoutKey = `provider "sursa" {}`

func TestFunctions(t *testing.T) {
	w := acc.NewWorld(t)
	// The expected values were computed with OpenSSL.
	w.Run([]resource.TestStep{{
		Config: withoutKey + `
locals {
  secret  = "whsec_AN5s3pr7WaExcCfGYxUcJ_h1Hlpma5-Ei0pSumza-78"
  id      = "evt_00000000000000000000000000000001"
  body    = "{\"id\":\"${local.id}\",\"type\":\"card.published\"}"
  at      = "2027-01-15T08:00:00Z"
  headers = provider::sursa::sign([local.secret, null], local.id, local.at, local.body)
}
output "standard" { value = provider::sursa::standard_secret("${local.secret}\n") }
output "headers" { value = local.headers }
output "verdicts" {
  value = [
    provider::sursa::verify_signature(["whsec_b3RoZXI", local.secret], local.headers, local.body, timeadd(local.at, "300s")),
    provider::sursa::verify_signature([local.secret], { "X-KB-SIGNATURE" = local.headers["x-kb-signature"] }, local.body, local.at),
    provider::sursa::verify_signature([local.secret], local.headers, local.body, timeadd(local.at, "301s")),
    provider::sursa::verify_signature([local.secret], local.headers, "${local.body} ", local.at),
    provider::sursa::verify_signature([local.secret], {}, local.body, local.at),
  ]
}`,
		ConfigStateChecks: w.Then(func(s acc.State) {
			assert.JSONEq(t, `{
				"webhook-id": "evt_00000000000000000000000000000001", "webhook-timestamp": "1800000000",
				"webhook-signature": "v1,Xckz46bW2+recR6zewbRgZRNI33rmggkVhZiuQau5uY=",
				"x-kb-signature": "t=1800000000,v1=c8e87c32d6cf11960a5039badebac05365c78dc13e4b39b83617981aa303647c"}`, s.Output("headers"))
			assert.Equal(t, `[true,true,false,false,false]`, s.Output("verdicts"))
		}, statecheck.ExpectKnownOutputValue("standard", knownvalue.StringExact("whsec_AN5s3pr7WaExcCfGYxUcJ/h1Hlpma5+Ei0pSumza+78="))),
	}}, acc.Functions)
	assert.Empty(t, w.Requests())
}

func TestOnlyBase64KeepsABodyThatIsNotInNormalForm(t *testing.T) {
	w := acc.NewWorld(t)
	secret, body := verify.NewSecret(), "{\"title\":\"Cafe\u0301\"}"
	keyring, err := verify.NewKeyring(secret)
	require.NoError(t, err)
	signature := keyring.Sign("evt_1", time.Unix(1800000000, 0), []byte(body)).Get("X-KB-Signature")
	call := func(function, body string) string {
		return fmt.Sprintf(`provider::sursa::%s([%q], { x-kb-signature = %q }, %q, "2027-01-15T08:00:00Z")`, function, secret, signature, body)
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(body)) + "\n"
	w.Run([]resource.TestStep{{
		Config:            withoutKey + "\noutput \"verdicts\" { value = [" + call("verify_signature_base64", encoded) + ", " + call("verify_signature", body) + "] }",
		ConfigStateChecks: w.Then(func(s acc.State) { assert.Equal(t, `[true,false]`, s.Output("verdicts")) }),
	}}, acc.Functions)
}

func TestBadArgumentsAreNamed(t *testing.T) {
	w := acc.NewWorld(t)
	var steps []resource.TestStep
	for call, want := range map[string]string{
		`verify_signature(["whsec_!!"], {}, "", "2027-01-15T08:00:00Z")`:               "not whsec_ followed by base64",
		`verify_signature_base64(["whsec_b3RoZXI"], {}, "{}", "2027-01-15T08:00:00Z")`: "the body is not base64",
		`standard_secret("whsec_")`:                                      "the secret is empty",
		`sign(["whsec_b3RoZXI"], "id", "1800000000", "")`:                `"timestamp" parameter`,
		`sign(["whsec_b3RoZXI"], "two ids", "2027-01-15T08:00:00Z", "")`: "must be one word",
		`sign([], "id", "2027-01-15T08:00:00Z", "")`:                     "at least one secret",
	} {
		steps = append(steps, resource.TestStep{Config: withoutKey + "\noutput \"a\" { value = provider::sursa::" + call + " }", ExpectError: acc.Error(want)})
	}
	w.Run(steps, acc.Functions)
}
