#include "textflag.h"

// func hashShortSpansBMI2(hashes []uint64, text []byte, spans []Span, masks *[17][4]uint64) int
//
// It is hashShortSpansPortable in two thirds of the instructions that the compiler emits.
TEXT ·hashShortSpansBMI2(SB), NOSPLIT, $0-88
	MOVQ hashes_base+0(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ text_len+32(FP), R8
	MOVQ spans_base+48(FP), R9
	MOVQ spans_len+56(FP), R10
	MOVQ masks+72(FP), R11
	MOVQ $0x9E3779B97F4A7C15, R12 // the constants of Mix
	MOVQ $0xD6E8FEB86659FD93, R13
	SUBQ $16, R8                  // the last start from which 16 bytes can be read

	// CX counts up from minus the number of spans to zero.
	LEAQ (DI)(R10*8), DI
	LEAQ (R9)(R10*8), R9
	MOVQ R10, CX
	NEGQ CX
	JZ   done

	PCALIGN $32
loop:
	MOVL  (R9)(CX*8), AX  // start
	MOVL  4(R9)(CX*8), BX
	SUBL  AX, BX          // size
	CMPL  BX, $16
	JA    done
	CMPQ  AX, R8
	JGT   done
	SHLL  $5, BX
	MOVQ  (SI)(AX*1), DX
	MOVQ  8(SI)(AX*1), AX
	ANDQ  (R11)(BX*1), DX
	ANDQ  8(R11)(BX*1), AX
	XORQ  16(R11)(BX*1), AX
	XORQ  R12, DX
	XORQ  R13, AX
	MULXQ AX, AX, DX
	XORQ  DX, AX
	MOVQ  AX, (DI)(CX*8)
	INCQ  CX
	JNZ   loop

done:
	ADDQ R10, CX
	MOVQ CX, ret+80(FP)
	RET
