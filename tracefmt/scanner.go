package tracefmt

// scanner reads numbers from text[at:end]. Past the end it gives zeros and sets bad, so callers check once.
type scanner struct {
	text    string
	at, end int
	bad     bool
}

func (s *scanner) byte() byte {
	if s.at >= s.end {
		s.bad = true
		return 0
	}
	s.at++
	return s.text[s.at-1]
}

func (s *scanner) uvarint() uint64 {
	var value uint64
	for shift := 0; shift < 64; shift += 7 {
		b := s.byte()
		value |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
	s.bad = true
	return 0
}

// delta reads a signed number, to be added modulo 2^64.
func (s *scanner) delta() uint64 {
	zigzag := s.uvarint()
	return zigzag>>1 ^ -(zigzag & 1)
}

// upTo reads a number that may not exceed limit.
func (s *scanner) upTo(limit int) int {
	value := s.uvarint()
	if limit < 0 || value > uint64(limit) {
		s.bad = true
		return 0
	}
	return int(value)
}

func (s *scanner) uint32() uint32 {
	value := s.uvarint()
	s.bad = s.bad || value>>32 != 0
	return uint32(value)
}

func (s *scanner) mask() uint32 {
	if s.end-s.at < 4 {
		s.bad = true
		return 0
	}
	s.at += 4
	return uint32At(s.text, s.at-4)
}

// span reads a length, and skips that many bytes.
func (s *scanner) span() (start, end int) {
	length := s.uvarint()
	if length > uint64(s.end-s.at) {
		s.bad, length = true, 0
	}
	s.at += int(length)
	return s.at - int(length), s.at
}

func uint32At(text string, at int) uint32 {
	b := text[at : at+4]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

func uint64At(text string, at int) uint64 {
	return uint64(uint32At(text, at)) | uint64(uint32At(text, at+4))<<32
}
