#include "textflag.h"

#define LOAD(at, base, value, mask) \
	MOVQ         at(DX), base;      \
	ADDQ         SI, base;          \
	VPBROADCASTB (at+8)(DX), value; \
	VPBROADCASTB (at+9)(DX), mask

// TEST sets a bit of BX for each of the 32 positions from AX that passes.
#define TEST \
	VPOR      (R8)(AX*1), Y1, Y6;  \
	VPOR      (R9)(AX*1), Y3, Y7;  \
	VPOR      (R10)(AX*1), Y5, Y8; \
	VPCMPEQB  Y0, Y6, Y6;          \
	VPCMPEQB  Y2, Y7, Y7;          \
	VPCMPEQB  Y4, Y8, Y8;          \
	VPAND     Y7, Y6, Y6;          \
	VPAND     Y8, Y6, Y6;          \
	VPMOVMSKB Y6, BX;              \
	TESTL     BX, BX

// func scanAVX2(text *byte, n int, p *[3]probe) int
TEXT ·scanAVX2(SB), NOSPLIT, $0-32
	MOVQ text+0(FP), SI
	MOVQ n+8(FP), CX
	MOVQ p+16(FP), DX
	LOAD(0, R8, Y0, Y1)
	LOAD(16, R9, Y2, Y3)
	LOAD(32, R10, Y4, Y5)
	SUBQ $32, CX
	XORQ AX, AX

	PCALIGN $32

loop:
	TEST
	JNZ  found
	ADDQ $32, AX
	CMPQ AX, CX
	JLT  loop

	// The last block overlaps positions that have already failed.
	MOVQ CX, AX
	TEST
	JNZ  found
	VZEROUPPER
	MOVQ $-1, ret+24(FP)
	RET

found:
	BSFL BX, BX
	ADDQ BX, AX
	VZEROUPPER
	MOVQ AX, ret+24(FP)
	RET
