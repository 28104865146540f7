#include "go_asm.h"
#include "textflag.h"

// SPLAT defines a vector of 32 equal bytes.
#define SPLAT(name, byte) \
	DATA name<>+0(SB)/8, $(byte*0x0101010101010101); \
	DATA name<>+8(SB)/8, $(byte*0x0101010101010101); \
	DATA name<>+16(SB)/8, $(byte*0x0101010101010101); \
	DATA name<>+24(SB)/8, $(byte*0x0101010101010101); \
	GLOBL name<>(SB), RODATA|NOPTR, $32

SPLAT(x01, 0x01)
SPLAT(x07, 0x07)
SPLAT(x20, 0x20)
SPLAT(x3B, 0x3B) // ';', and ':' with its lowest bit set
SPLAT(xC0, 0xC0)
SPLAT(xC3, 0xC3)
SPLAT(xC5, 0xC5)
SPLAT(xCD, 0xCD)
SPLAT(xD1, 0xD1)
SPLAT(xD4, 0xD4)

// A byte lies in [lo, lo+n) if adding 0x80-lo leaves it below 0x80+n, signed.
SPLAT(fromLowerA, 0x1F)
SPLAT(fromUpperA, 0x3F)
SPLAT(twentySix, 0x9A)
SPLAT(fromZero, 0x50)
SPLAT(ten, 0x8A)

// A small set of ASCII bytes is a table that holds each member at its low four
// bits: a byte is a member if looking it up gives it back.
#define SET(name, low, high) \
	DATA name<>+0(SB)/8, $low; \
	DATA name<>+8(SB)/8, $high; \
	DATA name<>+16(SB)/8, $low; \
	DATA name<>+24(SB)/8, $high; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

SET(spaces, 0x0000000000000020, 0x00000D0C0B0A0900)  // space, \t \n \v \f \r
SET(joiners, 0x2700000000000001, 0x002E002C00000000) // ' , .
SET(stops, 0x0000000000002101, 0x3F2E0000000A0000)   // ! \n . ?
SET(bitOf, 0x8040201008040201, 0)

#define IN_RANGE(from, count, dst) \
	VPADDB    from<>(SB), Y0, dst; \
	VPCMPGTB  dst, count, dst

#define IN_SET(set, dst) \
	VPSHUFB  Y0, set, dst; \
	VPCMPEQB Y0, dst, dst

#define LOAD_LOWER_LETTERS(table) \
	VBROADCASTI128 0(table), Y13; \
	VBROADCASTI128 16(table), Y14; \
	VBROADCASTI128 32(table), Y15; \
	VMOVDQU        bitOf<>(SB), Y12; \
	VMOVDQU        xC0<>(SB), Y11

#define LOWER_ROW(lead, row, dst) \
	VPCMPEQB lead<>(SB), Y3, dst; \
	VPSHUFB  Y2, row, Y6; \
	VPAND    Y6, dst, dst

// LOWER_LEADS marks in Y4 the bytes of Y0 that, with the byte after them in Y1,
// make a letter listed in lowerLetters.
#define LOWER_LEADS \
	VPSRLW   $3, Y1, Y2; \
	VPAND    x07<>(SB), Y2, Y2; \
	VPAND    x01<>(SB), Y0, Y3; \
	VPSLLW   $3, Y3, Y3; \
	VPOR     Y3, Y2, Y2; \
	VPOR     x01<>(SB), Y0, Y3; \
	LOWER_ROW(xC3, Y13, Y4); \
	LOWER_ROW(xC5, Y14, Y5); \
	VPOR     Y5, Y4, Y4; \
	LOWER_ROW(xD1, Y15, Y5); \
	VPOR     Y5, Y4, Y4; \
	VPAND    x07<>(SB), Y1, Y2; \
	VPSHUFB  Y2, Y12, Y2; \
	VPAND    Y2, Y4, Y4; \
	VPCMPEQB Y2, Y4, Y4; \
	VPCMPGTB Y1, Y11, Y2; \
	VPAND    Y2, Y4, Y4

// func classifyAVX2(blocks []block, text []byte, lower *[3][16]byte)
// Each iteration fills one half of a block.
TEXT ·classifyAVX2(SB), NOSPLIT, $0-56
	MOVQ blocks_base+0(FP), DI
	MOVQ blocks_len+8(FP), CX
	MOVQ text_base+24(FP), SI
	MOVQ lower+48(FP), AX
	ADDQ CX, CX
	JZ   done
	LOAD_LOWER_LETTERS(AX)
	VMOVDQU twentySix<>(SB), Y10
	VMOVDQU ten<>(SB), Y9
	VMOVDQU spaces<>(SB), Y8
	VMOVDQU joiners<>(SB), Y7
	MOVQ    $4, R12 // the step to the next half: 4 and block__size-4 in turn
	XORL    R11, R11 // a letter that began in the half before

