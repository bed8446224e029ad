package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/fatih/color"

	"github.com/sursa/terraform-provider-sursa/internal/scrub"
)

// table is rows that are printed in aligned columns.
type table struct {
	now   time.Time  // zero for exact times
	rows  [][]string // the first is the heading
	isBad []bool
}

func (a *App) newTable(now time.Time, headings ...string) *table {
	t := &table{}
	if a.IsReadByPerson {
		t.now = now
	}
	t.add(false, headings...)
	return t
}

// add shows an empty cell as a dash, so that a script can split a line at its spaces.
func (t *table) add(isBad bool, cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(scrub.Printable(cell), "-")
	}
	t.rows = append(t.rows, cells)
	t.isBad = append(t.isBad, isBad)
}

func (t *table) time(at time.Time) string {
	if at.IsZero() || t.now.IsZero() {
		return timeText(at)
	}
	return humanize.RelTime(at, t.now, "ago", "from now")
}

func (a *App) printTable(t *table) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, cells := range t.rows {
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // it writes to memory
	lines := strings.Split(strings.TrimSuffix(aligned.String(), "\n"), "\n")
	lines[0] = a.paint(lines[0], color.Bold)
	for i, isBad := range t.isBad {
		if isBad {
			lines[i] = a.paint(lines[i], color.FgRed)
		}
	}
	a.write(strings.Join(lines, "\n"))
}

// paint comes after aligning, which would count its escape codes as text.
func (a *App) paint(text string, style color.Attribute) string {
	if !a.HasColour {
		return text
	}
	painter := color.New(style)
	painter.EnableColor()
	return painter.Sprint(text)
}

func shorten(text string, width int) string {
	if letters := []rune(text); len(letters) > width {
		return string(letters[:width-1]) + "…"
	}
	return text
}
