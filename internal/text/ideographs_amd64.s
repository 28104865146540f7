#include "go_asm.h"
#include "textflag.h"

// EQUAL sets dst to the mask of the bytes of v that equal byte, which is at least
// 0x80. It uses Y3. R11 points to a vector of equal bytes for each such value.
#define EQUAL(v, byte, dst) \
	VPCMPEQB  ((byte-0x80)*32)(R11), v, Y3; \
	VPMOVMSKB Y3, dst

// BELOW is EQUAL for the bytes from 0x80 to byte-1, which are less as signed numbers.
#define BELOW(v, byte, dst) \
	VMOVDQU   ((byte-0x80)*32)(R11), Y3; \
	VPCMPGTB  v, Y3, Y3; \
	VPMOVMSKB Y3, dst

// func markIdeographsAVX2(blocks []ideographBlock, text []byte, vectors *[128][32]byte)
// Each iteration fills one half of a block. Y0, Y1 and Y2 hold the first, second and
// third byte of the character that may start at each position.
TEXT ·markIdeographsAVX2(SB), NOSPLIT, $0-56
	MOVQ blocks_base+0(FP), DI
	MOVQ blocks_len+8(FP), CX
	MOVQ text_base+24(FP), SI
	MOVQ vectors+48(FP), R11
	ADDQ CX, CX
	JZ   done
	MOVQ $4, R12 // the step to the next half: 4 and ideographBlock__size-4 in turn

half:
	VMOVDQU (SI), Y0
	VMOVDQU 1(SI), Y1
	VMOVDQU 2(SI), Y2
	BELOW(Y1, 0xC0, R8)
	BELOW(Y2, 0xC0, BX)
	ANDL    BX, R8      // two continuation bytes follow

	// Hangul: U+B000 to U+CFFF, with the leads EB and EC.
	BELOW(Y0, 0xED, R9)
	BELOW(Y0, 0xEB, BX)
	ANDNL R9, BX, R9
	ANDL  R8, R9
	MOVL  R9, ideographBlock_hangul(DI)

	// Han: U+4E00 (E4 B8 80) to U+9FFF (E9 BF BF), and U+3005 (E3 80 85).
	BELOW(Y0, 0xEA, R9)
	BELOW(Y0, 0xE4, BX)
	ANDNL R9, BX, R9
	EQUAL(Y0, 0xE4, BX)
	BELOW(Y1, 0xB8, DX)
	ANDL  DX, BX
	ANDNL R9, BX, R9
	ANDL  R8, R9
	EQUAL(Y0, 0xE3, BX)
	ANDL  BX, R8        // from here on, only characters with the lead E3
	EQUAL(Y1, 0x80, BX)
	EQUAL(Y2, 0x85, DX)
	ANDL  DX, BX
	ANDL  R8, BX
	ORL   BX, R9
	MOVL  R9, ideographBlock_han(DI)

	// Hiragana: U+3041 (E3 81 81) to U+3096 (E3 82 96).
	EQUAL(Y1, 0x81, R9)
	EQUAL(Y2, 0x80, BX)
	ANDNL R9, BX, R9
	EQUAL(Y1, 0x82, R10)
	BELOW(Y2, 0x97, BX)
	ANDL  R10, BX
	ORL   BX, R9
	ANDL  R8, R9
	MOVL  R9, ideographBlock_hiragana(DI)

	// Katakana: U+30A1 (E3 82 A1) to U+30FF (E3 83 BF), without the middle dot (E3 83 BB).
	BELOW(Y2, 0xA1, BX)
	ANDNL R10, BX, R10
	EQUAL(Y1, 0x83, R9)
	EQUAL(Y2, 0xBB, BX)
	ANDNL R9, BX, R9
	ORL   R10, R9
	ANDL  R8, R9
	MOVL  R9, ideographBlock_katakana(DI)

	ADDQ $32, SI
	ADDQ R12, DI
	XORQ $(4^(ideographBlock__size-4)), R12
	DECQ CX
	JNZ  half
	VZEROUPPER

done:
	RET
