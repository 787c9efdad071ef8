// Command pi is knack's adapter for pi, built for WASI.
package main

import (
	"github.com/knack/knack/adapters/pi/internal/pi"
	"github.com/knack/knack/sdk/adapter"
)

func main() { adapter.Main(pi.Adapter()) }
