// The loop over live inputs, which AVX2 and AVX-512 share.

#define args DI     // *Start
#define neurons R8
#define gates R9
#define out R10
#define in SI       // the panel of inputs,
#define weights DX  // its first row of weights,
#define live CX     // and its inputs that are still to do
#define panels BX
#define input AX    // i, within the panel
#define row R11     // &W[i]
#define signs R12

#define VALUE Signals_Value(in)(input*8)
#define RATE Signals_Rate(in)(input*8)
#define SIZE Signals_Size(in)(input*8)

#define LOAD_ARGUMENTS \
	MOVQ Start_Neurons(args), neurons; \
	MOVQ Start_Gates(args), gates; \
	MOVQ Start_Out(args), out

// EACH_LIVE_INPUT applies TERM to each; weights points into W[0].
#define EACH_LIVE_INPUT(TERM) \
	MOVQ    Start_In(args), in; \
	MOVQ    (Start_In+8)(args), panels; \
panel: \
	MOVL    Signals_Live(in), live; \
	TESTL   live, live; \
	JEQ     nextPanel; \
	PCALIGN $32; \
term: \
	TZCNTL  live, input; \
	MOVL    input, row; \
	SHLL    $8, row; \
	ADDQ    weights, row; \
	TERM; \
	BLSRL   live, live; \
	JNE     term; \
nextPanel: \
	ADDQ    $Signals__size, in; \
	ADDQ    $(32*256), weights; \
	DECQ    panels; \
	JNE     panel
