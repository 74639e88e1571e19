//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "scan_amd64.h"

// The whole panel stays in registers.

#define dt Z24
#define t Z25
#define scale Z26
#define jump Z27
#define zero Z28
#define sum Z29
#define off K1

#define EACH(OP) \
	OP(0, Z0, Z1, Z2, Z3, Z4, Z5); \
	OP(1, Z6, Z7, Z8, Z9, Z10, Z11); \
	OP(2, Z12, Z13, Z14, Z15, Z16, Z17); \
	OP(3, Z18, Z19, Z20, Z21, Z22, Z23)

#define LEAST_MAGNITUDE $0x0A

#define LOAD(v, z, s, least, energy, slope, probe) \
	VMOVUPD (Neurons_Z+64*v)(neurons), z; \
	VMOVUPD (Neurons_S+64*v)(neurons), s; \
	VMOVUPD (Neurons_Least+64*v)(neurons), least; \
	VMOVUPD (Neurons_Energy+64*v)(neurons), energy; \
	VMOVUPD (Gates_Slope+64*v)(spare), slope; \
	VMOVUPD z, (64*v)(values)

#define LOAD_PROBE(v, z, s, least, energy, slope, probe) VMOVUPD (64*v)(spare), probe

#define BEGIN_STEP \
	VBROADCASTSD Step_T(step), t; \
	NEXT_STEP; \
	VBROADCASTSD Step_T(step), dt; \
	VSUBPD       t, dt, dt; \
	VBROADCASTSD Step_Scale(step), scale

// ADVANCE leaves the gated jump in jump.
#define ADVANCE(v, z, s, least, energy, slope) \
	VFMADD231PD dt, s, z; \
	VMULPD      (64*v)(row), scale, jump; \
	VMOVUPD     z, (64*v)(values); \
	VRANGEPD    LEAST_MAGNITUDE, z, least, least; \
	VCMPPD      NOT_GREATER, zero, z, off; \
	VADDPD      jump, s, s; \
	VFMADD231PD jump, jump, energy; \
	KMOVB       off, v(signs); \
	VMULPD      slope, jump, off, jump

#define ADVANCE_AND_STORE(v, z, s, least, energy, slope, probe) \
	ADVANCE(v, z, s, least, energy, slope); \
	VMOVUPD jump, (64*v)(jumps)

#define ADVANCE_AND_PROBE(v, z, s, least, energy, slope, probe) \
	ADVANCE(v, z, s, least, energy, slope); \
	VFMADD231PD probe, jump, sum

// While summing up.
#define size Z24
#define margin Z25
#define gain Z26
#define bound Z27
#define doubtful AX
#define nonzero BX
#define lanes R14
#define out R15

#define COLLECT(v, k, mask) \
	KMOVB k, lanes; \
	SHLL  $(8*v), lanes; \
	ORL   lanes, mask

#define SUM_UP(v, z, s, least, energy, slope, probe) \
	VMOVUPD          z, (Neurons_Z+64*v)(neurons); \
	VMOVUPD          s, (Neurons_S+64*v)(neurons); \
	VMOVUPD          least, (Neurons_Least+64*v)(neurons); \
	VMOVUPD          energy, (Neurons_Energy+64*v)(neurons); \
	VMOVUPD          (Neurons_Size+64*v)(neurons), size; \
	VMULPD           least, least, least; \
	VMULPD           margin, size, bound; \
	VCMPPD           LESS, bound, least, K1; \
	VCMPPD.BCST      NOT_LESS, GUARD(GuardConstants_Ceiling), size, K2; \
	KORB             K1, K2, K1; \
	COLLECT(v, K1, doubtful); \
	VCMPPD           NOT_EQUAL, zero, size, K1; \
	COLLECT(v, K1, nonzero); \
	VFMADD213PD.BCST GUARD(GuardConstants_Floor), gain, size; \
	VFMADD231PD.BCST Scan_Spread(args), energy, size; \
	VMOVUPD          size, (Signals_Size+64*v)(out)

// func ScanAVX512(p *Scan)
TEXT ·ScanAVX512(SB), NOSPLIT, $8-8
	MOVQ   p+0(FP), args
	MOVQ   Scan_Neurons(args), neurons
	LOAD_STEPPING
	MOVQ   Scan_Gates(args), spare
	EACH(LOAD)
	VPXORQ zero, zero, zero
	MOVQ   Scan_Probe(args), spare
	TESTQ  spare, spare
	JEQ    storing
	EACH(LOAD_PROBE)

probing:
	BEGIN_STEP
	VMOVUPD (jumps), sum
	EACH(ADVANCE_AND_PROBE)
	VMOVUPD sum, (jumps)
	ADDQ    $64, jumps
	CMPQ    step, lastStep
	JCS     probing
	JMP     stepped

storing:
	BEGIN_STEP
	EACH(ADVANCE_AND_STORE)
	ADDQ jumpStride, jumps
	CMPQ step, lastStep
	JCS  storing

stepped:
	QUEUE
	VBROADCASTSD GUARD(GuardConstants_Margin), margin
	VBROADCASTSD Scan_Gain(args), gain
	MOVQ         Scan_Out(args), out
	XORL         doubtful, doubtful
	XORL         nonzero, nonzero
	EACH(SUM_UP)
	VZEROUPPER
	SET_MASKS(doubtful, nonzero)
	LIST
	RET
