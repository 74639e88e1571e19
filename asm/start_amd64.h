// What the AVX2 and AVX-512 starts share.

#include "live_amd64.h"

#define args DI // *Start
#define neurons R8
#define gates R9
#define out R10
#define signs R12

#define VALUE Signals_Value(in)(input*8)
#define RATE Signals_Rate(in)(input*8)
#define SIZE Signals_Size(in)(input*8)

#define LOAD_ARGUMENTS \
	MOVQ Start_Neurons(args), neurons; \
	MOVQ Start_Gates(args), gates; \
	MOVQ Start_Out(args), out
