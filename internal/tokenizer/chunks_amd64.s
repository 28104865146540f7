#include "go_asm.h"
#include "textflag.h"

// CUT writes the offset of the lowest set bit of AX, even if there is none, and clears the bit.
#define CUT(at) TZCNTQ AX, DX; ADDL BX, DX; MOVW DX, at(R10); BLSRQ AX, AX

// CUTS writes the offsets of the set bits in the low byte of AX, and shifts that byte out.
#define CUTS \
	MOVBLZX AX, DX; SHRQ $8, AX; VPMOVZXBW (R8)(DX*8), X6; VPADDW X9, X6, X6; VPADDW X10, X9, X9; \
	VMOVDQU X6, (DI); POPCNTL DX, DX; LEAQ (DI)(DX*2), DI

// SETS leaves in out the sets of the cut table that the 32 bytes at src belong to.
#define SETS(src, high, low, out) \
	VMOVDQU src, Y6; VPSRLW $4, Y6, out; VPAND Y4, Y6, Y6; VPAND Y4, out, out; \
	VPSHUFB Y6, low, Y6; VPSHUFB out, high, out; VPAND Y6, out, out

// JOINED leaves in out a bit for each of 32 bytes that no cut follows.
#define JOINED(before, after, out) \
	SETS(before, Y0, Y1, Y7); SETS(after, Y2, Y3, Y8); \
	VPAND Y7, Y8, Y7; VPCMPEQB Y5, Y7, Y7; VPMOVMSKB Y7, out

// func findCutsAVX2(c *chunks, size int, cuts *cutTable, setBits *[256][8]byte) int
TEXT ·findCutsAVX2(SB), NOSPLIT, $0-40
	MOVQ           c+0(FP), R11
	MOVQ           chunks_text(R11), SI
	MOVQ           size+8(FP), CX
	MOVQ           cuts+16(FP), AX
	VBROADCASTI128 cutTable_nibbles(AX), Y0
	VBROADCASTI128 (cutTable_nibbles+16)(AX), Y1
	VBROADCASTI128 (cutTable_nibbles+32)(AX), Y2
	VBROADCASTI128 (cutTable_nibbles+48)(AX), Y3
	MOVL           $15, AX
	VMOVD          AX, X4
	VPBROADCASTB   X4, Y4
	VPXOR          Y5, Y5, Y5
	VPCMPEQW       X9, X9, X9
	VPSRLW         $15, X9, X9             // in each lane, the first offset of the next 8 bytes
	VPSLLW         $3, X9, X10
	MOVQ           setBits+24(FP), R8
	ADDQ           $(chunks_bounds+2), R11
	MOVQ           R11, DI                 // the next cut goes here
	MOVL           $1, BX                  // the first offset of the block

block:
	PREFETCHT0 1024(SI)(BX*1)
	JOINED(-1(SI)(BX*1), (SI)(BX*1), AX)
	JOINED(31(SI)(BX*1), 32(SI)(BX*1), DX)
	SHLQ      $32, DX
	ORQ       DX, AX
	NOTQ      AX
	CUTS; CUTS; CUTS; CUTS; CUTS; CUTS; CUTS; CUTS
	ADDQ $64, BX
	CMPQ BX, CX
	JLE  block

	SUBQ R11, DI
	SHRQ $1, DI
	MOVQ DI, ret+32(FP)
	VZEROUPPER
	RET

// A ring on the stack holds the keys and buckets of the last LAG chunks, whose buckets are being
// prefetched. R11 is its start and R12 the offset in it.
#define LAG 32
#define ADVANCE ADDL $32, R12; ANDL $(32*LAG-1), R12

// PREFETCH_BUCKET makes the key of chunk BX+ahead, and starts to fetch its bucket.
#define PREFETCH_BUCKET(ahead) \
	MOVWLZX    (chunks_bounds+2*ahead)(DI)(BX*2), AX; \
	MOVWLZX    (chunks_bounds+2*ahead+2)(DI)(BX*2), CX; \
	VMOVDQU    (SI)(AX*1), X0; \
	SUBL       AX, CX; \
	CMPL       CX, R13; \
	CMOVLHI    R13, CX; \
	ADDL       CX, CX; \
	VPOR       (R9)(CX*8), X0, X0; \
	VMOVDQU    X0, (R11)(R12*1); \
	VMOVQ      X0, AX; \
	VPEXTRQ    $1, X0, CX; \
	IMULQ      R14, AX; \
	IMULQ      R15, CX; \
	ADDQ       CX, AX; \
	SHRQ       $(64-const_bucketBits), AX; \
	ANDL       bucketMask-1032(SP), AX; \
	SHLL       $6, AX; \
	ADDQ       R8, AX; \
	PREFETCHT0 (AX); \
	MOVQ       AX, 16(R11)(R12*1)

