// Command easel is an MCP server and a command line for graphics work.
package main

import (
	"os"

	"github.com/easel/easel/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
