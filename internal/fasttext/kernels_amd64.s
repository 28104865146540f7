#include "textflag.h"

// The separator with each low nibble, other than the space; 0xFF where there is none.
DATA separators<>+0(SB)/8, $0xFFFFFFFFFFFFFF00
DATA separators<>+8(SB)/8, $0xFFFF0D0C0B0A09FF
GLOBL separators<>(SB), RODATA|NOPTR, $16

// The 32 bytes from offset 32 - 4n mask the first n floats.
DATA tailMasks<>+0(SB)/8, $-1
DATA tailMasks<>+8(SB)/8, $-1
DATA tailMasks<>+16(SB)/8, $-1
DATA tailMasks<>+24(SB)/8, $-1
GLOBL tailMasks<>(SB), RODATA|NOPTR, $64

// LOAD_MASK sets Y15 to the mask of the first size bytes. It negates size.
#define LOAD_MASK(size) \
	NEGQ    size;                 \
	LEAQ    tailMasks<>(SB), AX;  \
	VMOVDQU 32(AX)(size*1), Y15

// MASK_32 sets a bit of result for each separator at offset(SI).
#define MASK_32(offset, result) \
	VMOVDQU   offset(SI), Y2; \
	VPSHUFB   Y2, Y0, Y3;     \
	VPCMPEQB  Y2, Y3, Y3;     \
	VPCMPEQB  Y2, Y1, Y2;     \
	VPOR      Y2, Y3, Y3;     \
	VPMOVMSKB Y3, result

// func maskSeparatorsAVX2(masks []uint64, text []byte)
TEXT ·maskSeparatorsAVX2(SB), NOSPLIT, $0-48
	MOVQ           masks_base+0(FP), DI
	MOVQ           masks_len+8(FP), CX
	MOVQ           text_base+24(FP), SI
	VBROADCASTI128 separators<>(SB), Y0
	MOVL           $0x20, AX
	VMOVD          AX, X1
	VPBROADCASTB   X1, Y1

loop:
	DECQ CX
	JMI  done
	MASK_32(0, AX)
	MASK_32(32, BX)
	MOVL AX, (DI)
	MOVL BX, 4(DI)
	ADDQ $8, DI
	ADDQ $64, SI
	JMP  loop

done:
	VZEROUPPER
	RET

// The row kernels pass over all rows once for each block of columns, which stays
// in registers. DI and SI point to the block in the vector and in row 0, DX is the
// size of a row and R8 the bytes that remain of it, and BX points past the rows,
// whose negated count is R9.
#define BEGIN_ROWS \
	SHLQ $2, DX;          \
	MOVQ DX, R8;          \
	LEAQ (BX)(R9*4), BX;  \
	NEGQ R9

// FIND_ROW points AX to the block in the row that CX indexes.
#define FIND_ROW \
	MOVL  (BX)(CX*4), AX; \
	IMULQ DX, AX;         \
	ADDQ  SI, AX

#define ADVANCE(size) \
	ADDQ size, DI; \
	ADDQ size, SI; \
	SUBQ size, R8

#define FOR_8(operation) \
	operation(0, Y0);   \
	operation(32, Y1);  \
	operation(64, Y2);  \
	operation(96, Y3);  \
	operation(128, Y4); \
	operation(160, Y5); \
	operation(192, Y6); \
	operation(224, Y7)

#define LOAD(offset, register) VMOVUPS offset(DI), register
#define STORE(offset, register) VMOVUPS register, offset(DI)
#define ADD(offset, register) VADDPS offset(AX), register, register

// func sumRowsAVX2(sum, matrix []float32, rows []uint32)
TEXT ·sumRowsAVX2(SB), NOSPLIT, $0-72
	MOVQ sum_base+0(FP), DI
	MOVQ sum_len+8(FP), DX
	MOVQ matrix_base+24(FP), SI
	MOVQ rows_base+48(FP), BX
	MOVQ rows_len+56(FP), R9
	BEGIN_ROWS

block64:
	CMPQ R8, $256
	JLT  block16
	FOR_8(LOAD)
	MOVQ R9, CX

loop64:
	FIND_ROW
	FOR_8(ADD)
	INCQ CX
	JNZ  loop64
	FOR_8(STORE)
	ADVANCE($256)
	JMP  block64

block16:
	CMPQ R8, $64
	JLT  tail
	LOAD(0, Y0)
	LOAD(32, Y1)
	MOVQ R9, CX

loop16:
	FIND_ROW
	ADD(0, Y0)
	ADD(32, Y1)
	INCQ CX
	JNZ  loop16
	STORE(0, Y0)
	STORE(32, Y1)
	ADVANCE($64)
	JMP  block16

tail:
	TESTQ      R8, R8
	JLE        done
	MOVQ       $32, R10
	CMPQ       R8, R10
	CMOVQLT    R8, R10
	LOAD_MASK(R10)
	VMASKMOVPS (DI), Y15, Y0
	MOVQ       R9, CX

loopTail:
	FIND_ROW
	VMASKMOVPS (AX), Y15, Y1
	VADDPS     Y1, Y0, Y0
	INCQ       CX
	JNZ        loopTail
	VMASKMOVPS Y0, Y15, (DI)
	ADVANCE($32)
	JMP        tail

done:
	VZEROUPPER
	RET

// func addToRowsAVX2(vector, matrix []float32, rows []uint32)
TEXT ·addToRowsAVX2(SB), NOSPLIT, $0-72
	MOVQ vector_base+0(FP), DI
	MOVQ vector_len+8(FP), DX
	MOVQ matrix_base+24(FP), SI
	MOVQ rows_base+48(FP), BX
	MOVQ rows_len+56(FP), R9
	BEGIN_ROWS
	MOVQ R9, CX

row:
	FIND_ROW
	XORQ R8, R8

column:
	VMOVUPS (DI)(R8*1), Y0
	VADDPS  (AX)(R8*1), Y0, Y0
	VMOVUPS Y0, (AX)(R8*1)
	ADDQ    $32, R8
	CMPQ    R8, DX
	JLT     column
	INCQ    CX
	JNZ     row
	VZEROUPPER
	RET

// func multiplyRowsAVX2(products, matrix, vector []float32)
TEXT ·multiplyRowsAVX2(SB), NOSPLIT, $0-72
	MOVQ       products_base+0(FP), DI
	MOVQ       products_len+8(FP), CX
	MOVQ       matrix_base+24(FP), SI
	MOVQ       vector_base+48(FP), BX
	MOVQ       vector_len+56(FP), DX
	SHLQ       $2, DX
	MOVQ       DX, R8
	ANDQ       $-32, R8                // the bytes of a row that fill registers
	MOVQ       DX, R10
	ANDQ       $31, R10
	LOAD_MASK(R10)
	VMASKMOVPS (BX)(R8*1), Y15, Y14

row:
	VMASKMOVPS (SI)(R8*1), Y15, Y0
	VMULPS     Y14, Y0, Y0
	XORQ       AX, AX
	CMPQ       AX, R8
	JGE        reduce

column:
	VMOVUPS (SI)(AX*1), Y1
	VMULPS  (BX)(AX*1), Y1, Y1
	VADDPS  Y1, Y0, Y0
	ADDQ    $32, AX
	CMPQ    AX, R8
	JLT     column

reduce:
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VMOVHLPS     X0, X0, X1
	VADDPS       X1, X0, X0
	VMOVSHDUP    X0, X1
	VADDSS       X1, X0, X0
	VMOVSS       X0, (DI)
	ADDQ         $4, DI
	ADDQ         DX, SI
	DECQ         CX
	JNZ          row
	VZEROUPPER
	RET
