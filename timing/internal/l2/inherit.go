package l2

// Inherit takes over the lines of a cache with the same geometry.
func (c *Cache) Inherit(old *Cache) { c.tags = old.tags }
