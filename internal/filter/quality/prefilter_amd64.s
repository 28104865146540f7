#include "textflag.h"

// KINDS replaces each byte of v by the bits that both its nibbles have. It uses Y2.
#define KINDS(v, low, high) \
	VPSRLW  $4, v, Y2; \
	VPAND   Y8, v, v; \
	VPAND   Y8, Y2, Y2; \
	VPSHUFB v, low, v; \
	VPSHUFB Y2, high, Y2; \
	VPAND   Y2, v, v

// func skipCleanAVX2(doc []byte, tables *pairTables) int
TEXT ·skipCleanAVX2(SB), NOSPLIT, $0-40
	MOVQ           doc_base+0(FP), SI
	MOVQ           doc_len+8(FP), CX
	MOVQ           tables+24(FP), DX
	VBROADCASTI128 0(DX), Y4
	VBROADCASTI128 16(DX), Y5
	VBROADCASTI128 32(DX), Y6
	VBROADCASTI128 48(DX), Y7
	MOVL           $0x0F, AX
	VMOVD          AX, X8
	VPBROADCASTB   X8, Y8
	VPXOR          Y9, Y9, Y9
	XORL           AX, AX
	SUBQ           $32, CX

loop:
	CMPQ      AX, CX
	JGE       done
	VMOVDQU   (SI)(AX*1), Y0
	VMOVDQU   1(SI)(AX*1), Y1
	KINDS(Y0, Y4, Y5)
	KINDS(Y1, Y6, Y7)
	VPAND     Y1, Y0, Y0
	VPCMPEQB  Y9, Y0, Y0
	VPMOVMSKB Y0, DX
	XORL      $-1, DX
	JNZ       found
	ADDQ      $32, AX
	JMP       loop

found:
	BSFL DX, DX
	ADDQ DX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
