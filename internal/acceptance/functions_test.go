package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFunctions(t *testing.T) {
	needs(t, functions)
	p := newProject(t)
	p.connectTo(p.endpoint, "", "")
	// The expected values were computed with OpenSSL.
	p.config(`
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
}`).apply()
	assert.Equal(t, `"whsec_AN5s3pr7WaExcCfGYxUcJ/h1Hlpma5+Ei0pSumza+78="`, p.output("standard"))
	assert.JSONEq(t, `{
		"webhook-id": "evt_00000000000000000000000000000001", "webhook-timestamp": "1800000000",
		"webhook-signature": "v1,Xckz46bW2+recR6zewbRgZRNI33rmggkVhZiuQau5uY=",
		"x-kb-signature": "t=1800000000,v1=c8e87c32d6cf11960a5039badebac05365c78dc13e4b39b83617981aa303647c"}`, p.output("headers"))
	assert.Equal(t, `[true,true,false,false,false]`, p.output("verdicts"))

	output := p.config(`
output "a" { value = provider::sursa::verify_signature(["whsec_!!"], {}, "", "2027-01-15T08:00:00Z") }
output "b" { value = provider::sursa::standard_secret("whsec_") }
output "c" { value = provider::sursa::sign(["whsec_b3RoZXI"], "id", "1800000000", "") }
output "d" { value = provider::sursa::sign([], "id", "2027-01-15T08:00:00Z", "") }`).fails("plan")
	for _, want := range []string{"not whsec_ followed by base64", "the secret is empty", `"timestamp" parameter`, "at least one secret"} {
		assert.Contains(t, output, want)
	}
	assert.Empty(t, p.Requests())
}
