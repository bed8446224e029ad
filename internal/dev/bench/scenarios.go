package main

import (
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

type scenario struct {
	name             string
	webhooks, events int             // what Sursa has at the start; the first webhook's id is 1001
	laterWebhooks    int             // made after beforeAll, which puts ours on the list's last page
	laterEvents      int             // published after LAST_EVENT
	isLong           bool            // so it is timed once
	sandbox          sandbox.Options // for a rate limit

	// Configurations: ours, restapi's if it can do this, and Terraform's own floor.
	ours, peer, floor string
	files             map[string]string
	pagedFloor        string        // for a floor of another kind: a list that a bare client pages through
	roundTrips        time.Duration // or one that is worked out

	beforeAll, beforeEach, timed string // command lines
	expect                       string // in the timed command's output
	eachRound                    func(*contender)
	drive                        func(*contender, *exec.Cmd) (sample, error) // for a command that does not end by itself
}

const (
	apply       = "terraform apply -auto-approve"
	destroy     = "terraform destroy -auto-approve"
	planNothing = "terraform plan -detailed-exitcode"
	quickly     = " -parallelism=50"
)

func ourWebhooks(count int) string {
	return driver.RequiredProviders + fmt.Sprintf(`
resource "sursa_webhook" "w" {
  count       = %d
  url         = "https://hooks.example.com/${count.index}"
  description = "Webhook ${count.index}"
  events      = ["card.updated", "card.published"]
}`, count)
}

// peerWebhooks has the settings with which restapi plans clean and sends the fewest requests.
func peerWebhooks(count int) string {
	return fmt.Sprintf(`
provider "restapi" {
  uri                  = "ENDPOINT"
  headers              = { Authorization = "Bearer API_KEY" }
  write_returns_object = true
  update_method        = "PATCH"
}
resource "restapi_object" "w" {
  count                   = %d
  path                    = "/v1/webhooks"
  ignore_server_additions = true
  data = jsonencode({
    url         = "https://hooks.example.com/${count.index}"
    description = "Webhook ${count.index}"
    events      = ["card.updated", "card.published"]
  })
}`, count)
}

// floorWebhooks has the same inputs, and needs neither a provider's process nor a request.
func floorWebhooks(count int) string {
	return fmt.Sprintf(`
resource "terraform_data" "w" {
  count = %d
  input = {
    url         = "https://hooks.example.com/${count.index}"
    description = "Webhook ${count.index}"
    events      = toset(["card.updated", "card.published"])
  }
}`, count)
}

func among(name string, others int) string {
	if others > 0 {
		name += fmt.Sprintf(" among %d others", others)
	}
	return name
}

func noOpPlan(count, others int) scenario {
	return scenario{
		name: among(fmt.Sprintf("No-op plan, %d", count), others), laterWebhooks: others,
		ours: ourWebhooks(count), peer: peerWebhooks(count), floor: floorWebhooks(count),
		beforeAll: apply + quickly, timed: planNothing,
	}
}

func create(count, others int) scenario {
	return scenario{
		name: among(fmt.Sprintf("Apply, %d", count), others), webhooks: others, ours: ourWebhooks(count), peer: peerWebhooks(count),
		beforeEach: destroy + quickly, timed: apply, expect: fmt.Sprintf(" %d added", count),
	}
}

func remove(count int) scenario {
	return scenario{
		name: fmt.Sprintf("Destroy, %d", count), ours: ourWebhooks(count), peer: peerWebhooks(count),
		beforeEach: apply + quickly, timed: destroy, expect: fmt.Sprintf(" %d destroyed", count),
	}
}

// withRotations makes a resource per webhook, since Terraform takes quadratic time over references between counted resources.
func withRotations(count int, trigger string) string {
	config := driver.RequiredProviders + `variable "round" { default = "none" }`
	for i := range count {
		config += fmt.Sprintf(`
resource "sursa_webhook" "w%[1]d" {
  url    = "https://hooks.example.com/%[1]d"
  events = ["card.published"]
}
resource "sursa_webhook_secret_rotation" "r%[1]d" {
  webhook_id   = sursa_webhook.w%[1]d.id
  rotate_after = "90d"
  triggers     = { n = %[2]s }
}`, i, trigger)
	}
	return config
}

func rotate(count int) scenario {
	return scenario{
		name: fmt.Sprintf("Rotate, %d", count), ours: withRotations(count, "var.round"),
		beforeAll: apply + quickly, timed: apply, expect: fmt.Sprintf(" %d changed", count),
	}
}

func planImport(by, id string, count int) scenario {
	return scenario{
		name: fmt.Sprintf("Plan an import by %s, %d", by, count), webhooks: count, timed: "terraform plan", expect: fmt.Sprintf("%d to import, 0 to add, 0 to change", count),
		ours: driver.RequiredProviders + fmt.Sprintf(`
import {
  for_each = range(%[1]d)
  to       = sursa_webhook.w[each.value]
  id       = %[2]q
}
resource "sursa_webhook" "w" {
  count  = %[1]d
  url    = "https://theirs.example.com/${count.index}"
  events = ["card.published"]
}`, count, id),
	}
}

func query(count int) scenario {
	return scenario{
		name: fmt.Sprintf("Query, %d", count), webhooks: count, ours: driver.RequiredProviders,
		files: map[string]string{"main.tfquery.hcl": "list \"sursa_webhook\" \"all\" {\nprovider = sursa\ninclude_resource = true\nlimit = 10000\n}"},
		timed: "terraform query", expect: fmt.Sprintf("id=%d ", 1000+count),
	}
}

// evaluate times a plan whose one output must come to a given number.
func evaluate(name string, webhooks, events int, blocks, output string, want int) scenario {
	return scenario{
		name: name, webhooks: webhooks, events: events, timed: "terraform plan", expect: fmt.Sprintf("result = %d\n", want),
		ours: driver.RequiredProviders + blocks + "\noutput \"result\" { value = " + output + " }",
	}
}

func scenarios() []scenario {
	all := []scenario{
		noOpPlan(1, 0), noOpPlan(100, 0), noOpPlan(1000, 0), noOpPlan(1, 3000), noOpPlan(15, 3000), noOpPlan(100, 3000),
		{name: "No-op plan, 500 each with a rotation", ours: withRotations(500, "1"), beforeAll: apply + quickly, timed: planNothing},
		create(1, 0), create(100, 0), create(1, 3000), remove(1), remove(100), rotate(1), rotate(100),
	}
	for _, n := range []int{1, 1000} {
		all = append(all,
			planImport("id", "${1001 + each.value}", n), planImport("URL", "https://theirs.example.com/${each.value}", n), query(n),
			evaluate(fmt.Sprintf("`sursa_webhooks`, %d", n), n, 0, `data "sursa_webhooks" "d" {}`, "length(data.sursa_webhooks.d.webhooks)", n),
			evaluate(among("`sursa_webhook` by URL", n-1), n, 0, `data "sursa_webhook" "d" { url = "https://theirs.example.com/0" }`, "tonumber(data.sursa_webhook.d.id)", 1001))
	}
	all = append(all,
		evaluate("`sursa_webhook` by id", 1000, 0, `data "sursa_webhook" "d" { id = "1001" }`, "length(data.sursa_webhook.d.events)", 1),
		evaluate("`sursa_webhook_event`", 0, 10000, `data "sursa_webhook_event" "d" { id = "LAST_EVENT" }`, "data.sursa_webhook_event.d.org_id", 1))
	for _, n := range []int{1000, 10000} {
		all = append(all,
			evaluate(fmt.Sprintf("`sursa_webhook_events`, %d", n), 0, n, `data "sursa_webhook_events" "d" {}`, "length(data.sursa_webhook_events.d.events)", n),
			evaluate(fmt.Sprintf("`sursa_webhook_deliveries`, %d", n), 1, n, `data "sursa_webhook_deliveries" "d" { webhook_id = "1001" }`,
				"length(data.sursa_webhook_deliveries.d.deliveries)", n))
	}
	for _, function := range [][2]string{
		{"standard_secret", `"whsec_${base64encode("key ${i}")}"`},
		{"sign", `["whsec_a2V5"], "evt_${i}", "2027-01-01T00:00:00Z", "{}"`},
		{"verify_signature", `["whsec_a2V5"], { x-kb-signature = "t=1798761600,v1=${i}" }, "{}", "2027-01-01T00:00:00Z"`},
		{"verify_signature_base64", `["whsec_a2V5"], { x-kb-signature = "t=1798761600,v1=${i}" }, "e30=", "2027-01-01T00:00:00Z"`},
	} {
		for _, n := range []int{1, 1000} {
			calls := fmt.Sprintf("length([for i in range(%d) : provider::sursa::%s(%s)])", n, function[0], function[1])
			all = append(all, evaluate(fmt.Sprintf("`%s`, %d", function[0], n), 0, 0, "", calls, n))
		}
	}
	return slices.Concat(all, confirmScenarios(), recoveryScenarios(), forwardScenarios(), rateLimitedScenarios())
}