half:
	VMOVDQU   (SI), Y0
	IN_RANGE(fromZero, Y9, Y1)
	VPMOVMSKB Y1, AX
	MOVL      AX, block_digit(DI)
	IN_SET(Y8, Y1)
	VPMOVMSKB Y1, AX
	MOVL      AX, block_space(DI)
	IN_SET(Y7, Y1)
	VPMOVMSKB Y1, AX
	MOVL      AX, block_joiner(DI)
	MOVL      $0, block_mark(DI)

	VMOVDQU   1(SI), Y1
	LOWER_LEADS
	VPMOVMSKB Y4, R8
	CMPQ      CX, $1
	JNE       classify
	BTRL      $31, R8 // there is no next half to carry it into

classify:
	VPCMPGTB  Y0, Y11, Y1
	VPMOVMSKB Y1, AX
	MOVL      AX, block_continuation(DI)
	VPMOVMSKB Y0, BX
	ORL       R8, AX
	XORL      AX, BX
	MOVL      BX, block_pending(DI)

	IN_RANGE(fromLowerA, Y10, Y1)
	VPMOVMSKB Y1, AX
	LEAQ      (R8)(R8*2), R8
	ORL       R11, AX
	ORL       R8, AX
	MOVL      AX, block_lower(DI)
	SHRQ      $32, R8
	MOVL      R8, R11
	IN_RANGE(fromUpperA, Y10, Y1)
	VPMOVMSKB Y1, BX
	MOVL      BX, block_upper(DI)
	ORL       BX, AX
	MOVL      AX, block_letter(DI)

	ADDQ $32, SI
	ADDQ R12, DI
	XORQ $(4^(block__size-4)), R12
	DECQ CX
	JNZ  half
	VZEROUPPER

done:
	RET

#define EIGHT_BITS \
	MOVBLZX   AX, BX; \
	SHRQ      $8, AX; \
	VPMOVZXBD (R8)(BX*8), Y2; \
	VPADDD    Y0, Y2, Y2; \
	VPADDD    Y1, Y0, Y0; \
	VMOVDQU   Y2, (DI)(DX*4); \
	POPCNTL   BX, BX; \
	ADDQ      BX, DX

// func listBitsAVX2(positions []uint32, masks []uint64, offset uint32, edgeMask uint64, setBits *[256][8]byte) int
TEXT ·listBitsAVX2(SB), NOSPLIT, $0-80
	MOVQ         positions_base+0(FP), DI
	MOVQ         masks_base+24(FP), SI
	MOVQ         masks_len+32(FP), CX
	MOVQ         edgeMask+56(FP), R11
	MOVQ         setBits+64(FP), R8
	MOVL         offset+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	MOVL         $8, AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1
	XORL         DX, DX
	XORL         R9, R9
	JMP          more

mask:
	MOVQ (SI), R10
	LEAQ (R9)(R10*2), AX
	ANDQ R11, AX
	XORQ R10, AX
	SHRQ $63, R10
	MOVQ R10, R9
	EIGHT_BITS
	EIGHT_BITS
	EIGHT_BITS
	EIGHT_BITS
	EIGHT_BITS
	EIGHT_BITS
	EIGHT_BITS
	EIGHT_BITS
	ADDQ $8, SI

more:
	DECQ CX
	JGE  mask
	VZEROUPPER
	MOVQ DX, ret+72(FP)
	RET

// func describeAVX2(words []Word, spans []Span, blocks []block, offset uint32) int
// A block's first four masks are in the order of the first four classes, so one
// comparison of all four gives the word's Class.
TEXT ·describeAVX2(SB), NOSPLIT, $0-88
	MOVQ  words_base+0(FP), DI
	MOVQ  spans_base+24(FP), SI
	MOVQ  spans_len+32(FP), R13
	MOVQ  blocks_base+48(FP), R8
	MOVL  offset+72(FP), R9
	XORL  DX, DX
	MOVQ  $-1, R12
	VPXOR Y3, Y3, Y3
	JMP   more

