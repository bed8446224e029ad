package attribute

// Map converts each element. It never returns nil, which Terraform would show as null instead of [].
func Map[From, To any](from []From, convert func(From) To) []To {
	converted := make([]To, len(from))
	for i, element := range from {
		converted[i] = convert(element)
	}
	return converted
}
