package inventory

// singleReads is how many webhooks are read one by one before the list is worth starting.
// It equals Terraform's default parallelism, so the first page arrives with the first reads.
const singleReads = 10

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
	if d.rank < singleReads {
		return listChoice{}
	}
	patience := 1
	if d.hasHit {
		patience = 4 + d.asked/singleReads
	}
	return listChoice{fetchPage: true, waitForPage: d.rank > singleReads && d.pages < patience}
}
