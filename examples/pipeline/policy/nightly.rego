# While nobody watches, a secret may only rotate on schedule, and a webhook keeps sending what it sent.
package nightly

import data.main

deny contains sprintf("%s revokes a secret, so a person must apply it", [address]) if some address in main.revoking

deny contains sprintf("%s adopts a secret, so a person must apply it", [address]) if some address in main.adopting

deny contains sprintf("%s is new, or may rotate before it is due, so a person must apply it", [resource.address]) if {
	some resource in main.rotations
	resource.address in main.rotating
	not resource.change.before.status == "due"
}

deny contains sprintf("%s changes its %s, so a person must apply it", [resource.address, setting]) if {
	some resource in main.changes("sursa_webhook")
	some setting in ["url", "events", "payload"]
	object.get(resource.change.after, setting, "unknown") != resource.change.before[setting]
}

deny contains sprintf("%s is destroyed, so a person must apply it", [resource.address]) if {
	some resource in array.concat(main.changes("sursa_webhook"), main.rotations)
	"delete" in resource.change.actions
}
