package profile

import (
	"cmp"
	"compress/gzip"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields in pprof's profile.proto. Its own package costs every run of the program a third of a
// millisecond to start, so only the tests use that.
const (
	profileSampleType, profileSample, profileMapping, profileLocation = 1, 2, 3, 4
	profileFunction, profileString, profileDefaultType                = 5, 6, 14

	typeName, typeUnit                        = 1, 2
	sampleLocation, sampleValue, sampleLabel  = 1, 2, 3
	labelKey, labelText                       = 1, 2
	mappingID, mappingFile                    = 1, 5
	mappingHasFunctions                       = 7
	locationID, locationMapping, locationLine = 1, 2, 4
	lineFunction, lineNumber                  = 1, 2
	functionID, functionName, functionFile    = 1, 2, 4
)

// message is an encoded protocol buffer.
type message []byte

func (m message) number(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) nested(field protowire.Number, inner message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), inner)
}

// encoder adds each string, function and location to a profile when it is first named.
type encoder struct {
	profile              message
	strings              map[string]int64
	functions, locations map[place]int64 // a function's place has no line
}

func (b *builder) write(out io.Writer, gpu string) error {
	e := &encoder{strings: map[string]int64{}, functions: map[place]int64{}, locations: map[place]int64{}}
	e.text("") // must be the first
	for _, name := range valueNames {
		e.add(profileSampleType, message{}.number(typeName, e.text(name)).number(typeUnit, e.text("count")))
	}
	e.profile = e.profile.number(profileDefaultType, e.strings[valueNames[cycles]])
	e.add(profileMapping, message{}.number(mappingID, 1).number(mappingFile, e.text(gpu)).number(mappingHasFunctions, 1))
	for _, key := range b.order {
		sample := message{}.number(sampleLocation, e.location(key.place))
		for _, value := range b.samples[key] {
			sample = sample.number(sampleValue, value)
		}
		label := message{}.number(labelKey, e.text("state")).number(labelText, e.text(key.state))
		e.add(profileSample, sample.nested(sampleLabel, label))
	}
	compressed := gzip.NewWriter(out)
	_, err := compressed.Write(e.profile)
	return cmp.Or(err, compressed.Close())
}

func (e *encoder) add(field protowire.Number, m message) { e.profile = e.profile.nested(field, m) }

func (e *encoder) text(s string) int64 {
	if _, known := e.strings[s]; !known {
		e.strings[s] = int64(len(e.strings))
		e.add(profileString, message(s))
	}
	return e.strings[s]
}

func (e *encoder) location(at place) int64 {
	file := place{at.kernel, at.path, 0}
	if e.functions[file] == 0 {
		e.functions[file] = int64(len(e.functions) + 1)
		e.add(profileFunction, message{}.number(functionID, e.functions[file]).
			number(functionName, e.text(at.kernel.DisplayName())).number(functionFile, e.text(at.path)))
	}
	if e.locations[at] == 0 {
		e.locations[at] = int64(len(e.locations) + 1)
		line := message{}.number(lineFunction, e.functions[file]).number(lineNumber, int64(at.line))
		e.add(profileLocation, message{}.number(locationID, e.locations[at]).number(locationMapping, 1).nested(locationLine, line))
	}
	return e.locations[at]
}
