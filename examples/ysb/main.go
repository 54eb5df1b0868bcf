// Command ysb is bench-submit with one more application: the Yahoo Streaming
// Benchmark (github.com/yahoo/streaming-benchmarks). It is a module of its own,
// so it can use nothing of Millrace but the public API.
package main

import (
	"os"

	"github.com/millrace-bench/millrace/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
