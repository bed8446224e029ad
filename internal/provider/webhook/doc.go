// Package webhook is the sursa_webhook resource, its list resource and its data sources.
//
// To add an attribute:
//
//  1. Teach the sandbox the field, in internal/sandbox/webhooks.go.
//  2. Add it to Settings, Differences and With in internal/sursa/settings.go.
//  3. Add it here: to schema.go, to reportedModel and its conversions in model.go, and to reportedAttributes in datasource.go.
//  4. Write an acceptance test that asserts what the sandbox saw. Each step also checks that the next plan is empty.
//  5. Run make generate, and add a line to CHANGELOG.md.
//
// A new attribute needs no state upgrader. Renaming or retyping one does.
package webhook
