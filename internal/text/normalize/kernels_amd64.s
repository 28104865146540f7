#include "textflag.h"

#define SPLAT(byte, x, y) \
	MOVL         $byte, AX; \
	VMOVD        AX, x; \
	VPBROADCASTB x, y

// PACK writes those of the low eight bytes of x that the low byte of AX chooses.
#define PACK(x) \
	MOVBLZX AX, BX; \
	SHRL    $8, AX; \
	VMOVQ   (R8)(BX*8), X3; \
	VPSHUFB X3, x, X3; \
	VMOVQ   X3, (DI); \
	POPCNTL BX, BX; \
	ADDQ    BX, DI

// func foldPrefixAVX2(dst, src []byte, inWord bool, shuffles *[256][8]byte) (written, read int)
TEXT ·foldPrefixAVX2(SB), NOSPLIT, $0-80
	MOVQ    dst_base+0(FP), DI
	MOVQ    src_base+24(FP), SI
	MOVQ    src_len+32(FP), CX
	LEAQ    -32(SI)(CX*1), CX
	MOVBLZX inWord+48(FP), R9
	MOVQ    shuffles+56(FP), R8

	// A byte lies in [lo, lo+n) if adding 0x80-lo leaves it below 0x80+n, signed.
	SPLAT(0x20, X8, Y8)
	SPLAT(0x1F, X9, Y9)
	SPLAT(0x9A, X10, Y10)
	SPLAT(0x50, X11, Y11)
	SPLAT(0x8A, X12, Y12)

vector:
	VMOVDQU   (SI), Y0
	VPMOVMSKB Y0, DX
	VPOR      Y8, Y0, Y1      // lower case; digits stay
	VPADDB    Y9, Y1, Y2
	VPCMPGTB  Y2, Y10, Y2     // letters
	VPADDB    Y11, Y0, Y3
	VPCMPGTB  Y3, Y12, Y3     // digits
	VPOR      Y3, Y2, Y2
	VPBLENDVB Y2, Y1, Y8, Y1
	VPMOVMSKB Y2, R10
	LEAL      (R9)(R10*2), AX
	ORL       R10, AX         // words, and the byte after each
	SHRL      $31, R10
	MOVL      R10, R9
	TZCNTL    DX, R11         // how much is ASCII
	BZHIL     R11, AX, AX

	VEXTRACTI128 $1, Y1, X2
	PACK(X1)
	VPSRLDQ      $8, X1, X1
	PACK(X1)
	PACK(X2)
	VPSRLDQ      $8, X2, X2
	PACK(X2)

	TESTL DX, DX
	JNZ   stop
	ADDQ  $32, SI
	CMPQ  SI, CX
	JBE   vector
	XORL  R11, R11

stop:
	VZEROUPPER
	ADDQ R11, SI
	SUBQ dst_base+0(FP), DI
	SUBQ src_base+24(FP), SI
	MOVQ DI, written+64(FP)
	MOVQ SI, read+72(FP)
	RET

// func normalizedPrefixLenAVX2(src []byte) int
TEXT ·normalizedPrefixLenAVX2(SB), NOSPLIT, $0-32
	MOVQ src_base+0(FP), SI
	MOVQ src_len+8(FP), CX
	SUBQ $32, CX
	XORL DX, DX
	SPLAT(0x20, X8, Y8)
	SPLAT(0xCB, X9, Y9)
	SPLAT(0xC2, X10, Y10)
	SPLAT(0x01, X11, Y11)
	SPLAT(0xD1, X12, Y12)

vector:
	VMOVDQU   (SI)(DX*1), Y0
	VPCMPGTB  Y9, Y0, Y1
	VPCMPGTB  Y0, Y8, Y2
	VPAND     Y2, Y1, Y1      // from 0xCC round to 0x1F
	VPOR      Y11, Y0, Y2
	VPCMPEQB  Y12, Y2, Y2
	VPANDN    Y1, Y2, Y1      // but not basic Cyrillic
	VPCMPEQB  Y10, Y0, Y2
	VPOR      Y2, Y1, Y1      // no-break spaces and their neighbours
	VPCMPEQB  Y8, Y0, Y2
	VPCMPEQB  1(SI)(DX*1), Y8, Y3
	VPAND     Y3, Y2, Y2
	VPOR      Y2, Y1, Y1      // two spaces
	VPMOVMSKB Y1, AX
	TZCNTL    AX, AX
	JCC       stop
	ADDQ      $32, DX
	CMPQ      DX, CX
	JB        vector
	XORL      AX, AX

stop:
	VZEROUPPER
	ADDQ AX, DX
	MOVQ DX, ret+24(FP)
	RET
