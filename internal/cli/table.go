package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// table is rows that are printed in aligned columns.
type table struct {
	now   time.Time
	rows  [][]string // the first is the heading
	isBad []bool
}

func (a *App) newTable(now time.Time, headings ...string) *table {
	t := &table{now: now}
	t.add(false, headings...)
	return t
}

// add shows an empty cell as a dash, so that a script can split a line at its spaces.
func (t *table) add(isBad bool, cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(sursa.Printable(cell), "-")
	}
	t.rows, t.isBad = append(t.rows, cells), append(t.isBad, isBad)
}

func (t *table) time(at time.Time) string { return timeText(at) }

func (a *App) printTable(t *table) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, cells := range t.rows {
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // it writes to memory
	a.write(strings.TrimSuffix(aligned.String(), "\n"))
}

func shorten(text string, width int) string {
	if letters := []rune(text); len(letters) > width {
		return string(letters[:width-1]) + "…"
	}
	return text
}
