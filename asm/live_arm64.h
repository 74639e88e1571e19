// The loop over the live inputs of a panel's weights.

#define in R1      // the panel of inputs,
#define weights R2 // its first row of weights,
#define live R3    // and its inputs that are still to do
#define panels R4
#define input R5   // i, within the panel
#define row R6     // &W[i]
#define fewer R7

// EACH_LIVE_INPUT applies TERM to each of the signals at this offset in args,
// and NEXT after each panel of them. weights points into W[0].
#define EACH_LIVE_INPUT(signals, TERM, NEXT) \
	LDP   signals(args), (in, panels); \
panel: \
	MOVWU Signals_Live(in), live; \
	CBZ   live, nextPanel; \
term: \
	RBIT  live, input; \
	CLZ   input, input; \
	ADD   input<<8, weights, row; \
	TERM; \
	SUB   $1, live, fewer; \
	ANDS  fewer, live; \
	BNE   term; \
nextPanel: \
	NEXT; \
	ADD   $Signals__size, in; \
	ADD   $(32*256), weights; \
	SUBS  $1, panels; \
	BNE   panel
