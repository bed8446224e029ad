package sursa

import "encoding/json"

// Nullable is a reply field for which null and absent mean different things.
type Nullable[T any] struct {
	Value   T
	Present bool // the reply has the field
	Set     bool // and it is not null
}

// UnmarshalJSON is only called for a field that is present.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error {
	n.Present = true
	n.Set = string(data) != "null"
	return json.Unmarshal(data, &n.Value)
}
