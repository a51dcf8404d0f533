package functional

func (b *builder) tensorCopy(*bulk) { b.refuse("tensor copies are not supported") }

func editTensorMap(b *builder) { b.refuse("tensor maps are not supported") }
