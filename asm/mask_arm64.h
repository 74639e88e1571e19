// NEON has no instruction that gathers one bit from each lane.

DATA laneBitTable<>+0(SB)/8, $0x0008000400020001
DATA laneBitTable<>+8(SB)/8, $0x0080004000200010
GLOBL laneBitTable<>(SB), RODATA|NOPTR, $16

// The including file names the vector laneBits, whose 16-bit lane i holds 2^i.
#define LOAD_LANE_BITS \
	MOVD  $laneBitTable<>(SB), address; \
	FMOVQ (address), F(laneBits)

// MASK8 makes a byte of the eight comparisons in m0 to m3, and spoils m0 and m2.
#define MASK8(m0, m1, m2, m3, byte) \
	UZP1_4S(m1, m0, m0); \
	UZP1_4S(m3, m2, m2); \
	UZP1_8H(m2, m0, m0); \
	AND16B(laneBits, m0, m0); \
	ADDV8H(m0, m0); \
	FMOVS F(m0), byte
