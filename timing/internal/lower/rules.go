package lower

// The rules follow what ptxas 13 emits for sm_90, along each expansion's fast path. See rule for the notation.

const (
	// reciprocal32 makes a fixed-point reciprocal of the divisor, and estimate32 a quotient and remainder from it.
	reciprocal32 = "MUFU.RCP IADD3 F2I IADD3(b) MOV() IMAD(32) IMAD.HI(412) "
	estimate32   = "IMAD.HI(1a) IADD3 IMAD(1ab) ISETP(1b) @IADD3(12b) "
	divide32     = "I2F(b) " + reciprocal32 + estimate32
	signed32     = "IABS(a) IABS(b) IABS(b) I2F " + reciprocal32 + estimate32
	// divide64 is the assembler's subroutine. Compilers test first whether 32 bits suffice.
	divide64 = "MOV*2 CALL I2F(b) MUFU.RCP IADD3 F2I " + refine64 + refine64 +
		"IMAD.HI(2a) IMAD.WIDE IMAD(3) IMAD.HI(2) IMAD.HI(5) IADD3(23) IADD3.X(2) IMAD.WIDE(2b) IADD3.X(23) IMAD(2) " +
		"IADD3(3a) IMAD(23) ISETP(2) IADD3.X(2) IADD3(4) ISETP(23) IADD3.X(23) SEL(23) SEL(23) IADD3(2) ISETP(3) " +
		"ISETP(b) IADD3.X(34) ISETP(35) ISETP(3) SEL(26) SEL(34) SEL(23) SEL(24) "
	refine64 = "IMAD.WIDE(1b) IMAD IADD3(2) IMAD(2) IMAD.HI(2) IADD3.X(2) MOV(2) IMAD(2) IMAD.WIDE(23) IMAD.HI(4) " +
		"IMAD.HI(2) IADD3.X(2) IADD3(25) IADD3.X(12) "
	negate64   = "IADD3.CC ISETP(a) IADD3.X(2) SEL(23) SEL(23) "
	return64   = "MOV() RET() MOV(3) MOV(4)"
	saturate32 = " PLOP3 PLOP3(2) SEL(23) SEL(12)"
)

