package record

import (
	"strings"
	"testing"
)

func TestDemangle(t *testing.T) {
	long := strings.Repeat("x", 70)
	for entry, want := range map[string][2]string{
		"saxpy":                       {"", ""},
		"_Z":                          {"", ""},
		"_Z5saxpyifPKfPf":             {"saxpy(int, float, float const*, float*)", "saxpy"},
		"_ZN2ns4gemmILi16EfEEvPT0_":   {"void ns::gemm<16, float>(float*)", "ns::gemm<16, float>"},
		"_ZN12_GLOBAL__N_14scanEv":    {"(anonymous namespace)::scan()", "scan"},
		"_Z6reduceI70" + long + "Evv": {"void reduce<" + long + ">()", "reduce<...>"},

		"_ZN3cub2v36detail4scanI70" + long + "EEvv": {"void cub::v3::detail::scan<" + long + ">()", "cub::scan<...>"},

		"__nv_static_24__0a1b2c3d_7_fill_cu_main__Z4fillPi": {"fill(int*)", "fill"},
		"__nv_static_99__Z4fillPi":                          {"", ""},
	} {
		if full, short := Demangle(entry); [2]string{full, short} != want {
			t.Errorf("%s gives %q and %q, want %q", entry, full, short, want)
		}
	}
}
