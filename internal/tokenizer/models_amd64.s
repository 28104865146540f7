#include "go_asm.h"
#include "textflag.h"

// func lookUpRanksAVX2(t *mergeTable, queries []rankQuery, candidates []uint32)
TEXT ·lookUpRanksAVX2(SB), NOSPLIT, $0-56
	MOVQ t+0(FP), AX
	MOVQ mergeTable_groups(AX), R8
	MOVQ (mergeTable_groups+8)(AX), R9
	DECQ R9
	MOVQ mergeTable_slots(AX), R10
	MOVQ (mergeTable_slots+8)(AX), R11
	DECQ R11
	MOVQ queries_base+8(FP), SI
	MOVQ queries_len+16(FP), R12
	MOVQ candidates_base+32(FP), DI
	MOVQ $const_hashMultiplier, R13
	MOVL $const_noRank, R14
	TESTQ R12, R12
	JZ   done

	// The first loop starts to fetch each pair's slot, and stores its index instead of the candidate.
locate:
	MOVQ       -8(SI)(R12*8), AX
	MOVL       AX, R15
	ANDL       $const_maxPosition, R15
	SHRQ       $const_positionBits, AX
	IMULQ      R13, AX               // the hash
	RORXQ      $42, AX, DX
	ANDL       R9, DX
	MOVL       (R8)(DX*4), DX        // the group
	RORXQ      $38, AX, CX
	ANDL       $15, CX
	IMULQ      DX, AX
	SHRQ       $40, AX
	BTL        CX, DX
	CMOVLCC    R14, AX               // A pair that the filter rejects goes to one slot.
	ANDL       R11, AX
	PREFETCHT0 (R10)(AX*8)
	MOVL       AX, (DI)(R15*4)
	DECQ       R12
	JNZ        locate
	MOVQ       queries_len+16(FP), R12

read:
	MOVQ    -8(SI)(R12*8), BX
	MOVL    BX, R15
	ANDL    $const_maxPosition, R15
	MOVL    (DI)(R15*4), AX
	XORQ    R15, BX
	SHLQ    $(const_idBits-const_positionBits), BX
	XORQ    (R10)(AX*8), BX
	CMPQ    BX, R14
	CMOVQHI R14, BX
	SHLL    $const_positionBits, BX
	ORL     R15, BX
	MOVL    BX, (DI)(R15*4)
	DECQ    R12
	JNZ     read

done:
	RET

// func chooseMergesAVX2(words []word, candidates []uint32, masks *[64 + chooseStep]uint32) int
TEXT ·chooseMergesAVX2(SB), NOSPLIT, $0-64
	MOVQ words_base+0(FP), SI
	MOVQ words_len+8(FP), R9
	MOVQ candidates_base+24(FP), R8
	MOVQ masks+48(FP), R10
	ADDQ $(4*64), R10
	MOVQ SI, DI                      // the next word to keep goes here
	JMP  more

// LOWEST leaves in out the lowest of chooseStep candidates from DX, each masked by its value from CX.
#define LOWEST(out) \
	VMOVDQU (DX), out; VMOVDQU 32(DX), Y1; VMOVDQU 64(DX), Y2; \
	VPOR (R10)(CX*4), out, out; VPOR 32(R10)(CX*4), Y1, Y1; VPOR 64(R10)(CX*4), Y2, Y2; \
	VPMINUD Y1, Y2, Y1; VPMINUD Y1, out, out

longer:
	ADDQ    $(4*const_chooseStep), DX
	ADDQ    $const_chooseStep, CX
	LOWEST(Y3)
	VPMINUD Y3, Y0, Y0
	JMP     rest

word:
	MOVWLZX word_start(SI), DX
	MOVWLZX word_size(SI), CX
	LEAQ    (R8)(DX*4), DX
	NEGQ    CX
	LOWEST(Y0)

rest:
	CMPQ         CX, $-const_chooseStep
	JLT          longer
	VEXTRACTI128 $1, Y0, X1
	VPMINUD      X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPMINUD      X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPMINUD      X1, X0, X0
	VMOVD        X0, word_best(SI)
	ADDQ         $word__size, SI

more:
	DECQ R9
	JGE  word

	// A loop of its own keeps the long wait for each minimum out of the chain of output addresses.
	MOVQ DI, R8
	MOVQ DI, R10
	JMP  keeping

keep:
	MOVQ word_liveMask(R8), AX
	MOVL word_start(R8), BX
	MOVL word_best(R8), CX
	MOVQ AX, word_liveMask(DI)
	MOVL BX, word_start(DI)
	MOVL CX, word_best(DI)
	LEAQ word__size(DI), AX
	SHRL $const_positionBits, CX
	CMPL CX, $const_noRank
	CMOVQNE AX, DI
	ADDQ $word__size, R8

keeping:
	CMPQ R8, SI
	JNE  keep
	SUBQ R10, DI
	SHRQ $4, DI
	MOVQ DI, ret+56(FP)
	VZEROUPPER
	RET

