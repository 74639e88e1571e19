// The loop over the live inputs of a panel's weights.

#define in SI       // the panel of inputs,
#define weights DX  // its first row of weights,
#define live CX     // and its inputs that are still to do
#define panels BX
#define input AX    // i, within the panel
#define row R11     // &W[i]

// EACH_LIVE_INPUT applies TERM to each of the signals at this offset in args,
// and NEXT after each panel of them. weights points into W[0].
#define EACH_LIVE_INPUT(signals, TERM, NEXT) \
	MOVQ    signals(args), in; \
	MOVQ    (signals+8)(args), panels; \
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
	NEXT; \
	ADDQ    $Signals__size, in; \
	ADDQ    $(32*256), weights; \
	DECQ    panels; \
	JNE     panel
