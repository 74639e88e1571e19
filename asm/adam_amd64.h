// Adam's step, which AVX2 and AVX-512 share. The including file names the vector registers.

#define args AX
#define valueAt DI
#define meanAt SI
#define squareAt DX
#define gradientAt BX
#define i CX

#define ADAM(lanes) \
	MOVQ         Adam_Value(args), valueAt; \
	MOVQ         Adam_Mean(args), meanAt; \
	MOVQ         Adam_Square(args), squareAt; \
	MOVQ         Adam_Gradient(args), gradientAt; \
	VBROADCASTSD Adam_MeanGain(args), meanGain; \
	VBROADCASTSD Adam_SquareGain(args), squareGain; \
	VBROADCASTSD Adam_Rate(args), rate; \
	VBROADCASTSD Adam_Epsilon(args), epsilon; \
	XORL         i, i; \
next: \
	VMOVUPD      (gradientAt)(i*8), g; \
	VMOVUPD      (meanAt)(i*8), mean; \
	VMOVUPD      (squareAt)(i*8), square; \
	VMOVUPD      (valueAt)(i*8), value; \
	VSUBPD       mean, g, t; \
	VFMADD231PD  meanGain, t, mean;      /* mean += meanGain·(g − mean) */ \
	VMULPD       g, g, t; \
	VSUBPD       square, t, t; \
	VFMADD231PD  squareGain, t, square;  /* square += squareGain·(g² − square) */ \
	VSQRTPD      square, t; \
	VADDPD       epsilon, t, t; \
	VDIVPD       t, mean, t; \
	VFNMADD231PD rate, t, value;         /* value −= rate·mean/(√square + ε) */ \
	VMOVUPD      mean, (meanAt)(i*8); \
	VMOVUPD      square, (squareAt)(i*8); \
	VMOVUPD      value, (valueAt)(i*8); \
	ADDQ         $lanes, i; \
	CMPQ         i, (Adam_Value+8)(args); /* its length */ \
	JLT          next
