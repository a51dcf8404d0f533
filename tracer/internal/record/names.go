package record

import (
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	// maxNameBits bounds a demangled name, which can grow exponentially with the mangled one, at 64 KiB.
	maxNameBits = 16
	// maxShortName is the length beyond which a short name loses its template arguments and inner namespaces.
	maxShortName = 60
)

// Demangle returns the C++ declaration of an entry, and a short form of it for reports. Both are "" if the name is
// not mangled.
func Demangle(entry string) (full, short string) {
	entry = withoutFilePrefix(entry)
	full, err := demangle.ToString(entry, demangle.NoRust, demangle.MaxLength(maxNameBits))
	if err != nil {
		return "", ""
	}
	short = demangle.Filter(entry, demangle.NoRust, demangle.NoParams, demangle.MaxLength(maxNameBits))
	if short = withoutAnonymous(short); len(short) <= maxShortName {
		return full, short
	}
	bare := withoutAnonymous(demangle.Filter(entry,
		demangle.NoRust, demangle.NoParams, demangle.NoTemplateParams, demangle.MaxLength(maxNameBits)))
	if bare != short {
		bare += "<...>"
	}
	return full, withoutInnerScopes(bare)
}

// withoutFilePrefix drops what separate compilation puts before a static kernel's name: __nv_static_N_, N characters
// that identify the file, and _.
func withoutFilePrefix(entry string) string {
	rest, isStatic := strings.CutPrefix(entry, "__nv_static_")
	digits, rest, _ := strings.Cut(rest, "_")
	length, err := strconv.Atoi(digits)
	if !isStatic || err != nil || length < 0 || length >= len(rest) {
		return entry
	}
	return rest[length+1:]
}

// withoutInnerScopes keeps a library's name and the kernel's. Between them CUB and Thrust put their version and more.
func withoutInnerScopes(name string) string {
	scopes := strings.Split(name, "::")
	if len(scopes) <= 2 {
		return name
	}
	return scopes[0] + "::" + scopes[len(scopes)-1]
}

func withoutAnonymous(name string) string {
	return strings.ReplaceAll(name, "(anonymous namespace)::", "")
}