var integerRules = []rule{
	{"add|sub s32 sat", "IADD3" + saturate32},
	{"add|sub|addc|subc|neg i64", "IADD3.CC IADD3.X(s1)"},
	{"add|sub i32 cc", "IADD3.CC"},
	{"add|sub|neg i16|i32|s16x2|u16x2", "IADD3"},
	{"addc|subc", "IADD3.X"},
	{"mul|mad|madc i64 hi", "IMAD.WIDE IMAD.WIDE(s1) IMAD.WIDE(s) IADD3.CC(12) MOV(3) IADD3.X(24) IMAD.WIDE(s12)"},
	{"mul|mad|madc i64", "IMAD IMAD.WIDE(s) IMAD(s2) IADD3(12)"},
	{"mad s32 sat", "IMAD.HI IADD3(1c)" + saturate32},
	{"mul|mad i32 wide", "IMAD.WIDE"},
	{"mul|mad|madc i32 hi", "IMAD.HI"},
	{"madc i32", "IMAD(ab) IADD3.X(1s)"},
	{"mul|mad i32", "IMAD"},
	{"mul|mad i16 hi", "PRMT(a) PRMT(b) IMAD(12s) SHF"},
	{"mul|mad i16", "PRMT(a) IMAD(1s)"},
	{"mul24|mad24 hi", "SGXT(a) SGXT(b) IMAD.WIDE(12s) SHF PRMT"},
	{"mul24|mad24", "SGXT(a) SGXT(b) IMAD(12s)"},
	{"sad i64", "ISETP IADD3(s)*2 ISETP(3) IADD3.X(3)*2 SEL(3)*2 IADD3(2c) IADD3.X(12)"},
	{"sad", "VABSDIFF"},
	{"div|rem s64", negate64 + negate64 + divide64 + negate64 + return64},
	{"div|rem i64", divide64 + return64},
	{"div u32|u16", divide32 + "@IADD3(25) ISETP(2b) @IADD3(12) ISETP(b) @LOP3(12)"},
	{"rem u32|u16", divide32 + "ISETP(1b) @IADD3(12b) ISETP(b) @LOP3(12)"},
	{"div s32|s16", signed32 + "@IADD3(25) ISETP(2) @IADD3(12) LOP3(ab) ISETP @IADD3(13) ISETP(b) @LOP3(12)"},
	{"rem s32|s16", signed32 + "ISETP @IADD3(12) ISETP(a) @IADD3(12) ISETP(b) @LOP3(12)"},
	{"abs i64", negate64},
	{"abs i16|i32", "IABS"},
	{"min|max i64", "ISETP ISETP(s1) SEL(s1) SEL(s2)"},
	{"min|max i16|i32|s16x2|u16x2", "VIMNMX"},
	{"popc i64", "POPC POPC(a) IADD3(12)"},
	{"popc", "POPC"},
	{"clz|bfind i64", "ISETP SEL(1a) FLO IADD3 @IADD3(41)"},
	{"clz", "FLO IADD3"},
	{"bfind", "FLO"},
	{"brev i64", "BREV BREV(a) MOV(12)"},
	{"brev", "BREV"},
	{"fns", "ISETP SHF(s) LOP3 PRMT POPC ISETP @SHF(13) POPC ISETP @SHF(13) POPC ISETP @SHF(13) IADD3(2)*12 SEL(2)*12"},
	{"bfe i64", "SHF(s)*4 IADD3(2)*2 LOP3(24)*2"},
	{"bfe", "PRMT(b) PRMT(c) SHF(a2) SGXT(12)"},
	{"bfi i64", "SHF(s)*2 IADD3(2)*2 LOP3(2)*2 SHF(2)*4 LOP3(s2)*2"},
	{"bfi", "PRMT(c) PRMT(d) SHF(a2) BMSK(23) LOP3(b12)"},
	{"szext", "SGXT"},
	{"bmsk", "BMSK"},
	{"dp4a|dp2a", "IDP"},
	{"and|or|xor|not pred", "PLOP3"},
	{"and|or|xor|not i64", "LOP3 LOP3(s)"},
	{"and|or|xor|not|lop3", "LOP3"},
	{"cnot", "ISETP SEL"},
	{"shl|shr i64", "SHF SHF(s)"},
	{"shr i16", "PRMT(a) SHF(1b)"},
	{"shl", "SHF.L"},
	{"shr|shf", "SHF"},
	{"prmt", "PRMT"},
	{"setp i64", "ISETP ISETP.EX(s1)"},
	{"setp i16", "PRMT(a) ISETP(1s)"},
	{"setp i32", "ISETP"},
	{"set from.i64", "ISETP ISETP.EX(s1) SEL"},
	{"set from.i16|from.i32", "ISETP SEL"},
	{"selp i64|f64", "SEL SEL(s)"},
	{"selp", "SEL"},
	{"slct i64|f64", "ISETP(c) SEL(ab1) SEL(ab2)"},
	{"slct", "ISETP(c) SEL(ab1)"},
}