word:
	MOVQ  (SI)(DX*8), BX
	MOVQ  BX, Word_Span(DI)
	MOVL  BX, CX
	SHRQ  $32, BX
	SUBL  CX, BX          // the length
	CMPL  BX, $64
	JAE   done
	SUBL  R9, CX          // the start in the window
	MOVL  CX, AX
	SHRL  $6, AX
	IMULQ $block__size, AX
	BZHIQ BX, R12, R11
	SHLXQ CX, R11, R10    // the word's bytes in its first block
	ROLQ  CX, R11
	XORQ  R10, R11        // and in the next

	VMOVQ        R10, X0
	VMOVQ        R11, X1
	VPBROADCASTQ X0, Y0
	VPBROADCASTQ X1, Y1
	VPAND        (R8)(AX*1), Y0, Y0
	VPAND        block__size(R8)(AX*1), Y1, Y1
	VPOR         Y1, Y0, Y0
	VPCMPEQQ     Y3, Y0, Y0
	VMOVMSKPD    Y0, CX
	XORL         $15, CX
	MOVL         CX, Word_Class(DI)

	ANDQ    block_continuation(R8)(AX*1), R10
	ANDQ    (block__size+block_continuation)(R8)(AX*1), R11
	ORQ     R11, R10
	POPCNTQ R10, R10
	SUBL    R10, BX
	MOVL    BX, Word_Chars(DI)
	ADDQ    $Word__size, DI
	INCQ    DX

more:
	CMPQ DX, R13
	JB   word

done:
	VZEROUPPER
	MOVQ DX, ret+80(FP)
	RET

// func lowerPrefixAVX2(dst, text []byte, lower *[3][16]byte) int
TEXT ·lowerPrefixAVX2(SB), NOSPLIT, $0-64
	MOVQ    dst_base+0(FP), DI
	MOVQ    text_base+24(FP), SI
	MOVQ    text_len+32(FP), CX
	MOVQ    lower+48(FP), AX
	LOAD_LOWER_LETTERS(AX)
	VMOVDQU twentySix<>(SB), Y10
	SUBQ    $32, CX
	XORL    DX, DX

vector:
	VMOVDQU   (SI)(DX*1), Y0
	IN_RANGE(fromUpperA, Y10, Y1)
	VPAND     x20<>(SB), Y1, Y1
	VPOR      Y0, Y1, Y1
	VMOVDQU   Y1, (DI)(DX*1)
	VMOVDQU   1(SI)(DX*1), Y1
	LOWER_LEADS
	VPCMPGTB  Y0, Y11, Y1
	VPOR      Y1, Y4, Y4
	VPANDN    Y0, Y4, Y4
	VPMOVMSKB Y4, AX
	TZCNTL    AX, AX
	JCC       stop
	ADDQ      $32, DX
	CMPQ      DX, CX
	JB        vector
	XORL      AX, AX

stop:
	ADDQ AX, DX
	VZEROUPPER
	MOVQ DX, ret+56(FP)
	RET

// func countCharsAVX2(text []byte) int
TEXT ·countCharsAVX2(SB), NOSPLIT, $0-32
	MOVQ    text_base+0(FP), SI
	MOVQ    text_len+8(FP), CX
	LEAQ    -32(SI)(CX*1), DI // the last vector, which may overlap the one before
	VMOVDQU xC0<>(SB), Y1
	JMP     more

vector:
	VPCMPGTB  (SI), Y1, Y0
	VPMOVMSKB Y0, AX
	POPCNTL   AX, AX
	SUBQ      AX, CX
	ADDQ      $32, SI

more:
	CMPQ      SI, DI
	JB        vector
	VPCMPGTB  (DI), Y1, Y0
	VPMOVMSKB Y0, AX
	SUBQ      DI, SI
	SHRXL     SI, AX, AX
	POPCNTL   AX, AX
	SUBQ      AX, CX
	VZEROUPPER
	MOVQ      CX, ret+24(FP)
	RET

#define FIND_STOP(at) \
	VMOVDQU   (at), Y0; \
	IN_SET(Y3, Y1); \
	VPMAXUB   xD4<>(SB), Y0, Y2; \
	VPCMPEQB  Y0, Y2, Y2; \
	VPOR      Y2, Y1, Y1; \
	VPCMPEQB  xCD<>(SB), Y0, Y2; \
	VPOR      Y2, Y1, Y1; \
	VPOR      x01<>(SB), Y0, Y2; \
	VPCMPEQB  x3B<>(SB), Y2, Y2; \
	VPOR      Y2, Y1, Y1; \
	VPMOVMSKB Y1, AX; \
	TZCNTL    AX, AX

// func indexTerminatorAVX2(text []byte) int
TEXT ·indexTerminatorAVX2(SB), NOSPLIT, $0-32
	MOVQ    text_base+0(FP), SI
	MOVQ    text_len+8(FP), CX
	LEAQ    -32(SI)(CX*1), DI // the last vector, which may overlap the one before
	VMOVDQU stops<>(SB), Y3

vector:
	FIND_STOP(SI)
	JCC  found
	ADDQ $32, SI
	CMPQ SI, DI
	JB   vector
	MOVQ DI, SI
	FIND_STOP(SI)

found:
	ADDQ SI, AX
	SUBQ text_base+0(FP), AX
	VZEROUPPER
	MOVQ AX, ret+24(FP)
	RET
