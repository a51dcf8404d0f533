package launchfile

import (
	"encoding/binary"
	"encoding/hex"
	"strings"
	"testing"
)

const mapParam = ".align 64 .b8 p[128]"

func loadArgument(t *testing.T, param, arg string) (*File, error) {
	t.Helper()
	return load(t, launchFile(`"data": {"type": "f64", "count": 64}`, plainLaunch+`, "args": [`+arg+`]`),
		map[string]string{"case/k.ptx": module(".param " + param)})
}

func TestArguments(t *testing.T) {
	for _, c := range []struct{ param, arg, want string }{
		{".u32 p", "-2", "feffffff"},
		{".u32 p", "1e3", "e8030000"},
		{".u8 p", "255", "ff"},
		{".u64 p", "18446744073709551615", "ffffffffffffffff"},
		{".s64 p", "-9223372036854775808", "0000000000000080"},
		{".f32 p", "2", "00000040"},
		{".b32 p", "2", "02000000"},
		{".b32 p", "2.0", "00000040"},
		{".b64 p", "2e0", "0000000000000040"},
		{".align 2 .b8 p[2]", `{"f16": 1.5}`, "003e"},
		{".u64 p", `"data"`, "ADDRESS"},
		{".align 8 .b8 p[32]", `{"struct": [{"u8": 1}, {"struct": [{"s32": 4}, {"u8": 2}]}, {"u8": 3}, "data"]}`,
			"01000000 04000000 02000000 03000000 ADDRESS 0000000000000000"},
		{mapParam, `{"tensormap": {"buffer": "data", "dims": [300, 4294967296, 2], "strides": [2400, 137438953488],
			"box": [8, 256, 1], "swizzle": 64}}`,
			"ADDRESS a0440000 96000000 01000000 00000000 00000000 20000000 2b010000 ffffffff 01000000 00000000" +
				"00000000 000000 07ff000000" + strings.Repeat("00", 68)},
	} {
		file, err := loadArgument(t, c.param, c.arg)
		if err != nil {
			t.Error(err)
			continue
		}
		address := hex.EncodeToString(binary.LittleEndian.AppendUint64(nil, file.Buffers[0].address))
		want := strings.NewReplacer("ADDRESS", address, " ", "").Replace(c.want)
		if got := hex.EncodeToString(file.Launches[0].Params); got != want {
			t.Errorf("%s as %s:\ngot  %s\nwant %s", c.arg, c.param, got, want)
		}
	}
}

func TestAddressesHaveTheModulesWidth(t *testing.T) {
	narrow := strings.Replace(module(".param .u32 p, .param .u32 q"), "size 64", "size 32", 1)
	file := mustLoad(t,
		launchFile(`"x": {"type": "u8", "count": 99}`, plainLaunch+`, "args": ["x", {"buffer": "x", "offset": 64}]`),
		map[string]string{"case/k.ptx": narrow})
	address := file.Buffers[0].address
	if got, want := binary.LittleEndian.Uint64(file.Launches[0].Params), address|(address+64)<<32; got != want {
		t.Errorf("the parameters are %#x, want %#x", got, want)
	}
}

func TestUnfitArguments(t *testing.T) {
	tensorMap := func(keys string) string { return `{"tensormap": {"buffer": "data", ` + keys + `}}` }
	for _, c := range []struct{ param, arg, want string }{
		{".u64 p", `"dta"`, `launch.json:3: launches[0].args[0]: no buffer is named "dta" (did you mean "data"?)`},
		{".u32 p", `"data"`, "the argument has 8 bytes, and the parameter p has 4"},
		{".u64 p", `{"u32": 1}`, "the argument has 4 bytes, and the parameter p has 8"},
		{".u32 p", "2.5", "expected a whole number"},
		{".u32 p", "4294967296", "does not fit in 32 bits"},
		{".s32 p", "-2147483649", "does not fit in 32 bits"},
		{".u32 p", "true", "expected a buffer's name, a number or an object"},
		{".u32 p", "{}", "expected one key"},
		{".u32 p", `{"i32": 1}`, `unknown key "i32" (did you mean`},
		{".align 2 .b8 p[2]", "1.5", "name the type"},
		{".align 4 .b8 p[4]", `{"struct": [1]}`, "args[0].struct[0]: a number in a struct names its type"},
		{".align 4 .b8 p[4]", `{"struct": ["data"]}`, "the argument has 8 bytes"},
		{mapParam, tensorMap(`"dims": [8, 8], "box": [8, 8]`), "2 dimensions need 1 strides, not 0"},
		{mapParam, tensorMap(`"dims": [8, 8], "strides": [72], "box": [8, 8]`), "a multiple of 16 bytes"},
		{mapParam, tensorMap(`"dims": [8], "box": [3]`), "makes 24 bytes"},
		{mapParam, tensorMap(`"dims": [8], "box": [257]`), "from 1 to 256, not 257"},
		{mapParam, tensorMap(`"dims": [8], "box": [8], "swizzle": 32`), "more than the swizzle's 32"},
		{mapParam, tensorMap(`"dims": [8], "box": [8], "swizzle": 3`), "expected 0, 32, 64 or 128"},
		{mapParam, tensorMap(`"dims": [], "box": []`), "expected 1 to 5 sizes"},
	} {
		_, err := loadArgument(t, c.param, c.arg)
		expectError(t, err, c.want)
	}
}
