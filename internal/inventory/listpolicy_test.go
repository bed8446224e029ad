package inventory

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestListPolicy(t *testing.T) {
	single, prefetch, wait := listChoice{}, listChoice{fetchPage: true}, listChoice{fetchPage: true, waitForPage: true}
	for name, c := range map[string]struct {
		demand demand
		want   listChoice
	}{
		"a few webhooks never start the list":        {demand{rank: 9, asked: 9}, single},
		"the last of the first round starts it":      {demand{rank: 10, asked: 10}, wait},
		"the next round waits for the first page":    {demand{rank: 11, asked: 11}, wait},
		"but not for a second, if that held nothing": {demand{rank: 11, asked: 15, pages: 1}, prefetch},
		"a hit is worth more pages":                  {demand{rank: 11, asked: 20, pages: 5, hasHit: true}, wait},
		"though not for ever":                        {demand{rank: 11, asked: 20, pages: 6, hasHit: true}, prefetch},
		"and more of them in a large configuration":  {demand{rank: 200, asked: 200, pages: 20, hasHit: true}, wait},
	} {
		assert.Equal(t, c.want, c.demand.choose(), name)
	}
}
