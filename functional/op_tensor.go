package functional

func (b *builder) tensorCopy(*bulk) { b.refuse("tensor copies are not supported") }
