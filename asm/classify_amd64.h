// What the two classify kernels share: the walk over panels and vertices.

#define args DI
#define maps SI
#define stride R8
#define step R9
#define first R10
#define end R11
#define point R12
#define panel R13
#define above AX
#define below BX
#define word CX
#define out DX

#define GREATER $0x1E
#define LESS $0x11

#define A(offset) offset(maps)
#define B(offset) offset(maps)(stride*1)
#define C(offset) offset(maps)(stride*2)

#define START \
	MOVQ  Classify_Maps(args), maps; \
	MOVQ  Classify_Stride(args), stride; \
	SHLQ  $3, stride; \
	MOVQ  Classify_Step(args), step; \
	SHLQ  $3, step; \
	MOVQ  Classify_Points(args), first; \
	MOVQ  Classify_Vertices(args), end; \
	DECQ  end; \
	IMULQ step, end; \
	ADDQ  first, end; \
	XORL  panel, panel

// An odd panel's 32 bits join the even one's, so that a word is always stored
// whole and the caller's load of it is forwarded.
#define STORE_AND_LOOP(loop) \
	MOVQ  panel, word; \
	SHRQ  $1, word; \
	JCS   odd; \
	MOVQ  Classify_Above(args), out; \
	MOVQ  above, (out)(word*8); \
	MOVQ  Classify_Below(args), out; \
	MOVQ  below, (out)(word*8); \
	JMP   stored; \
odd: \
	SHLQ  $32, above; \
	SHLQ  $32, below; \
	MOVQ  Classify_Above(args), out; \
	ORQ   above, (out)(word*8); \
	MOVQ  Classify_Below(args), out; \
	ORQ   below, (out)(word*8); \
stored: \
	INCQ  panel; \
	CMPQ  panel, Classify_Panels(args); \
	JLT   loop
