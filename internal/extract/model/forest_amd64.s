#include "go_asm.h"
#include "textflag.h"

// COMPARE sets each byte of mask whose block passes the tree's comparison at a level.
#define COMPARE(level, mask) \
	MOVBQZX      (Tree_Features+level)(SI), AX;   \
	IMULQ        DX, AX;                          \
	VPBROADCASTB (Tree_Thresholds+level)(SI), Y6; \
	VMOVDQU      (BX)(AX*1), mask;                \
	VPCMPGTB     Y6, mask, mask

// ADD_INDEX_BIT shifts the comparison at a level into the index in Y0.
#define ADD_INDEX_BIT(level) \
	COMPARE(level, Y1); \
	VPADDB Y0, Y0, Y0;  \
	VPSUBB Y1, Y0, Y0

// LOOK_UP shuffles 16 of the leaves by the index in Y0.
#define LOOK_UP(first, result) \
	VBROADCASTI128 (Tree_Leaves+first)(SI), result; \
	VPSHUFB        Y0, result, result

// func sumLeavesAVX2(sums *[32]int16, forest *Forest, features *uint8, stride int)
//
// The first four levels index each quarter of the leaves, and the last two select a quarter.
TEXT ·sumLeavesAVX2(SB), NOSPLIT, $0-32
	MOVQ  sums+0(FP), DI
	MOVQ  forest+8(FP), SI
	MOVQ  features+16(FP), BX
	MOVQ  stride+24(FP), DX
	MOVQ  $const_TreeCount, CX
	VPXOR Y8, Y8, Y8
	VPXOR Y9, Y9, Y9

tree:
	COMPARE(3, Y0)
	VPABSB Y0, Y0
	ADD_INDEX_BIT(2)
	ADD_INDEX_BIT(1)
	ADD_INDEX_BIT(0)
	LOOK_UP(0, Y2)
	LOOK_UP(16, Y3)
	LOOK_UP(32, Y4)
	LOOK_UP(48, Y5)
	COMPARE(4, Y1)
	VPBLENDVB Y1, Y3, Y2, Y2
	VPBLENDVB Y1, Y5, Y4, Y4
	COMPARE(5, Y1)
	VPBLENDVB    Y1, Y4, Y2, Y2
	VEXTRACTI128 $1, Y2, X3
	VPMOVSXBW    X2, Y2
	VPMOVSXBW    X3, Y3
	VPADDW       Y2, Y8, Y8
	VPADDW       Y3, Y9, Y9
	ADDQ         $Tree__size, SI
	DECQ         CX
	JNZ          tree

	VMOVDQU Y8, (DI)
	VMOVDQU Y9, 32(DI)
	VZEROUPPER
	RET
