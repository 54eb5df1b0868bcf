// Command bench-submit runs Millrace's streaming benchmarks.
package main

import (
	"os"

	"github.com/millrace-bench/millrace/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