var floatRules = []rule{
	{"add|sub|neg|abs f32", "FADD"},
	{"mul f32", "FMUL"},
	{"fma|mad f32", "FFMA"},
	{"min|max f32", "FMNMX"},
	{"add|sub|neg|abs f64", "DADD"},
	{"mul f64", "DMUL"},
	{"fma|mad f64", "DFMA"},
	{"min|max f64", "DSETP MOV(a) FSEL(s2) SEL(s3) @LOP3(42)"},
	{"add|sub|neg|abs half", "HADD2"},
	{"mul half", "HMUL2"},
	{"fma half", "HFMA2"},
	{"min|max half", "HMNMX2"},
	{"setp f32", "FSETP"},
	{"setp f64", "DSETP"},
	{"setp half", "HSETP2"},
	{"set from.f32", "FSETP SEL"},
	{"set from.f64", "DSETP SEL"},
	{"set from.half", "HSET2"},
	{"testp f64", "LOP3 ISETP ISETP"},
	{"testp", "LOP3 ISETP"},
	{"copysign", "LOP3"},
	{"div f32 approx ftz", "MUFU.RCP(b) FMUL(a1)"},
	{"div f32 approx", "FSETP(b) @FMUL(1b) MUFU.RCP @FMUL(3a) FMUL(12)"},
	{"div f32 full ftz", "FSETP(b) @FMUL(1b) MUFU.RCP @FMUL(3a) FMUL(12)"},
	{"div f32 full", "FSETP(b) FSETP(b) @FMUL(2b) @FMUL(21) MUFU.RCP @FMUL(5a) @FMUL(51) FMUL(13)"},
	{"div f32", "BSSY() MUFU.RCP(b) FCHK(s) FFMA(2b) FFMA(13) FFMA(1a) FFMA(1s) FFMA(123) @BRA.FAST(6) BSYNC"},
	{"div f64", "BSSY() MUFU.RCP64H(b) MOV() FSETP(a) DFMA(23b) DFMA*4 DMUL(1a) DFMA(1s) DFMA(123) " +
		"FFMA(1b) FSETP @BRA.FAST(1) BSYNC"},
	{"rcp f32 approx ftz", "MUFU.RCP"},
	{"rcp f32 approx", "FSETP FSETP(a) FSEL(2) FSEL(12) FMUL(1a) MUFU.RCP FMUL(13)"},
	{"rcp f32", "BSSY() IADD3(a) LOP3 ISETP @BRA.FAST(1) MUFU.RCP(a) FFMA(1a) FADD FFMA(13) BSYNC"},
	{"rcp|rsqrt f64 approx ftz", "MOV() MUFU.RCP64H(a)"},
	{"rcp f64", "BSSY() IADD3(a) FSETP MUFU.RCP64H(a) DFMA(1a) DFMA*4 @BRA.FAST(7) BSYNC"},
	{"sqrt f32 approx ftz", "MUFU.SQRT"},
	{"sqrt f32 approx", "FSETP @FMUL(1a) MUFU.SQRT @FMUL(31)"},
	{"sqrt f32", "BSSY() IADD3(a) MUFU.RSQ(a) ISETP(2) @BRA.FAST(1) FMUL(3a) FMUL(4) FFMA(2a) FFMA(123) BSYNC"},
	{"sqrt f64", "BSSY() MOV()*3 IADD3(a)*2 MUFU.RSQ64H(a) ISETP(2) DMUL(2) DFMA(1a) DFMA DMUL(2) DFMA(12) DMUL(1a) " +
		"DFMA DFMA @BRA.FAST(9) BSYNC"},
	{"rsqrt f32 ftz", "MUFU.RSQ"},
	{"rsqrt f32", "FSETP @FMUL(1a) MUFU.RSQ @FMUL(31)"},
	{"rsqrt f64", "BSSY() MOV()*3 IADD3(a) ISETP MUFU.RSQ64H(a) DMUL DFMA DFMA DMUL(2) DFMA(12) @BRA.FAST(7) BSYNC"},
	{"sin", "FMUL MUFU.SIN"},
	{"cos", "FMUL MUFU.COS"},
	{"lg2 ftz", "MUFU.LG2"},
	{"lg2", "FSETP @FMUL(1a) MUFU.LG2 @FADD(31)"},
	{"ex2 f16x2|bf16x2", "MUFU.EX2 MUFU.EX2(a) PRMT(12)"},
	{"ex2 ftz|half", "MUFU.EX2"},
	{"ex2", "FSETP @FMUL(1a) MUFU.EX2 @FMUL(31)"},
	{"tanh f16x2|bf16x2", "MUFU.TANH MUFU.TANH(a) PRMT(12)"},
	{"tanh", "MUFU.TANH"},
}

const (
	integers     = "i8|i16|i32|i64"
	fromIntegers = "from.i8|from.i16|from.i32|from.i64"
)

// Conversions that only drop bits are copies, and never come here.
var conversionRules = []rule{
	{"cvt pack", "I2IP"},
	{"cvt sat " + integers + " from.i64", "SHF ISETP(a) LOP3(2) SEL(12) ISETP SEL"},
	{"cvt sat " + integers + " " + fromIntegers, "I2I LOP3"},
	{"cvt i64 from.i32", "SHF"},
	{"cvt i64 " + fromIntegers, "PRMT SHF"},
	{"cvt " + integers + " " + fromIntegers, "PRMT"},
	{"cvt " + integers, "F2I"},
	{"cvt f32 from.i32 before.86", "I2F"},
	{"cvt f32 from.i32 rn|rz", "I2FP"},
	{"cvt " + fromIntegers, "I2F"},
	{"cvt rni|rzi|rmi|rpi", "FRND"},
	{"cvt f64 from.f64", "DADD"},
	{"cvt f64", "F2F"},
	{"cvt from.f64", "F2F"},
	{"cvt f32 from.f32", "FADD"},
	{"cvt f32 from.f16", "HADD2.F32"},
	{"cvt f32 from.bf16", "SHF.L"},
	{"cvt tf32 rna", "FSETP @IADD3(1a) LOP3"},
	{"cvt rm|rp|before.80", "F2F"},
	{"cvt", "F2FP"},
}

