package voipstream

// prefetch starts to bring three values into the cache. Plain loads gain nothing, since the processor waits for those.
//
//go:noescape
func prefetch(time *int64, first, last *float64)
