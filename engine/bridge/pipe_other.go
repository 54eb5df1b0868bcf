//go:build !linux

package bridge

import "os"

func growPipe(*os.File) {}
