#include "textflag.h"

#define SIXTEEN(name, bytes) \
	DATA name+0(SB)/8, $bytes; \
	DATA name+8(SB)/8, $bytes; \
	GLOBL name(SB), RODATA|NOPTR, $16

SIXTEEN(twos<>, 0x0202020202020202)
SIXTEEN(backslashes<>, 0x5c5c5c5c5c5c5c5c)
SIXTEEN(spaces<>, 0x2020202020202020)
SIXTEEN(lastControls<>, 0x1f1f1f1f1f1f1f1f)
SIXTEEN(belowSixteen<>, 0x7070707070707070)
SIXTEEN(lowNibbles<>, 0x0f0f0f0f0f0f0f0f)
SIXTEEN(highBits<>, 0x8080808080808080)
SIXTEEN(belowThreeByteLead<>, 0x6060606060606060)
SIXTEEN(belowFourByteLead<>, 0x7070707070707070)

#define LOAD_SPECIALS \
	VBROADCASTI128 twos<>(SB), Y0;        \
	VBROADCASTI128 backslashes<>(SB), Y1; \
	VBROADCASTI128 spaces<>(SB), Y2

// Copies a block from SI to DI, and sets a bit of AX for each quote, backslash
// and control character in it. The zero flag is set if there is none. Flipping
// the 2 bit puts the quote just above the control characters.
#define COPY_BLOCK \
	VMOVDQU   (SI), Y3;   \
	VMOVDQU   Y3, (DI);   \
	VPXOR     Y0, Y3, Y4; \
	VPMINUB   Y2, Y4, Y5; \
	VPCMPEQB  Y4, Y5, Y5; \
	VPCMPEQB  Y1, Y3, Y3; \
	VPOR      Y5, Y3, Y3; \
	VPMOVMSKB Y3, AX;     \
	TESTL     AX, AX

// Points DI and SI at the arguments, and CX at the last offset in src where a block fits.
#define START \
	MOVQ dst+0(FP), DI;     \
	MOVQ src+8(FP), SI;     \
	MOVQ n+16(FP), CX;      \
	LEAQ -32(SI)(CX*1), CX; \
	LOAD_SPECIALS

// Copies blocks until one has a byte to handle, and then jumps to the label found.
// At its end, DI and SI are the numbers of bytes written and read.
#define COPY_PLAIN_BLOCKS \
block:                  \
	COPY_BLOCK;         \
	JNZ  found;         \
	ADDQ $32, SI;       \
	ADDQ $32, DI;       \
next:                   \
	CMPQ SI, CX;        \
	JLS  block;         \
done:                   \
	VZEROUPPER;         \
	SUBQ dst+0(FP), DI; \
	SUBQ src+8(FP), SI

// Moves DI and SI on to the first byte that AX marks.
#define SKIP_PLAIN \
	TZCNTL AX, AX; \
	ADDQ   AX, SI; \
	ADDQ   AX, DI

// Stores eight bytes, with a backslash before each that the low byte of AX selects,
// and shifts AX. unpack takes the bytes from one half of register. R10 points at escapeShuffles.
#define EXPAND_EIGHT(unpack, register) \
	MOVBLZX AX, DX;              \
	SHLL    $4, DX;              \
	unpack  X1, register, X5;    \
	VPSHUFB (R10)(DX*1), X5, X5; \
	VMOVDQU X5, (DI);            \
	POPCNTL DX, DX;              \
	LEAQ    8(DI)(DX*1), DI;     \
	SHRL    $8, AX

// func encodeAVX2(dst, src *byte, n, maxEscapes int) (written, read int)
TEXT ·encodeAVX2(SB), NOSPLIT, $0-48
	START
	MOVQ maxEscapes+24(FP), R9
	LEAQ ·escapes(SB), R8
	MOVQ SI, R11 // the dense loop is tried only from this position on

	COPY_PLAIN_BLOCKS
	MOVQ DI, written+32(FP)
	MOVQ SI, read+40(FP)
	RET

dense:
	// As in decodeAVX2, this loop has no branch for each escape. It encodes entire
	// blocks whose escapes are all short.
	VBROADCASTI128 (R8), Y8 // the letters of the first 16 control characters
	VBROADCASTI128 lastControls<>(SB), Y9
	VBROADCASTI128 belowSixteen<>(SB), Y10
	VPXOR          Y11, Y11, Y11
	LEAQ           ·escapeShuffles(SB), R10
	XORL           R12, R12 // the blocks since the last escape

