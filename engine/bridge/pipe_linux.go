package bridge

import (
	"os"

	"golang.org/x/sys/unix"
)

// growPipe lets a whole frame into the pipe at once, if the system allows. A
// smaller pipe only costs more switches between the two processes.
func growPipe(pipe *os.File) { _, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 1<<20) }