// READ_ENTRY reads the entry of chunk BX.
#define READ_ENTRY \
	MOVQ         16(R11)(R12*1), AX; \
	VPBROADCASTQ (R11)(R12*1), Y1; \
	VPBROADCASTQ 8(R11)(R12*1), Y2; \
	VPCMPEQQ     bucket_lo(AX), Y1, Y1; \
	VPCMPEQQ     bucket_hi(AX), Y2, Y2; \
	VPAND        Y1, Y2, Y1; \
	VMOVMSKPD    Y1, CX; \
	ORL          $(1<<const_ways), CX; \
	TZCNTL       CX, CX; \
	MOVL         bucket_entries(AX)(CX*4), AX; \
	MOVL         AX, chunks_entries(DI)(BX*4); \
	MOVBLZX      AX, CX; \
	ADDQ         CX, R10

// func lookUpAVX2(c *chunks, first, n int, table []bucket) (count int)
TEXT ·lookUpAVX2(SB), 0, $1032-56
	MOVQ c+0(FP), DI
	MOVQ chunks_text(DI), SI
	MOVQ table_base+24(FP), R8
	MOVQ table_len+32(FP), AX
	DECQ AX
	MOVQ AX, bucketMask-1032(SP)
	LEAQ ·paddings(SB), R9
	MOVL $(const_maxInline+1), R13
	MOVQ $const_factorLo, R14
	MOVQ $const_factorHi, R15
	XORL R10, R10                 // the count
	XORL R12, R12
	MOVQ first+8(FP), BX
	LEAQ ring-1024(SP), R11
	LEAQ LAG(BX), DX
	CMPQ DX, n+16(FP)
	CMOVQGT n+16(FP), DX
	JMP  filling

fill:
	PREFETCH_BUCKET(0)
	ADVANCE
	INCQ BX

filling:
	CMPQ BX, DX
	JLT  fill
	XORL R12, R12
	MOVQ first+8(FP), BX
	MOVQ n+16(FP), DX
	SUBQ $LAG, DX
	JMP  steadyTest

steady:
	READ_ENTRY
	PREFETCH_BUCKET(LAG)
	ADVANCE
	INCQ BX

steadyTest:
	CMPQ BX, DX
	JLT  steady
	JMP  draining

drain:
	READ_ENTRY
	ADVANCE
	INCQ BX

draining:
	CMPQ BX, n+16(FP)
	JLT  drain
	MOVQ R10, count+48(FP)
	VZEROUPPER
	RET

// func listMissedAVX2(c *chunks, first, n int) (missed int)
TEXT ·listMissedAVX2(SB), NOSPLIT, $0-32
	MOVQ    c+0(FP), DI
	MOVQ    first+8(FP), BX
	MOVQ    n+16(FP), R11
	MOVQ    BX, R8                // how many are listed
	VPXOR   Y0, Y0, Y0
	JMP     more

#define ZEROS(at) VPCMPEQD (chunks_entries+4*at)(DI)(BX*4), Y0, Y1; VMOVMSKPS Y1, DX; SHLQ $at, DX; ORQ DX, AX

block:
	XORL    AX, AX
	ZEROS(0); ZEROS(8); ZEROS(16); ZEROS(24); ZEROS(32); ZEROS(40); ZEROS(48); ZEROS(56)
	MOVQ    R11, CX
	SUBQ    BX, CX
	MOVL    $64, DX
	CMPQ    CX, DX
	CMOVQGT DX, CX
	BZHIQ   CX, AX, AX
	LEAQ    chunks_missed(DI)(R8*2), R10
	POPCNTQ AX, DX
	ADDQ    DX, R8

list:
	CUT(0); CUT(2); CUT(4); CUT(6); CUT(8); CUT(10); CUT(12); CUT(14)
	LEAQ 16(R10), R10
	JNZ  list
	ADDQ $64, BX

more:
	CMPQ BX, R11
	JLT  block
	MOVQ R8, missed+24(FP)
	VZEROUPPER
	RET

// func copyIDsAVX2(out []uint32, entries []entry, ids []uint32) int
TEXT ·copyIDsAVX2(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ entries_base+24(FP), R8
	MOVQ entries_len+32(FP), R9
	MOVQ ids_base+48(FP), SI
	XORL BX, BX
	XORL R10, R10
	JMP  more

entry:
	MOVL    (R8)(BX*4), AX
	MOVBLZX AX, CX
	SHRL    $8, AX
	MOVQ    R10, DX
	ADDQ    CX, R10
	INCQ    BX

step:
	VMOVDQU (SI)(AX*4), Y0
	VMOVDQU Y0, (DI)(DX*4)
	ADDQ    $const_copyStep, AX
	ADDQ    $const_copyStep, DX
	CMPQ    DX, R10
	JLT     step

more:
	CMPQ BX, R9
	JLT  entry
	MOVQ R10, ret+72(FP)
	VZEROUPPER
	RET
