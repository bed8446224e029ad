package inventory

// firstRound equals Terraform's default parallelism. The last reader of that round asks for the list's first page instead
// of its own webhook, so the page arrives with the first reads, and the round has no more requests than Terraform has workers.
const firstRound = 10

// demand is what a reader knows when the pages so far lack its webhook.
type demand struct {
	rank   int  // the reader's webhook is the rank-th that was asked for
	asked  int  // webhooks asked for so far
	pages  int  // pages that have arrived
	hasHit bool // a page held a webhook that was asked for
}

// listChoice says what such a reader does. One that does not wait reads its webhook singly.
type listChoice struct{ fetchPage, waitForPage bool }

// choose weighs a page against single reads. A page takes about as long as a round of those,
// so readers wait only while the list shows signs of holding their webhooks.
func (d demand) choose() listChoice {
	if d.rank < firstRound {
		return listChoice{}
	}
	patience := 1 // in pages
	if d.hasHit {
		patience = 4 + d.asked/firstRound
	}
	return listChoice{fetchPage: true, waitForPage: d.pages < patience}
}
