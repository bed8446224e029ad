# While nobody watches, a secret may only rotate on schedule, and a webhook keeps sending what it sent.
package nightly

import data.main

deny contains "the input is not a plan, so nothing was checked" if not input.format_version

deny contains sprintf("%s, so a person must apply it", [reason]) if some reason in reasons

reasons contains sprintf("%s revokes a secret without a confirmation", [address]) if some address in (main.revoking - main.confirmed)

reasons contains sprintf("%s adopts a secret", [address]) if some address in main.adopting

reasons contains sprintf("%s is new, or may rotate before it is due", [resource.address]) if {
	some resource in main.rotations
	resource.address in main.rotating
	not resource.change.before.status == "due"
}

reasons contains sprintf("%s changes its %s", [resource.address, setting]) if {
	some resource in main.changes("sursa_webhook")
	some setting in ["url", "events", "payload"]
	object.get(resource.change.after, setting, "unknown") != resource.change.before[setting]
}

reasons contains sprintf("%s is new", [resource.address]) if {
	some resource in main.changes("sursa_webhook")
	"create" in resource.change.actions
}

# A removed block forgets, and state may hold the only copy of a secret.
reasons contains sprintf("%s is %s", [resource.address, fate]) if {
	some resource in array.concat(main.changes("sursa_webhook"), main.rotations)
	some action, fate in {"delete": "destroyed", "forget": "removed from state"}
	action in resource.change.actions
}

reasons contains sprintf("%s is invoked", [invocation.address]) if some invocation in input.action_invocations
