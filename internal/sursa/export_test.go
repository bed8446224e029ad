package sursa

import "time"

func (c *Client) SetGrace(grace time.Duration) { c.grace = grace }
