package shell

import (
	"github.com/knack/knack/core/internal/distill/codec"
)

// Code writes or reads a command.
func Code(c *codec.Coder, command *Command) {
	r := &command.Report
	c.Bools(&command.Masked, &command.Conditional, &command.Fed, &command.Writes, &r.Status, &r.ofPipe)
	codec.Int(c, &command.Shown)
	codec.Int(c, &command.Dialect)
	for _, text := range [...]*string{&command.Dir, &command.Log, &command.launcher, &r.Before, &r.After, &r.Success, &r.Failure} {
		c.String(text)
	}
	codec.List(c, &command.Words, codeWord)
	codec.List(c, &command.Env, func(c *codec.Coder, v *Variable) {
		c.String(&v.Name)
		codeWord(c, &v.Value)
	})
}

func codeWord(c *codec.Coder, w *Word) {
	typed := w.typed()
	isSpelt := typed != spelling{}
	c.String(&w.Text)
	if c.Bools(&w.Quoted, &w.Expands, &isSpelt, &typed.isProgram); !isSpelt {
		return
	}
	codec.Int(c, &typed.dialect)
	for _, text := range [...]*string{&typed.source, &typed.text, &typed.before, &typed.after} {
		c.String(text)
	}
	if c.Reading() {
		w.respell(func(s *spelling) { *s = typed })
	}
}
