// Package forward posts the feed's events to a receiver, in order: past ones ([Replay]) and new ones ([Listener]).
//
// Both share one reader of the feed, whose [Position] keeps their promise: they skip no event in silence,
// and going on as they say repeats none that was accepted.
package forward
