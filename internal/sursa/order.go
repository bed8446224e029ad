package sursa

import "slices"

// order works out in which order a list has the rows that a pager has read.
//
// If a cursor is an offset, each row that arrives pushes the others down by one. The next page then starts with
// rows that were read before, or even with the newcomers, which belong before all of those.
// So a row that comes again is an anchor: what follows it in its page is what follows it in the list.
type order struct {
	rows   []ID
	places map[ID]int // of every row that was read; notPlaced for a newcomer
}

const notPlaced = -1

// add takes the ids of a whole page, and tells which of them are read for the first time.
func (o *order) add(page []ID) (isNew []bool) {
	following := page
	for i, id := range slices.Backward(page) {
		if anchor, isPlaced := o.placeOf(id); isPlaced {
			o.cutAfter(anchor)
			following = page[i+1:]
			break
		}
	}
	for _, id := range page {
		_, wasRead := o.places[id]
		if !wasRead {
			o.places[id] = notPlaced
		}
		isNew = append(isNew, !wasRead)
	}
	for _, id := range following {
		o.places[id] = len(o.rows)
		o.rows = append(o.rows, id)
	}
	return isNew
}

// cutAfter forgets the places after an anchor. Rows that do belong there are about to come again.
func (o *order) cutAfter(anchor int) {
	for _, id := range o.rows[anchor+1:] {
		o.places[id] = notPlaced
	}
	o.rows = o.rows[:anchor+1]
}

func (o *order) placeOf(id ID) (place int, isPlaced bool) {
	place, wasRead := o.places[id]
	return place, wasRead && place != notPlaced
}
