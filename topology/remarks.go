package topology

// CountWith is Count with an example, such as a fault. The run reports the first few.
func (c *Context) CountWith(tally *Tally, example string) { c.env.Count(tally, 1, example) }

// Print writes whole lines to the run's console. They are no results, so
// --verify neither checks nor repeats them, and a failure to write is passed over.
func (c *Context) Print(lines []byte) {
	if c.env.Stdout != nil {
		_, _ = c.env.Stdout.Write(lines)
	}
}
