# Says what a plan does to signing secrets. The provider's own warnings are not in plan JSON.
package main

changes(type) := [resource |
	some resource in input.resource_changes
	resource.mode == "managed"
	resource.type == type
]

rotations := changes("sursa_webhook_secret_rotation")

# An imported rotation has no secret yet. If it keeps Sursa's date, it takes the secret that it is given.
adopting contains resource.address if {
	some resource in rotations
	resource.change.before.status == "imported"
	resource.change.after.rotated_at
}

# Only Sursa can date a new secret. This includes a plan whose unknown inputs may rotate.
rotating contains resource.address if {
	some resource in rotations
	resource.change.after_unknown.rotated_at
}

revoking contains resource.address if {
	some resource in changes("sursa_webhook_secret_revocation")
	"create" in resource.change.actions
}

# These revocations wait for a confirmation, and their webhook has one.
confirmed contains revocation.address if {
	some revocation in changes("sursa_webhook_secret_revocation")
	some confirmation in changes("sursa_webhook_secret_confirmation")
	confirmation.change.after.webhook_id == revocation.change.after.webhook_id
	every block in blocks(revocation) {
		some dependency in block.depends_on
		startswith(dependency, concat(".", [confirmation.type, confirmation.name]))
	}
}

# The resource blocks of that type and name, in any module.
blocks(resource) := [block |
	walk(input.configuration, [_, block])
	block.type == resource.type
	block.name == resource.name
]

# With no overlap, the secret that receivers hold stops signing at once.
revoking contains resource.address if {
	some resource in rotations
	resource.address in rotating
	object.get(resource.change.after, "overlap_hours", 0) == 0
}

# An overlap that is still open ends with the next rotation, or when overlap_hours becomes 0.
revoking contains resource.address if {
	some resource in rotations
	resource.change.before.previous_secret_expires_at != null
	ends_overlap(resource)
}

ends_overlap(resource) if resource.address in rotating

ends_overlap(resource) if resource.change.after.overlap_hours == 0

warn contains sprintf("%s adopts a secret", [address]) if some address in adopting

warn contains sprintf("%s rotates a secret", [address]) if some address in rotating

warn contains sprintf("%s revokes a secret", [address]) if some address in revoking
