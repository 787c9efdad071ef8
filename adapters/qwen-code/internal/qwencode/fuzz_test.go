package qwencode

import (
	"testing"

	"github.com/knack/knack/internal/adapterfuzz"
)

func FuzzParse(f *testing.F) { adapterfuzz.Parse(f, Adapter()) }
