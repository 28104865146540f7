#include "textflag.h"

// LANE lowers eight minima by the shingle in Y14.
#define LANE(multipliers, minima) \
	VPMULLD Y14, multipliers, Y15 \
	VPMINUD Y15, minima, minima

// func updateMinimaAVX2(minima, multipliers *[56]uint32, shingles []uint64)
TEXT ·updateMinimaAVX2(SB), NOSPLIT, $0-40
	MOVQ minima+0(FP), DI
	MOVQ multipliers+8(FP), AX
	MOVQ shingles_base+16(FP), SI
	MOVQ shingles_len+24(FP), CX
	TESTQ CX, CX
	JZ done
	VMOVDQU 0(DI), Y0
	VMOVDQU 32(DI), Y1
	VMOVDQU 64(DI), Y2
	VMOVDQU 96(DI), Y3
	VMOVDQU 128(DI), Y4
	VMOVDQU 160(DI), Y5
	VMOVDQU 192(DI), Y6
	VMOVDQU 0(AX), Y7
	VMOVDQU 32(AX), Y8
	VMOVDQU 64(AX), Y9
	VMOVDQU 96(AX), Y10
	VMOVDQU 128(AX), Y11
	VMOVDQU 160(AX), Y12
	VMOVDQU 192(AX), Y13

loop:
	VPBROADCASTQ (SI), Y14
	LANE(Y7, Y0)
	LANE(Y8, Y1)
	LANE(Y9, Y2)
	LANE(Y10, Y3)
	LANE(Y11, Y4)
	LANE(Y12, Y5)
	LANE(Y13, Y6)
	ADDQ $8, SI
	DECQ CX
	JNZ loop

	VMOVDQU Y0, 0(DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VMOVDQU Y4, 128(DI)
	VMOVDQU Y5, 160(DI)
	VMOVDQU Y6, 192(DI)
	VZEROUPPER

done:
	RET
