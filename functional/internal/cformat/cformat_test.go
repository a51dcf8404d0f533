package cformat

import (
	"math"
	"strings"
	"testing"
)

// list gives every address the text "global".
type list []uint64

func (l *list) Next(bytes int) uint64 {
	next := (*l)[0]
	*l = (*l)[1:]
	return next << (64 - 8*bytes) >> (64 - 8*bytes)
}

func (*list) Text(_ uint64, _, limit int) string { return "global"[:min(uint(limit), 6)] }

func integers(values ...int64) (l list) {
	for _, v := range values {
		l = append(l, uint64(v))
	}
	return l
}

func floats(values ...float64) (l list) {
	for _, v := range values {
		l = append(l, math.Float64bits(v))
	}
	return l
}

func TestFormat(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		format    string
		arguments list
		want      string
	}{
		// An H100 printed these.
		{"[%6d] [%-6d] [%+06d] [%x] [%#X] [%o] [%hd]", integers(-42, -42, 42, -42, 48879, 8, -3),
			"[   -42] [-42   ] [+00042] [ffffffd6] [0XBEEF] [10] [-3]"},
		{"%c %lld %llu %ld", integers('q', -42<<33, -1, -5), "q -360777252864 18446744073709551615 -5"},
		{"%f %.2f [%9.3f] %e %.3E", floats(3.140625, 3.140625, -3.140625, 3.140625e10, 1e-7),
			"3.140625 3.14 [   -3.141] 3.140625e+10 1.000E-07"},
		{"%g %g %g %G %.0g %.10g %g %g", floats(1e5, 1e6, 1e-4, 1e-5, 15, 0.1, math.Copysign(0, -1), 3.140625),
			"100000 1e+06 0.0001 1E-05 2e+01 0.1 -0 3.14062"},
		{"%a %A %.2a %a %a %#.0a %12.1a", floats(1.5, 255, 1.999, 0, 5e-324, 1, -0.1),
			"0x1.8p+0 0X1.FEP+7 0x2.00p+0 0x0p+0 0x0.0000000000001p-1022 0x1.p+0    -0x1.ap-4"},
		{"%F %e %g %05f|%+f", floats(inf, -inf, math.Copysign(math.NaN(), -1), inf, inf), "INF -inf -nan   inf|+inf"},
		{"%#.0f %#g %.0e", floats(1, 1, 25), "1. 1.00000 2e+01"},
		{"%#o %#x %.0d|% d %+u %08.3d %#o", integers(8, 0, 0, 5, 5, 5, 0), "010 0 | 5 5      005 0"},
		{"[%8s] [%-8s] [%.3s] %s|%8s|%.2s", integers(1, 1, 1, 0, 0, 0), "[  global] [global  ] [glo] (null)|  (null)|"},
		{"%p %p %6p|%-8p|", integers(0x1234, 0, 255, 0), "0x1234 (nil)   0xff|(nil)   |"},
		{"%*d|%*d|%5c|%c%lc", integers(5, 1, -5, 1, 'a', 0x141, 65), "    1|1    |    a|AA"},
		{"%y %d %5%|%'d %1$d 100%% abc%", integers(1), "%y 1 %|%'d %1$d 100% abc%"},
		// CUDA lacks these, which follow C.
		{"%hhd %zu %.*d %d", integers(200, 1<<40, 3, 7, math.MinInt32), "-56 1099511627776 007 -2147483648"},
	} {
		if got, err := Format(c.format, 8, &c.arguments); got != c.want || err != nil || len(c.arguments) > 0 {
			t.Errorf("%q gives %q, %v with %d arguments left, want %q", c.format, got, err, len(c.arguments), c.want)
		}
	}
}

func TestRefusesAbsurdWidths(t *testing.T) {
	for _, format := range []string{"%99999999999999999999999d", "%.2000000f", "%*d"} {
		arguments := integers(math.MinInt32, 0)
		if _, err := Format(format, 8, &arguments); err == nil || !strings.Contains(err.Error(), "too wide") {
			t.Errorf("%s: %v", format, err)
		}
	}
}
