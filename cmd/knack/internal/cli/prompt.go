package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"charm.land/huh/v2"
	"golang.org/x/term"
)

// errLeft says that the person pressed Ctrl-C or Esc, or that their input ended.
var errLeft = errors.New("the question was not answered")

// prompter asks questions with menus, or with numbered lists where the terminal cannot draw those.
type prompter struct {
	ctx context.Context
	in  io.Reader
	out io.Writer
	// typed is set if answers are typed as whole lines.
	typed *typedInput
}

func (a *app) newPrompter(ctx context.Context) *prompter {
	p := &prompter{ctx: ctx, in: a.in, out: a.err}
	// ACCESSIBLE is how people with screen readers ask programs for plain prompts.
	if file, ok := a.in.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) || a.getenv("TERM") == "dumb" || a.getenv("ACCESSIBLE") != "" {
		p.typed = &typedInput{ctx: ctx, in: a.in}
		p.in = p.typed
	}
	return p
}

type option struct {
	value choice
	label string
}

// choose returns one of the options. Enter alone picks the preset one.
func (p *prompter) choose(question string, options []option, preset choice) (choice, error) {
	shown := make([]huh.Option[choice], len(options))
	for i, o := range options {
		shown[i] = huh.NewOption(o.label, o.value)
	}
	err := p.run(huh.NewSelect[choice]().Title(question).Options(shown...).Value(&preset))
	return preset, err
}

// reword lets the person change a line of text.
func (p *prompter) reword(question, text string) (string, error) {
	err := p.run(huh.NewText().Title(question).Lines(4).ExternalEditor(false).Value(&text))
	return oneLine(text), err
}

func (p *prompter) run(field huh.Field) error {
	keys := huh.NewDefaultKeyMap()
	keys.Quit.SetKeys("ctrl+c", "esc")
	keys.Select.Filter.Unbind()
	form := huh.NewForm(huh.NewGroup(field)).WithKeyMap(keys).WithInput(p.in).WithOutput(p.out)
	if p.typed != nil {
		form = form.WithAccessible(true).WithTheme(huh.ThemeFunc(huh.ThemeBase))
	}
	err := form.RunWithContext(p.ctx)
	if errors.Is(err, huh.ErrUserAborted) || p.ctx.Err() != nil || (p.typed != nil && p.typed.ended) {
		return errLeft
	}
	return err
}

// typedInput feeds huh's plain prompts. It gives a byte at a time, since each prompt discards what it has read ahead.
// They cannot report an end of input or an interrupt, so it notes those, and answers with empty lines from then on.
type typedInput struct {
	ctx   context.Context
	in    io.Reader
	ended bool
}

func (t *typedInput) Read(to []byte) (int, error) {
	if !t.ended {
		next := make(chan []byte, 1)
		go func() {
			one := make([]byte, 1)
			n, _ := io.ReadFull(t.in, one) // any error ends the input
			next <- one[:n]
		}()
		select {
		case read := <-next:
			if len(read) > 0 {
				return copy(to, read), nil
			}
		case <-t.ctx.Done():
		}
	}
	t.ended = true
	return copy(to, "\n"), nil
}