// Hopper has hardware for none of these but vabsdiff4. The others unpack, compute and pack.
var videoRules = []rule{
	{"vadd|vsub|vmad sat", "PRMT(a) PRMT(b) SHF(2)*2 IADD3(2)*2 ISETP(2)*2 LOP3(3) MOV() @SEL(32)"},
	{"vadd|vsub", "PRMT(a) PRMT(b) IADD3(12s)"},
	{"vmad", "PRMT(a) PRMT(b) IMAD(12s)"},
	{"vabsdiff|vmin|vmax|vshl|vshr", "PRMT(a) PRMT(b) SHF(2)*2 ISETP(12) ISETP SEL(1s)"},
	{"vset", "PRMT(a) PRMT(b) SHF(2)*2 ISETP(2)*3 SEL(2)*2 SEL(12s)"},
	{"vmin2|vmax2", "PRMT(s)*2 LOP3(2)*2 MOV()*2 VIMNMX(34)*2 LOP3(12)"},
	{"vadd2|vsub2|vavrg2|vabsdiff2|vset2", "PRMT(s)*4 SHF(4)*4 MOV()*4 IADD3(6)*2 PRMT(2)*4 PRMT(12)"},
	{"vabsdiff4", "VABSDIFF.4"},
	{"vmin4|vmax4", "PRMT(s)*8 VIMNMX(48)*4 PRMT(4)*4 PRMT(12)*3"},
	{"vadd4|vsub4|vavrg4|vset4", "PRMT(s)*8 IADD3(48)*4 MOV()*4 PRMT(8)*8 PRMT(4)*4 PRMT(12)*3"},
}

var asyncRules = []rule{
	{"wmma load|store", "<fragment> LEA ACCESS"},
	{"mma|wmma", "<product> HMMA"},
	{"wgmma mma_async", "<group-product> HGMMA"},
	{"wgmma fence", "WARPGROUP.ARRIVE"},
	{"wgmma commit_group", "<group-commit> WARPGROUP.COMMIT"},
	{"wgmma wait_group", "WARPGROUP.DEPBAR"},
	{"ldmatrix", "LDSM"},
	{"stmatrix", "STSM"},
	{"movmatrix", "MOVM"},
	{"cp bulk commit_group", "UTMACMDFLUSH"},
	{"cp bulk wait_group read", "DEPBAR.READ"},
	{"cp bulk wait_group", "DEPBAR.BULK CCTL()"},
	{"cp bulk", "<bulk> UBLKCP"},
	{"cp commit_group", "LDGDEPBAR"},
	{"cp wait_group", "DEPBAR"},
	{"cp wait_all", "LDGDEPBAR DEPBAR()"},
	{"cp mbarrier", "ARRIVES"},
	{"cp", "<copy> LDGSTS"},
	{"st|red async", "<parts> STAS"},
	{"mbarrier pending_count", "SHF LOP3"},
	{"mbarrier arrive|arrive_drop release cluster", "MEMBAR() ERRBAR()*2 SYNCS(s)"},
	{"mbarrier parity", "SHF.L(b) SYNCS(a1)"},
	{"mbarrier", "SYNCS"},
	{"barrier cluster arrive relaxed", "UCGABAR"},
	{"barrier cluster arrive", "MEMBAR ERRBAR()*2 UCGABAR()"},
	{"barrier cluster", "CCTL UCGABAR()"},
	{"fence proxy|mbarrier_init", "FENCE"},
	{"prefetch tensormap", "<parts> ACCESS"},
	{"tensormap", "<parts> ACCESS"},
	{"tex|tld4|txq|suld|sust|sured|suq|istypep", "<parts> TEX"},
	{"setmaxnreg", "USETMAXREG"},
	{"griddepcontrol wait", "ACQBULK"},
	{"griddepcontrol", "PREEXIT"},
}

