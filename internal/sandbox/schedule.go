package sandbox

import (
	"container/heap"
	"time"
)

// schedule is a heap of the webhooks that wait for a retry, soonest first.
type schedule []*webhook

func (h schedule) Len() int           { return len(h) }
func (h schedule) Less(i, j int) bool { return h[i].wakeAt.Before(h[j].wakeAt) }

func (h schedule) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].heapIndex = i
	h[j].heapIndex = j
}

func (h *schedule) Push(element any) {
	w := element.(*webhook)
	w.heapIndex = len(*h)
	*h = append(*h, w)
}

func (h *schedule) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	last.wakeAt = time.Time{}
	return last
}

// wakeAt has a webhook dispatched again at the given time.
func (s *Server) wakeAt(w *webhook, at time.Time) {
	if !w.wakeAt.IsZero() {
		heap.Remove(&s.waiting, w.heapIndex)
	}
	w.wakeAt = at
	heap.Push(&s.waiting, w)
	s.setAlarm()
}

// dispatchDue starts the attempts whose time has come.
func (s *Server) dispatchDue() {
	for len(s.waiting) > 0 && !s.waiting[0].wakeAt.After(s.now()) {
		s.dispatch(heap.Pop(&s.waiting).(*webhook))
	}
	s.setAlarm()
}

func (s *Server) setAlarm() {
	if s.alarm != nil {
		s.alarm.Stop()
	}
	if len(s.waiting) == 0 || s.lifetime.Err() != nil {
		return
	}
	s.alarm = time.AfterFunc(s.waiting[0].wakeAt.Sub(s.now()), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dispatchDue()
	})
}
