// Command qwen-code is knack's adapter for Qwen Code, built for WASI.
package main

import (
	"github.com/knack/knack/adapters/qwen-code/internal/qwencode"
	"github.com/knack/knack/sdk/adapter"
)

func main() { adapter.Main(qwencode.Adapter()) }
