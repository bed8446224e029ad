package plugin

import "context"

// leased gives a call a context that ends with the call's own, and has none of its values. Those are loggers, which nobody
// has asked for. The framework keeps every context until the provider stops, so they would make memory grow with the number of resources.
func leased[Request, Response any](ctx context.Context, req Request, call func(context.Context, Request) (Response, error)) (Response, error) {
	lease, end := context.WithCancel(context.Background())
	defer end()
	stopFollowing := context.AfterFunc(ctx, end)
	defer stopFollowing()
	return call(lease, req)
}