var systemRules = []rule{
	{"mov|cvta|ld|st copy pred", "PLOP3"},
	{"mov|cvta|cvt|ld|st copy i64|f64|b128", "MOV MOV(s)"},
	{"mov|cvta|cvt|ld|st copy", "MOV"},
	{"st|atom|red release|acq_rel cta", "MEMBAR() ACCESS(s)"},
	{"st|atom|red release", "MEMBAR() ERRBAR()*2 ACCESS(s)"},
	{"atom|red acq_rel", "MEMBAR() ERRBAR()*2 ACCESS(s) CCTL"},
	{"ld|atom acquire gpu|sys|cluster", "ACCESS CCTL"},
	// Shared memory has no adder for these, so they are a loop round a compare-and-swap.
	{"atom|red shared|shared::cta add f32|f64|half|i64", "BSSY() LDS.NONE(a) FADD(1s) ACCESS(s1) ISETP @BRA(1) BSYNC()"},
	{"ld|ldu|st|atom|red|prefetch|prefetchu", "ACCESS"},
	{"isspacep", "QSPC"},
	{"mapa|getctarank", "PRMT"},
	{"stacksave|stackrestore", "MOV"},
	{"alloca", "IADD3 LOP3"},
	{"applypriority|discard", "CCTL"},
	{"shfl", "SHFL"},
	{"vote|activemask", "VOTE"},
	{"match", "MATCH"},
	{"redux", "REDUX MOV"},
	{"elect", "ELECT MOV"},
	{"bar warp", "NOP.SYNC"},
	// The result is read before the barrier here, as a warp's arrival ends its run.
	{"bar|barrier red", "B2R BAR(s)"},
	{"bar|barrier", "BAR"},
	{"membar|fence cta|proxy", "MEMBAR"},
	{"membar|fence", "MEMBAR ERRBAR()*2 CCTL()"},
	{"bra", "BRA"},
	{"brx", "SHF.L LDC BRX"},
	{"call", "MOV() CALL(s)"},
	{"ret", "MOV() RET(s)"},
	{"exit", "EXIT"},
	{"nanosleep", "NANOSLEEP"},
	{"trap|brkpt", "BPT"},
	{"pmevent", "NOP"},
}

// fusedRules are for the operations that simplification makes, whose names no PTX instruction has.
var fusedRules = []rule{
	{"<special>", "S2R"},
	{"<clock>", "CS2R"},
	{"<pack>", "PRMT"},
	{"<pair> before.80", "F2F(a) F2F(b) PRMT(12)"},
	{"<pair>", "F2FP"},
	{"<bits>", "R2P"},
	{"<divide-constant>", "BSSY() MOV()*2 FFMA(12) FCHK(a) FFMA(23) FFMA(1a) FFMA(1a) FFMA(123) @BRA.FAST(5) BSYNC"},
	{"<aggregate> varying returns", "VOTE() ISETP @BRA(1) SHFL(b) IADD3 MOV SHFL IADD3 MOV SHFL IADD3 MOV SHFL IADD3 MOV " +
		"SHFL IADD3 ACCESS(a1) SHFL(2) SHFL(2) =IADD3(12)"},
	{"<aggregate> varying", "S2R() VOTE() UFLO ISETP(13) REDUX(b) MOV @ACCESS(3a1)"},
	{"<aggregate> returns", "S2R() VOTE() FLO POPC(2) ISETP(24) @ACCESS(1a2) S2R() LOP3(16) POPC SHFL(47) =IADD3(12)"},
	{"<aggregate>", "S2R() VOTE() UFLO POPC(2) ISETP(24) @ACCESS(1a2)"},
	{"<window>", "IADD3.CC IADD3.X(s1)"},
	{"<add3> i64", "IADD3.CC IADD3.X(s1)"},
	{"<add3>", "IADD3.3"},
	{"<shift-add> i64", "LEA.CC LEA.HI(s1)"},
	{"<shift-add>", "LEA"},
	{"<high-add>", "LEA.HI"},
	{"<wide-add>", "IMAD.WIDE"},
	{"<wide-add-word>", "MOV() IMAD.WIDE(s1)"},
	{"<add-limit>", "VIMNMX.ADD"},
	{"<test>", "LOP3.P"},
	{"<extract> i64", "SHF SHF(s) LOP3"},
	{"<extract>", "SHF SGXT"},
	{"<insert> i64", "SHF(a)*2 LOP3(b2)*2"},
	{"<insert>", "SHF(a) LOP3(b1)"},
	{"<send>", "<send> MOV"},
	{"<receive>", "<receive> MOV"},
	{"<zeros>", "CS2R.ZERO"},
	// These choose between the copies of an unrolled loop.
	{"<trip-tests> divergent", "BSSY() IADD3(s) ISETP PLOP3() @BRA(2) BSYNC() " +
		"IADD3(s) BSSY() ISETP(2) @BRA(1) BSYNC() ISETP(s) @BRA(1)"},
	{"<trip-tests>", "IADD3 ISETP PLOP3() @BRA(2) PLOP3() ISETP(s) @BRA(1) ISETP(s) @BRA(1)"},
	// A pointer that a load is still reading cannot be stepped in place.
	{"<step>", "MOV MOV(s) IADD3.CC(2) IADD3.X(12)"},
	{"<scale>", "IMAD.WIDE IMAD(s) IADD3(12)"},
}
