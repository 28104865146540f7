#include "textflag.h"

// The sum kernels add 32 bytes as 16 words, without widening them. "both" gets
// even + 256*odd modulo 2^16, and "odd" gets the odd bytes alone, from which
// STORE_SUMS recovers the even ones and restores the order of the lanes.
#define CLEAR(both, odd) \
	VPXOR both, both, both \
	VPXOR odd, odd, odd

#define ADD_BYTES(offset, both, odd) \
	VMOVDQU offset(AX), Y10 \
	VPADDW  Y10, both, both \
	VPSRLW  $8, Y10, Y10    \
	VPADDW  Y10, odd, odd

#define STORE_SUMS(offset, both, odd) \
	VPSLLW     $8, odd, Y10          \
	VPSUBW     Y10, both, both       \
	VPUNPCKLWD odd, both, Y10        \
	VPUNPCKHWD odd, both, Y11        \
	VPERM2I128 $0x20, Y11, Y10, both \
	VPERM2I128 $0x31, Y11, Y10, odd  \
	VPADDW     offset(DI), both, both \
	VPADDW     offset+32(DI), odd, odd \
	VMOVDQU    both, offset(DI)      \
	VMOVDQU    odd, offset+32(DI)

// func sumWideRowsAVX2(out *sums, table []byte, offsets []uint32)
TEXT ·sumWideRowsAVX2(SB), NOSPLIT, $0-56
	MOVQ out+0(FP), DI
	MOVQ table_base+8(FP), SI
	MOVQ offsets_base+32(FP), BX
	MOVQ offsets_len+40(FP), CX
	CLEAR(Y0, Y1)
	CLEAR(Y2, Y3)
	CLEAR(Y4, Y5)
	CLEAR(Y6, Y7)
	CLEAR(Y8, Y9)
	JMP  more

row:
	MOVL (BX), AX
	ADDQ $4, BX
	ADDQ SI, AX
	ADD_BYTES(0, Y0, Y1)
	ADD_BYTES(32, Y2, Y3)
	ADD_BYTES(64, Y4, Y5)
	ADD_BYTES(96, Y6, Y7)
	ADD_BYTES(128, Y8, Y9)

more:
	DECQ CX
	JGE  row
	STORE_SUMS(0, Y0, Y1)
	STORE_SUMS(64, Y2, Y3)
	STORE_SUMS(128, Y4, Y5)
	STORE_SUMS(192, Y6, Y7)
	STORE_SUMS(256, Y8, Y9)
	VZEROUPPER
	RET

// func sumNarrowRowsAVX2(out *sums, table []byte, offsets []uint32)
TEXT ·sumNarrowRowsAVX2(SB), NOSPLIT, $0-56
	MOVQ out+0(FP), DI
	MOVQ table_base+8(FP), SI
	MOVQ offsets_base+32(FP), BX
	MOVQ offsets_len+40(FP), CX
	CLEAR(Y0, Y1)
	JMP  more

row:
	MOVL (BX), AX
	ADDQ $4, BX
	ADDQ SI, AX
	ADD_BYTES(0, Y0, Y1)

more:
	DECQ CX
	JGE  row
	STORE_SUMS(0, Y0, Y1)
	VZEROUPPER
	RET

// counterLanes has all bits set in the lanes before model.FirstLane, which excludes them from a minimum.
DATA counterLanes<>+0(SB)/8, $0x0000ffffffffffff
GLOBL counterLanes<>(SB), RODATA|NOPTR, $32

// LOAD_SUMS loads 32 lanes and updates the running minimum in Y12.
#define LOAD_SUMS(offset, low, high) \
	VMOVDQU offset(SI), low     \
	VMOVDQU offset+32(SI), high \
	VPMINUW low, high, Y13      \
	VPMINUW Y13, Y12, Y12

// BROADCAST_MINIMUM puts the minimum of Y12 in AX and in all lanes of Y12, and the limit in all lanes of Y13.
#define BROADCAST_MINIMUM \
	VEXTRACTI128 $1, Y12, X13  \
	VPMINUW      X12, X13, X12 \
	VPHMINPOSUW  X12, X12      \
	VMOVD        X12, AX       \
	VPBROADCASTW X12, Y12      \
	VMOVD        CX, X13       \
	VPBROADCASTW X13, Y13

// Packing interleaves the halves of its operands; the permutation undoes that.
#define STORE_DEFICITS(offset, low, high) \
	VPSUBW    Y12, low, low   \
	VPSUBW    Y12, high, high \
	VPMINUW   Y13, low, low   \
	VPMINUW   Y13, high, high \
	VPACKUSWB high, low, low  \
	VPERMQ    $0xd8, low, low \
	VMOVDQU   low, offset(DI)

