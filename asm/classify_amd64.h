// What the two classify kernels share: the loop over corners.

#define corner DI
#define left CX
#define coefficients SI
#define rowStep R8
#define mask R9
#define anyAbove R10
#define anyBelow R11
#define allSure R12
#define above AX
#define below BX
#define highAbove DX
#define highBelow R13
#define bits R15

#define GREATER $0x1E
#define LESS $0x11

#define A(offset) offset(coefficients)
#define B(offset) offset(coefficients)(rowStep*1)
#define C(offset) offset(coefficients)(rowStep*2)

// CORNERS needs PANEL(offset, above, below) to give one panel's 32 signs at (x, y).
#define CORNERS(PANEL) \
	SHLQ $3, rowStep; \
	XORL anyAbove, anyAbove; \
	XORL anyBelow, anyBelow; \
	MOVQ mask, allSure; \
next: \
	VBROADCASTSD Corner_X(corner), x; \
	VBROADCASTSD Corner_Y(corner), y; \
	PANEL(0, above, below); \
	MOVQ mask, bits; \
	SHRQ $32, bits; \
	JEQ  store; \
	PANEL(256, highAbove, highBelow); \
	SHLQ $32, highAbove; \
	SHLQ $32, highBelow; \
	ORQ  highAbove, above; \
	ORQ  highBelow, below; \
store: \
	ANDQ mask, above; \
	ANDQ mask, below; \
	MOVQ above, Corner_Positive(corner); \
	MOVQ below, Corner_Negative(corner); \
	ORQ  above, anyAbove; \
	ORQ  below, anyBelow; \
	ORQ  above, below; \
	ANDQ below, allSure; \
	ADDQ $Corner__size, corner; \
	DECQ left; \
	JNE  next