denseBlock:
	CMPQ      R9, $40        // a block's escapes, and what its last store overwrites
	JLT       denseFailed
	VMOVDQU   (SI), Y3
	VPMINUB   Y9, Y3, Y4
	VPCMPEQB  Y3, Y4, Y4     // the control characters
	VPADDUSB  Y10, Y3, Y5
	VPSHUFB   Y5, Y8, Y5     // their letters, or 0
	VPCMPEQB  Y11, Y5, Y6
	VPTEST    Y4, Y6
	JNZ       denseFailed
	VPXOR     Y0, Y3, Y6
	VPMINUB   Y2, Y6, Y7
	VPCMPEQB  Y6, Y7, Y7
	VPCMPEQB  Y1, Y3, Y6
	VPOR      Y6, Y7, Y7
	VPMOVMSKB Y7, AX         // the bytes to escape
	VPBLENDVB Y4, Y5, Y3, Y3
	POPCNTL   AX, DX
	SUBQ      DX, R9
	INCL      R12
	TESTL     AX, AX
	MOVL      $0, DX
	CMOVLNE   DX, R12
	VEXTRACTI128 $1, Y3, X4
	EXPAND_EIGHT(VPUNPCKLQDQ, X3)
	EXPAND_EIGHT(VPUNPCKHQDQ, X3)
	EXPAND_EIGHT(VPUNPCKLQDQ, X4)
	EXPAND_EIGHT(VPUNPCKHQDQ, X4)
	ADDQ      $32, SI
	CMPQ      SI, CX
	JHI       done
	CMPL      R12, $8
	JCS       denseBlock
	JMP       block

denseFailed:
	LEAQ 32(SI), R11
	JMP  block

found:
	POPCNTL AX, DX
	CMPL    DX, $3
	JCS     oneEscape
	CMPQ    SI, R11
	JCC     dense

oneEscape:
	SKIP_PLAIN
	MOVBLZX (SI), AX
	MOVBLZX (R8)(AX*1), AX
	TESTL   AX, AX
	JZ      done
	DECQ    R9
	JLT     done
	MOVB    $0x5c, (DI)
	MOVB    AX, 1(DI)
	INCQ    SI
	ADDQ    $2, DI
	JMP     next

#define HEX_DIGIT(offset, shift) \
	MOVBLZX offset(SI), DX; \
	MOVBLSX (R9)(DX*1), DX; \
	SHLL    $shift, DX;     \
	ORL     DX, AX

// Stores those of the low eight bytes of register that the low byte of AX
// selects, and shifts AX. R10 points at cpu.SetBits.
#define PACK_EIGHT(register) \
	MOVBLZX AX, DX;           \
	VMOVQ   (R10)(DX*8), X5;  \
	VPSHUFB X5, register, X5; \
	VMOVQ   X5, (DI);         \
	POPCNTL DX, DX;           \
	ADDQ    DX, DI;           \
	SHRL    $8, AX

// func decodeAVX2(dst, src *byte, n int) (written, read int)
TEXT ·decodeAVX2(SB), NOSPLIT, $0-40
	START
	LEAQ ·unescaped(SB), R8
	LEAQ ·hexValues(SB), R9
	MOVQ SI, R11 // the dense loop is tried only after this position

	COPY_PLAIN_BLOCKS
	MOVQ DI, written+24(FP)
	MOVQ SI, read+32(FP)
	RET

dense:
	// HTML has an escape every few bytes, so a branch for each is slow. This loop
	// decodes entire blocks whose escapes are all in denseEscapes. It marks a byte
	// as escaped if the one before it is a backslash, which is right unless that
	// backslash is itself escaped; those are not in the table.
	VBROADCASTI128 lowNibbles<>(SB), Y8
	VBROADCASTI128 ·denseEscapes+0(SB), Y9
	VBROADCASTI128 ·denseEscapes+16(SB), Y10
	LEAQ           jsieve∕internal∕platform∕cpu·SetBits(SB), R10
	XORL           R12, R12 // the blocks since the last escape

denseBlock:
	VMOVDQU   (SI), Y3
	VPCMPEQB  -1(SI), Y1, Y4 // the escaped bytes
	VPSRLW    $4, Y3, Y5
	VPXOR     Y3, Y5, Y5
	VPAND     Y8, Y5, Y5     // the table index
	VPSHUFB   Y5, Y9, Y6
	VPCMPEQB  Y3, Y6, Y6
	VPANDN    Y4, Y6, Y6     // escaped, but not in the table
	VPXOR     Y0, Y3, Y7
	VPMINUB   Y2, Y7, Y11
	VPCMPEQB  Y7, Y11, Y7
	VPANDN    Y7, Y4, Y7     // an unescaped quote or control character
	VPOR      Y6, Y7, Y7
	VPMOVMSKB Y7, AX
	TESTL     AX, AX
	JNZ       denseFailed

	VPCMPEQB  Y1, Y3, Y6
	VPMOVMSKB Y6, AX
	VPSHUFB   Y5, Y10, Y5
	VPBLENDVB Y4, Y5, Y3, Y3
	INCL      R12
	TESTL     AX, AX
	MOVL      $0, DX
	CMOVLNE   DX, R12
	NOTL      AX             // the bytes to keep
	VEXTRACTI128 $1, Y3, X4
	PACK_EIGHT(X3)
	VPSRLDQ   $8, X3, X3
	PACK_EIGHT(X3)
	PACK_EIGHT(X4)
	VPSRLDQ   $8, X4, X4
	PACK_EIGHT(X4)
	ADDQ      $32, SI
	CMPQ      SI, CX
	JHI       denseEnd
	CMPL      R12, $8
	JCS       denseBlock
	JMP       denseEnd

