package recovery

// LimitDeliveries lowers the limit, which no test could reach quickly, until restore is called.
func LimitDeliveries(limit int) (restore func()) {
	before := maxDeliveries
	maxDeliveries = limit
	return func() { maxDeliveries = before }
}
