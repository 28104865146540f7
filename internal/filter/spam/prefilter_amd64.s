#include "go_asm.h"
#include "textflag.h"

#define BROADCAST(value, x, y) \
	MOVL         $value, AX \
	VMOVD        AX, x      \
	VPBROADCASTD x, y

// LOAD_PAIR loads the first eight bytes of the two words at an offset.
#define LOAD_PAIR(offset, x) \
	MOVL    offset(R8), AX     \
	MOVL    (offset+8)(R8), DX \
	VMOVQ   (SI)(AX*1), x      \
	VMOVHPS (SI)(DX*1), x, x

// func filterBlockAVX2(s *blockSketches, content []byte, words []text.Span, filter *coarseFilter) uint64
TEXT ·filterBlockAVX2(SB), NOSPLIT, $0-72
	MOVQ s+0(FP), DI
	MOVQ content_base+8(FP), SI
	MOVQ words_base+32(FP), R8
	MOVQ words_len+40(FP), R9
	MOVQ filter+56(FP), R10
	BROADCAST(const_lowMultiplier, X8, Y8)
	BROADCAST(const_highMultiplier, X9, Y9)
	BROADCAST(0xdfdfdfdf, X10, Y10)
	BROADCAST(const_shortWordBit, X11, Y11)
	BROADCAST(4, X12, Y12)          // the bytes of a lane, and minKeywordLength
	BROADCAST(31, X13, Y13)
	XORL         CX, CX            // words read
	XORL         BX, BX            // the mask

sketch:
	LOAD_PAIR(0, X0)
	LOAD_PAIR(16, X1)
	LOAD_PAIR(32, X2)
	LOAD_PAIR(48, X3)
	VINSERTI128 $1, X2, Y0, Y0
	VINSERTI128 $1, X3, Y1, Y1
	VSHUFPS     $0x88, Y1, Y0, Y2  // first halves
	VSHUFPS     $0xdd, Y1, Y0, Y3  // second halves

	VMOVDQU (R8), Y0
	VSHUFPS $0x88, 32(R8), Y0, Y1
	VSHUFPS $0xdd, 32(R8), Y0, Y0
	VPSUBD  Y1, Y0, Y0
	VPERMQ  $0xd8, Y0, Y0          // lengths

	// A mask is shifted right by the bytes that its half lacks.
	VPMINUD Y0, Y12, Y1
	VPSUBD  Y1, Y0, Y0
	VPMINUD Y0, Y12, Y0
	VPSUBD  Y12, Y1, Y4            // negative for a short word
	VPSUBD  Y1, Y12, Y1
	VPSUBD  Y0, Y12, Y0
	VPSLLD  $3, Y1, Y1
	VPSLLD  $3, Y0, Y0
	VPSRLVD Y1, Y10, Y1
	VPSRLVD Y0, Y10, Y0
	VPAND   Y1, Y2, Y2
	VPAND   Y0, Y3, Y3

	VPMULLD Y8, Y2, Y2
	VPMULLD Y9, Y3, Y3
	VPADDD  Y2, Y3, Y0
	VPSRLD  $15, Y0, Y1
	VPXOR   Y1, Y0, Y0
	VPANDN  Y0, Y11, Y0
	VPAND   Y11, Y4, Y4
	VPOR    Y4, Y0, Y0             // sketches
	VMOVDQU Y0, 4(DI)(CX*4)

	ADDQ $64, R8
	ADDL $8, CX
	CMPL CX, R9
	JNE  sketch

	// The filter has a loop of its own, so that more of its loads are in flight.
	XORL CX, CX

filter:
	VMOVDQU    4(DI)(CX*4), Y0
	VPSRLD     $const_coarseShift, Y0, Y1
	VPCMPEQD   Y2, Y2, Y2
	VPXOR      Y3, Y3, Y3
	VPGATHERDD Y2, (R10)(Y1*4), Y3
	VPXOR      (DI)(CX*4), Y0, Y1  // with the sketches of the previous words
	VPSRLD     $const_secondBitShift, Y0, Y4
	VPSRLD     $const_secondBitShift, Y1, Y5
	VPANDN     Y13, Y0, Y0         // shifts that bring each bit to the top
	VPANDN     Y13, Y1, Y1
	VPANDN     Y13, Y4, Y4
	VPANDN     Y13, Y5, Y5
	VPSLLVD    Y0, Y3, Y0
	VPSLLVD    Y1, Y3, Y1
	VPSLLVD    Y4, Y3, Y4
	VPSLLVD    Y5, Y3, Y5
	VPAND      Y4, Y0, Y0
	VPAND      Y5, Y1, Y1
	VPOR       Y0, Y1, Y0
	VMOVMSKPS  Y0, AX
	SHLQ       CX, AX
	ORQ        AX, BX
	ADDL       $8, CX
	CMPL       CX, R9
	JNE        filter

	MOVQ BX, ret+64(FP)
	VZEROUPPER
	RET