denseFailed:
	LEAQ 512(SI), R11

denseEnd:
	// A block that ends in a backslash leaves its escape to the caller.
	CMPB -1(SI), $0x5c
	JNE  next
	DECQ SI
	JMP  next

found:
	POPCNTL AX, DX
	CMPL    DX, $3
	JCS     oneEscape
	CMPQ    SI, R11
	JLS     oneEscape
	CMPB    -1(SI), $0x5c
	JNE     dense

oneEscape:
	SKIP_PLAIN
	CMPQ SI, CX
	JHI  done
	CMPB (SI), $0x5c
	JNE  done
	MOVBLZX 1(SI), AX
	CMPB    AX, $0x75 // u
	JEQ     codeUnit
	MOVBLZX (R8)(AX*1), AX
	TESTL   AX, AX
	JZ      done
	MOVB    AX, (DI)
	ADDQ    $2, SI
	INCQ    DI
	JMP     next

codeUnit:
	// A byte that is no digit makes AX negative, and so too large below.
	XORL AX, AX
	HEX_DIGIT(2, 12)
	HEX_DIGIT(3, 8)
	HEX_DIGIT(4, 4)
	HEX_DIGIT(5, 0)
	CMPL AX, $0x80
	JCS  done
	CMPL AX, $0xd800
	JCC  done
	MOVL AX, DX
	ANDL $0x3f, DX
	ORL  $0x80, DX // the last byte
	SHRL $6, AX
	ADDQ $6, SI
	CMPL AX, $0x20
	JCC  threeBytes
	ORL  $0xc0, AX
	MOVB AX, (DI)
	MOVB DX, 1(DI)
	ADDQ $2, DI
	JMP  next

threeBytes:
	MOVB DX, 2(DI)
	MOVL AX, DX
	ANDL $0x3f, DX
	ORL  $0x80, DX
	MOVB DX, 1(DI)
	SHRL $6, AX
	ORL  $0xe0, AX
	MOVB AX, (DI)
	ADDQ $3, DI
	JMP  next

// func validAVX2(data *byte, n int, tables *[3][16]byte) bool
// It reads the three bytes before data.
TEXT ·validAVX2(SB), NOSPLIT, $0-25
	MOVQ data+0(FP), SI
	MOVQ n+8(FP), CX
	MOVQ tables+16(FP), AX
	LEAQ -32(SI)(CX*1), CX
	VBROADCASTI128 (AX), Y8
	VBROADCASTI128 16(AX), Y9
	VBROADCASTI128 32(AX), Y10
	VBROADCASTI128 lowNibbles<>(SB), Y11
	VBROADCASTI128 highBits<>(SB), Y12
	VBROADCASTI128 belowThreeByteLead<>(SB), Y13
	VBROADCASTI128 belowFourByteLead<>(SB), Y14
	VPXOR Y7, Y7, Y7

block:
	VMOVDQU -1(SI), Y0
	VMOVDQU (SI), Y2
	VPSRLW  $4, Y0, Y1
	VPSRLW  $4, Y2, Y2
	VPAND   Y11, Y0, Y0
	VPAND   Y11, Y1, Y1
	VPAND   Y11, Y2, Y2
	VPSHUFB Y1, Y8, Y1
	VPSHUFB Y0, Y9, Y0
	VPSHUFB Y2, Y10, Y2
	VPAND   Y1, Y0, Y0
	VPAND   Y2, Y0, Y0

	// The high bit must be set exactly where a long lead calls for a third or fourth byte.
	VMOVDQU  -2(SI), Y3
	VMOVDQU  -3(SI), Y4
	VPSUBUSB Y13, Y3, Y3
	VPSUBUSB Y14, Y4, Y4
	VPOR     Y4, Y3, Y3
	VPAND    Y12, Y3, Y3
	VPXOR    Y3, Y0, Y0
	VPOR     Y0, Y7, Y7

	ADDQ $32, SI
	CMPQ SI, CX
	JLS  block

	// Once more, overlapping, for what is left.
	SUBQ $32, SI
	CMPQ SI, CX
	MOVQ CX, SI
	JNE  block

	VPTEST Y7, Y7
	SETEQ  ret+24(FP)
	VZEROUPPER
	RET
