package worker

import "time"

// SetTimeout is for use between calls. Zero is the usual time.
func (c *Client) SetTimeout(timeout time.Duration) { c.settings.Timeout = timeout }
