#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ       time+0(FP), AX
	MOVQ       first+8(FP), BX
	MOVQ       last+16(FP), CX
	PREFETCHT0 (AX)
	PREFETCHT0 (BX)
	PREFETCHT0 (CX)
	RET
