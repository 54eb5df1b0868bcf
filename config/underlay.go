package config

// Entry is a setting that a topology file gives, and where. One whose Key ends
// in a dot only says where the part with that prefix stands.
type Entry struct {
	Key, Value string
	Spelt      string // the key, as the file has it
	Where      string
}

// Underlay adds entries below all other layers. Call it before any is read; again does no harm.
func (c *Config) Underlay(entries []Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range entries {
		key, from := canonical(e.Key), origin{key: e.Spelt, where: e.Where}
		if key[len(key)-1] == '.' {
			c.parts[key] = e.Where
			continue
		}
		c.layers.SetDefault(key, e.Value)
		if _, given := c.origins[key]; !given {
			c.origins[key] = from
		}
	}
}

// spell returns a key that is not set, for a fault. In a part of a topology file, it is spelt as it would be there.
func (s Scope) spell(key Key) string {
	if where := s.config.parts[canonical(s.prefixes[0])]; where != "" && !key.Unprefixed {
		return where + ": " + key.Name
	}
	return key.Under(s.prefixes[0])
}