// func mergeOnceAVX2(words []word, joined, symbols, candidates []uint32, queries []rankQuery)
TEXT ·mergeOnceAVX2(SB), NOSPLIT, $0-120
	MOVQ words_base+0(FP), SI
	MOVQ words_len+8(FP), R9
	MOVQ joined_base+24(FP), R8
	MOVQ symbols_base+48(FP), R10
	MOVQ candidates_base+72(FP), R11
	MOVQ queries_base+96(FP), DI
	MOVQ R9, CX
	SHLQ $4, CX
	JZ   more

fetch:
	MOVL       (word_best-word__size)(SI)(CX*1), AX
	SHRL       $const_positionBits, AX
	PREFETCHT0 (R8)(AX*4)
	SUBQ       $word__size, CX
	JNZ        fetch
	JMP        more

word:
	MOVL    word_best(SI), AX
	MOVL    AX, BX
	SHRL    $const_positionBits, AX
	MOVL    (R8)(AX*4), AX                // the id
	ANDL    $const_maxPosition, BX          // at
	MOVWLZX word_start(SI), R12
	MOVL    BX, CX
	SUBL    R12, CX
	MOVQ    word_liveMask(SI), R13
	BZHIQ   CX, R13, DX
	ANDNQ   R13, DX, R14
	BLSRQ   R14, R14                      // the symbols after it
	LZCNTQ  DX, DX
	XORL    $63, DX
	ADDL    R12, DX                       // previous
	TZCNTQ  R14, CX
	BTRQ    CX, R13
	MOVQ    R13, word_liveMask(SI)
	ADDL    R12, CX                       // gone
	BLSRQ   R14, R14
	TZCNTQ  R14, R14
	ADDL    R12, R14                      // next
	MOVL    (R10)(DX*4), R13
	MOVL    (R10)(R14*4), R14
	MOVL    AX, (R10)(BX*4)
	MOVL    $const_noID, (R10)(CX*4)
	MOVL    $const_noCandidate, (R11)(CX*4)
	SHLQ    $32, R13
	ORQ     DX, R13
	SHLQ    $const_positionBits, R14
	ORQ     BX, R14
	SHLQ    $const_positionBits, AX
	ORQ     AX, R13
	SHLQ    $const_idBits, AX
	ORQ     AX, R14
	MOVQ    R13, (DI)
	MOVQ    R14, 8(DI)
	ADDQ    $16, DI
	ADDQ    $word__size, SI

more:
	DECQ R9
	JGE  word
	RET

// func descendAVX2(t *trie, probes []probe, chars []uint32, size uint32, matches []match) (active int, found int)
TEXT ·descendAVX2(SB), NOSPLIT, $8-104
	MOVQ t+0(FP), AX
	MOVQ trie_nodes(AX), R8
	MOVQ trie_shift(AX), R9
	MOVQ probes_base+8(FP), SI
	MOVQ probes_len+16(FP), AX
	SHLQ $4, AX
	ADDQ SI, AX
	MOVQ AX, end-8(SP)
	MOVQ SI, DI                   // the next probe to keep goes here
	MOVQ chars_base+32(FP), R10
	MOVQ matches_base+64(FP), R11 // and the next match here
	MOVQ $const_hashMultiplier, R15
	JMP  more

collision:
	TESTQ DX, DX
	JZ    next
	INCL  BX
	MOVQ  t+0(FP), DX
	ANDQ  trie_mask(DX), BX
	JMP   compare

probe:
	MOVQ  probe_hash(SI), AX
	MOVL  probe_slot(SI), CX
	MOVL  probe_start(SI), R12
	SHRXQ R9, AX, BX
	SHLQ  $const_runeBits, CX
	MOVL  (R10)(R12*4), DX
	LEAQ  1(CX)(DX*1), CX

compare:
	LEAL    (BX)(BX*1), R13
	MOVQ    node_link(R8)(R13*8), DX
	MOVQ    DX, R14
	SHRQ    $const_idBits, R14
	CMPQ    R14, CX
	JNE     collision
	ANDL    $const_noID, DX
	MOVL    size+56(FP), CX
	ADDL    R12, CX
	MOVL    R12, match_start(R11)
	MOVL    CX, match_end(R11)
	MOVL    DX, match_id(R11)
	LEAQ    match__size(R11), CX
	CMPL    DX, $const_noID
	CMOVQNE CX, R11

	MOVL       4(R10)(R12*4), CX       // the next character
	LEAQ       1(AX)(CX*1), AX
	IMULQ      R15, AX
	MOVQ       AX, probe_hash(DI)
	MOVL       BX, probe_slot(DI)
	MOVL       R12, probe_start(DI)
	RORXL      $3, CX, DX
	ANDL       $0x38, DX
	XORL       DX, CX
	SHRXQ      CX, node_children(R8)(R13*8), CX
	ANDL       $1, CX
	SHLL       $4, CX                  // the size of a probe and of a node, or 0
	ADDQ       CX, DI
	SHRXQ      R9, AX, AX
	IMULQ      CX, AX
	PREFETCHT0 (R8)(AX*1)

next:
	ADDQ $probe__size, SI

more:
	CMPQ SI, end-8(SP)
	JNE  probe
	SUBQ probes_base+8(FP), DI
	SHRQ $4, DI
	MOVQ DI, active+88(FP)
	MOVQ R11, AX
	SUBQ matches_base+64(FP), AX
	XORL DX, DX
	MOVL $match__size, CX
	DIVL CX
	MOVQ AX, found+96(FP)
	RET