// func subtractWideMinimumAVX2(out *row, in *sums, limit uint16) uint16
TEXT ·subtractWideMinimumAVX2(SB), NOSPLIT, $0-26
	MOVQ    out+0(FP), DI
	MOVQ    in+8(FP), SI
	MOVWLZX limit+16(FP), CX
	VMOVDQU counterLanes<>(SB), Y12
	VPOR    (SI), Y12, Y0
	VMOVDQU 32(SI), Y1
	VPMINUW Y0, Y1, Y12
	LOAD_SUMS(64, Y2, Y3)
	LOAD_SUMS(128, Y4, Y5)
	LOAD_SUMS(192, Y6, Y7)
	LOAD_SUMS(256, Y8, Y9)
	BROADCAST_MINIMUM
	STORE_DEFICITS(0, Y0, Y1)
	STORE_DEFICITS(32, Y2, Y3)
	STORE_DEFICITS(64, Y4, Y5)
	STORE_DEFICITS(96, Y6, Y7)
	STORE_DEFICITS(128, Y8, Y9)
	MOVW    AX, ret+24(FP)
	VZEROUPPER
	RET

// func subtractNarrowMinimumAVX2(out *row, in *sums, limit uint16) uint16
TEXT ·subtractNarrowMinimumAVX2(SB), NOSPLIT, $0-26
	MOVQ    out+0(FP), DI
	MOVQ    in+8(FP), SI
	MOVWLZX limit+16(FP), CX
	VMOVDQU counterLanes<>(SB), Y12
	VPOR    (SI), Y12, Y0
	VMOVDQU 32(SI), Y1
	VPMINUW Y0, Y1, Y12
	BROADCAST_MINIMUM
	STORE_DEFICITS(0, Y0, Y1)
	MOVW    AX, ret+24(FP)
	VZEROUPPER
	RET

// func markLanesAtMostAVX2(out *laneSet, in *sums, width int, limit uint16)
TEXT ·markLanesAtMostAVX2(SB), NOSPLIT, $0-26
	MOVQ         out+0(FP), DI
	MOVQ         in+8(FP), SI
	MOVQ         width+16(FP), CX
	VPBROADCASTW limit+24(FP), Y0

group:
	VPMAXUW   (SI), Y0, Y1
	VPMAXUW   32(SI), Y0, Y2
	VPCMPEQW  Y0, Y1, Y1
	VPCMPEQW  Y0, Y2, Y2
	VPACKSSWB Y2, Y1, Y1
	VPERMQ    $0xd8, Y1, Y1
	VPMOVMSKB Y1, AX
	MOVL      AX, (DI)
	ADDQ      $64, SI
	ADDQ      $4, DI
	SUBQ      $32, CX
	JNZ       group
	VZEROUPPER
	RET

// func matchFingerprintAVX2(bucket *byte, fingerprint uint16) uint32
TEXT ·matchFingerprintAVX2(SB), NOSPLIT, $0-20
	MOVQ         bucket+0(FP), SI
	VPBROADCASTW fingerprint+8(FP), Y0
	VPCMPEQW     (SI), Y0, Y0
	VPMOVMSKB    Y0, AX
	ANDL         $0x55555555, AX
	MOVL         AX, ret+16(FP)
	VZEROUPPER
	RET

// IN_RANGE sets the top bit of each byte of Y5 whose low 7 bits in "in" are in a
// range. "first" holds 0x80 minus its first byte, and "last" 0x7f minus its last.
#define IN_RANGE(in, first, last) \
	VPADDB in, first, Y5 \
	VPADDB in, last, Y6  \
	VPANDN Y5, Y6, Y5

#define CLASSIFY(offset, wordBytes, separators) \
	VMOVDQU   offset(SI), Y0 \
	VPOR      Y0, Y1, Y4     \
	IN_RANGE(Y4, Y2, Y3)     \
	VPOR      Y0, Y5, Y5     \
	VPMOVMSKB Y5, wordBytes  \
	IN_RANGE(Y0, Y7, Y8)     \
	VPANDN    Y5, Y0, Y5     \
	VPMOVMSKB Y5, separators

// The lower-case bit, then the bounds of a-z and of .-@ as IN_RANGE takes them.
DATA byteClasses<>+0(SB)/8, $0x3f52051f20
GLOBL byteClasses<>(SB), RODATA|NOPTR, $8

// func classifyBytesAVX2(block *[64]byte) (wordBytes, separators uint64)
TEXT ·classifyBytesAVX2(SB), NOSPLIT, $0-24
	MOVQ         block+0(FP), SI
	VPBROADCASTB byteClasses<>+0(SB), Y1
	VPBROADCASTB byteClasses<>+1(SB), Y2
	VPBROADCASTB byteClasses<>+2(SB), Y3
	VPBROADCASTB byteClasses<>+3(SB), Y7
	VPBROADCASTB byteClasses<>+4(SB), Y8
	CLASSIFY(0, AX, CX)
	CLASSIFY(32, BX, DX)
	SHLQ         $32, BX
	ORQ          BX, AX
	MOVQ         AX, wordBytes+8(FP)
	SHLQ         $32, DX
	ORQ          DX, CX
	MOVQ         CX, separators+16(FP)
	VZEROUPPER
	RET

// lastFour shuffles twelve symbols into the eight 4-grams that end with the last eight.
DATA lastFour<>+0(SB)/4, $0x01020304
DATA lastFour<>+4(SB)/4, $0x02030405
DATA lastFour<>+8(SB)/4, $0x03040506
DATA lastFour<>+12(SB)/4, $0x04050607
DATA lastFour<>+16(SB)/4, $0x05060708
DATA lastFour<>+20(SB)/4, $0x06070809
DATA lastFour<>+24(SB)/4, $0x0708090a
DATA lastFour<>+28(SB)/4, $0x08090a0b
GLOBL lastFour<>(SB), RODATA|NOPTR, $32

// PROBE replaces the rows in Y1 by those of the keys in Y2, where there are any and Y6 is clear.
#define PROBE \
	VPMULLD    Y2, Y8, Y3         \
	VPSRLVD    Y12, Y3, Y3        \
	VPXOR      Y6, Y13, Y4        \
	VPXOR      Y5, Y5, Y5         \
	VPGATHERDD Y4, (SI)(Y3*4), Y5 \
	VPMULLD    Y2, Y9, Y2         \
	VPANDN     Y2, Y14, Y2        \
	VPOR       Y10, Y2, Y2        \
	VPXOR      Y2, Y5, Y5         \
	VPMINUD    Y14, Y5, Y2        \
	VPCMPEQD   Y2, Y5, Y2         \
	VPBLENDVB  Y2, Y5, Y1, Y1

// STOP sets Y6 where the symbol at an offset is a boundary, past which no n-gram reaches.
#define STOP(offset) \
	VPMOVZXBD offset(R8)(BX*1), Y2 \
	VPCMPEQD  Y2, Y15, Y2          \
	VPOR      Y2, Y6, Y6

// func findRowsAVX2(offsets []uint32, symbols, slots *byte, factors *[6]uint32)
TEXT ·findRowsAVX2(SB), NOSPLIT, $0-48
	MOVQ         offsets_base+0(FP), DI
	MOVQ         offsets_len+8(FP), CX
	MOVQ         symbols+24(FP), R8
	MOVQ         slots+32(FP), SI
	MOVQ         factors+40(FP), AX
	VPBROADCASTD (AX), Y8           // slot factor
	VPBROADCASTD 4(AX), Y9          // fingerprint factor
	VPBROADCASTD 8(AX), Y10         // MaxRows
	VPBROADCASTD 12(AX), Y11        // row width
	VPBROADCASTD 16(AX), Y12        // slot shift
	VPBROADCASTD 20(AX), Y7         // fifth factor
	VPCMPEQD     Y13, Y13, Y13
	VPADDD       Y13, Y10, Y14      // MaxRows - 1
	VPSRLD       $31, Y13, Y15      // Boundary
	XORQ         BX, BX

eight:
	VBROADCASTI128 (R8)(BX*1), Y0
	VPSHUFB        lastFour<>(SB), Y0, Y0
	VPMOVZXBD      4(R8)(BX*1), Y1
	VPXOR          Y6, Y6, Y6
	VPSRLD         $16, Y13, Y2
	VPAND          Y0, Y2, Y2
	PROBE
	STOP(3)
	VPSRLD         $8, Y13, Y2
	VPAND          Y0, Y2, Y2
	PROBE
	STOP(2)
	VMOVDQA        Y0, Y2
	PROBE
	STOP(1)
	VPMOVZXBD      (R8)(BX*1), Y2
	VPMULLD        Y2, Y7, Y2
	VPADDD         Y0, Y2, Y2
	PROBE
	VPMULLD        Y11, Y1, Y1
	VMOVDQU        Y1, (DI)(BX*4)
	ADDQ           $8, BX
	CMPQ           BX, CX
	JLT            eight
	VZEROUPPER
	RET

// func prefetchRows(table []byte, offsets []uint32, width int)
TEXT ·prefetchRows(SB), NOSPLIT, $0-56
	MOVQ table_base+0(FP), SI
	MOVQ offsets_base+24(FP), BX
	MOVQ offsets_len+32(FP), CX
	MOVQ width+48(FP), DX
	DECQ DX                     // the last byte of a row
	MOVQ DX, DI
	SHRQ $1, DI                 // its middle
	JMP  more

row:
	MOVL       (BX), AX
	ADDQ       $4, BX
	ADDQ       SI, AX
	PREFETCHT0 (AX)
	PREFETCHT0 (AX)(DI*1)
	PREFETCHT0 (AX)(DX*1)

more:
	DECQ CX
	JGE  row
	RET
